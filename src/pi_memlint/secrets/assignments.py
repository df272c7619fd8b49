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
from pi_memlint.secrets.terms import spaced
from pi_memlint.secrets.values import Value, read_value, without_escaped_quotes

_SIGN = pattern(r"""[\\"'`*]{0,3}+ ?(?:(:=|=>|=)(?![=~])|[:：](?!:))(?:\*\*(?= ))?""")
_SCHEME = pattern(r" *+(?i:bearer|token|apikey|basic) (?=\S)")
_VALUE_ENDS = pattern(
    r"""[`"'*]{0,3}+(?:[ \t]*+(?:$|[\r\n,;|)}#(（，。；—]|\.(?!\w)|[\w.-]+=|-|\\\n))"""
)
_IDENTIFIER = pattern(r"[A-Za-z_][\w.]*+")
_NAMES_A_SETTING = pattern(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)*|[a-z_]\w*(?:\.\w+)+")
_CODE = pattern(r"[\s()\[\]{}<>|\\/,;=]|\?\.|^[$%&*@~.:-]")
_IN_CAPITALS = pattern(r"[A-Z\d_]+")
_SLASH = pattern(r"`? / ")
_SAYS_PASSWORD = pattern(r"(?i)\w[-_](?:secret|pass(?:word|wd)?|pwd?)(?:[-_]?\d+)?$")
_LONG_NUMBER = pattern(r"\d{6,}")
_HAS_A_NUMBER = pattern(r"\d")


class Assignments:
    """Finds the literals that are assigned to a credential's name."""

    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues

    def find(self, text: str, cues: list[Cue]) -> Iterator[Secret]:
        read_up_to = 0
        for cue in cues:
            if cue.family.takes_pairs and (second := self._password_of_pair(text, cue)):
                yield Secret(second.start, second.end, "password", doubtful=True)
            sign = cue.family.names_variables and _SIGN.match(text, cue.name_end)
            if not sign or cue.is_initials or cue.start < read_up_to:
                continue
            scheme = _SCHEME.match(text, sign.end())
            value = read_value(text, scheme.end() if scheme else sign.end())
            read_up_to = value.end if value and len(value.text) > 200 else 0
            if (
                value
                and self._is_literal(text, cue, value, is_equation=bool(sign[1] or scheme))
                and self._cues.is_meant(text, cue)
                and self._cues.is_about_itself(text, cue)
                and (sign[1] or not is_a_run(text, cue, self._lexicon.lists["holders"]))
            ):
                yield Secret(value.start, value.end, cue.family.kind, doubtful=True)

    def _password_of_pair(self, text: str, cue: Cue) -> Value | None:
        """The second half of `Jenkins: admin / jenkins-secret`, which calls itself a password."""
        slash = _SLASH.match(text, cue.end)
        if not (slash and text[max(0, cue.start - 6) : cue.start].rstrip(" *`").endswith(":")):
            return None
        value = read_value(text, slash.end())
        if not value or not _VALUE_ENDS.match(text, value.end) or _CODE.search(value.text):
            return None
        is_about_one = self._lexicon.terms["aspects"].occur_in(spaced(value.text))
        is_given = _SAYS_PASSWORD.search(value.text) and not is_about_one
        return value if is_given and not self._is_no_credential(value.text) else None

    def _is_literal(self, text: str, cue: Cue, value: Value, *, is_equation: bool) -> bool:
        written, lexicon = value.text, self._lexicon
        is_string = value.quoted and text[value.start - 1] in "\"'"
        if is_string and cue.family.is_password and _HAS_A_NUMBER.search(written):
            written = self._without_spaces(without_escaped_quotes(written))
        if not 4 <= len(written) <= 200 or not any(map(str.isalpha, written)):
            return False
        if _CODE.search(written) or _NAMES_A_SETTING.fullmatch(written):
            return False
        if self._is_no_credential(written) or text.startswith(("(", "["), value.end):
            return False
        if not (value.quoted or is_equation or _VALUE_ENDS.match(text, value.end)):
            return False
        if written.lower() in lexicon.lists["defaults"]:
            return cue.family.is_password
        pieces = PIECE.findall(written)
        # One or two words under any other name are mostly what a token or a key is called.
        if not (cue.family.is_password or len(pieces) >= 3 or written[-1].isdigit()):
            return False
        # `NAME=value` and "value" are surely literals. Elsewhere a word may be prose or a variable.
        sign = text[value.start - 2 if value.quoted else value.start - 1]
        is_environment = sign == "=" and _IN_CAPITALS.fullmatch(text, cue.start, cue.name_end)
        if is_environment or (is_string and is_equation):
            return not (written.isalpha() and lexicon.is_common(written.lower()))
        name = text[cue.start : cue.end].lower()
        is_spelled_out = (
            is_string or is_equation or any(w in written.lower() for w in PIECE.findall(name))
        )
        return self._is_no_name(written, cue, is_string=is_string, is_spelled_out=is_spelled_out)

    def _is_no_name(self, written: str, cue: Cue, *, is_string: bool, is_spelled_out: bool) -> bool:
        """Whether words that are joined up are too many or too odd to be a thing's name.

        A value `is_spelled_out` by quotes or `=`, or by saying what it is: "orchard-access-token".
        """
        has_number = bool(_HAS_A_NUMBER.search(written))
        is_own = (has_number or is_spelled_out) and self._has_own_word(written)
        if not has_number and _IDENTIFIER.fullmatch(written) and not (is_string and is_own):
            return False
        words = len(PIECE.findall(written)) if has_number or is_own else written.count("-") + 1
        if cue.family.is_password:
            return has_number or words >= 3
        return len(written) >= 8 and words + is_own + (has_number and is_spelled_out) >= 4

    def _is_no_credential(self, written: str) -> bool:
        """Whether it is a placeholder, a path or the like, or names a credential's state."""
        if self._has_own_word(written):
            # After a word that somebody chose, digits that count up do not make it an example.
            written = _LONG_NUMBER.sub("47", written)
        is_a_state = not self._lexicon.lists["states"].isdisjoint(
            map(str.lower, PIECE.findall(written))
        )
        return is_a_state or self._shapes.is_no_credential(written)

    def _has_own_word(self, written: str) -> bool:
        """Whether one of its words is from outside work, as in "meadow-client-481"."""
        words = (piece.lower() for piece in PIECE.findall(written) if len(piece) > 3)
        lexicon = self._lexicon
        return any(w.isalpha() and lexicon.is_evocative(w) and lexicon.wordiness(w) for w in words)

    def _without_spaces(self, phrase: str) -> str:
        """A few words joined with hyphens, unless they make a sentence."""
        words = phrase.split(" ")
        is_sentence = not self._lexicon.lists["function_words"].isdisjoint(map(str.lower, words))
        return phrase if is_sentence or not self._has_own_word(phrase) else "-".join(words)
