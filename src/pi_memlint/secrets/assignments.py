"""Literals that are assigned to a credential's name, whatever they look like.

People choose passwords made of words, so here the burden is turned around: the value counts unless
it is plainly a placeholder, a reference or prose. That is less sure than a telling shape, and so a
warning.
"""

from collections.abc import Iterator

from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, Cues, is_a_run
from pi_memlint.secrets.lexicon import PIECE, Lexicon
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import Shapes
from pi_memlint.secrets.values import Value, read_value

_FAMILIES = ("password", "pass", "secret", "api_key", "token")
_SIGN = pattern(r"""[\\"'`*]{0,3}+ ?(?:(:=|=>|=)(?![=~])|[:：](?!:))(?:\*\*(?= ))?""")
_SCHEME = pattern(r" *+(?i:bearer|token|apikey|basic) (?=\S)")
_VALUE_ENDS = pattern(
    r"""[`"'*]{0,3}+(?:[ \t]*+(?:$|[\r\n,;|)}#(（，。；—]|\.(?!\w)|[\w.-]+=|-|\\\n))"""
)
_IDENTIFIER = pattern(r"[A-Za-z_][\w.]*+")
_NAMES_A_SETTING = pattern(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)*|[a-z_]\w*(?:\.\w+)+")
_CODE = pattern(r"[\s()\[\]{}<>|\\/,;=]|^[$%&*@~.:-]")
_IN_CAPITALS = pattern(r"[A-Z\d_]+")
_HAS_A_NUMBER = pattern(r"\d")


class Assignments:
    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues

    def find(self, text: str, cues: list[Cue]) -> Iterator[Secret]:
        read_up_to = 0
        for cue in cues:
            sign = cue.family.name in _FAMILIES and _SIGN.match(text, cue.name_end)
            is_initials = cue.family.name == "api_key" and cue.end - cue.start == 2
            if not sign or is_initials or cue.start < read_up_to:
                continue
            scheme = _SCHEME.match(text, sign.end())
            value = read_value(text, scheme.end() if scheme else sign.end())
            read_up_to = value.end if value and len(value.text) > 200 else 0
            if (
                value
                and self._is_literal(text, cue, value, is_equation=bool(sign[1]))
                and self._cues.is_meant(text, cue)
                and self._cues.is_about_itself(text, cue)
                and (sign[1] or not is_a_run(text, cue, self._lexicon.lists["holders"]))
            ):
                yield Secret(value.start, value.end, cue.family.kind, doubtful=True)

    def _is_literal(self, text: str, cue: Cue, value: Value, *, is_equation: bool) -> bool:
        written, lexicon = value.text, self._lexicon
        if not 4 <= len(written) <= 200 or not any(map(str.isalpha, written)):
            return False
        if _CODE.search(written) or _NAMES_A_SETTING.fullmatch(written):
            return False
        if self._shapes.is_no_credential(written) or text.startswith(("(", "["), value.end):
            return False
        if not (value.quoted or is_equation or _VALUE_ENDS.match(text, value.end)):
            return False
        if written.lower() in lexicon.lists["defaults"]:
            return cue.family.is_password
        if not lexicon.lists["states"].isdisjoint(map(str.lower, PIECE.findall(written))):
            return False
        # One or two words under any other name are mostly what a token or a key is called.
        if not (
            cue.family.is_password or len(PIECE.findall(written)) >= 3 or written[-1].isdigit()
        ):
            return False
        # `NAME=value` and "value" are surely literals. Elsewhere a word may be prose or a variable.
        is_environment = _IN_CAPITALS.fullmatch(text, cue.start, cue.name_end) and (
            text[value.start - 1 - value.quoted] == "="
        )
        if is_environment or (value.quoted and text[value.start - 1] in "\"'" and is_equation):
            return not (written.isalpha() and lexicon.is_common(written.lower()))
        if _HAS_A_NUMBER.search(written):
            return cue.family.is_password or len(PIECE.findall(written)) >= 4
        words = written.count("-") + 1
        return not _IDENTIFIER.fullmatch(written) and words >= (3 if cue.family.is_password else 4)
