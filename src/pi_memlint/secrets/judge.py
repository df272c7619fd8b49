"""Whether a value is a secret, given its shape and how it is tied to a cue."""

from __future__ import annotations

from typing import Literal

from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, Cues, Family, is_a_run
from pi_memlint.secrets.lexicon import PIECE, Lexicon
from pi_memlint.secrets.reach import user_before
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import Shapes
from pi_memlint.secrets.terms import spaced
from pi_memlint.secrets.values import Value

# The first four are those of cues.toml. A loose pair has no sign that it is a login but its cue.
Connection = Literal["assigned", "stated", "adjacent", "nearby", "pair", "loose pair", "none"]

CLAUSE_END = pattern(
    r"""(?x) [ \t]{0,8}(?:$|[\r\n,;)|<(\#}，。；、（）！"'`&—]|[.!](?!\w)|-[ ])
    | [ ]?(?:nhé|nha|nhe|nhá|ạ|đó|now|for[ ]now|and|since|until)\b | [ ]?[\u4e00-\u9fff]"""
)
# Vietnamese syllables without diacritics, which no English vocabulary holds.
PLAIN_VIETNAMESE = pattern(r"(?:[b-df-hj-np-tvx]{0,3}[aeiouy]{1,3}(?:ch|ng|nh|[cmnpt])?(?: |$))+")
_GRAMMATICAL_ENDING = pattern(r"(?:ed|able|ible|ly|less|ive|tion|ous|ing|ful|ic|al)$")
_ROUND_NUMBER = pattern(r"\d+00|1024|2048|4096|8192|16384|32768|6553[56]")


class Judge:
    """Decides whether a value beside a cue is a secret."""

    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues
        self._second_of_pair = cues.families["pass"]

    def accepts(self, text: str, family: Family, value: Value, link: Connection) -> bool:
        shape = self._shapes.of(value.text)
        if link == "loose pair":
            return shape in ("human", "strong")
        if link == "pair":
            family, link = self._second_of_pair, "assigned" if shape == "word" else "stated"
        if shape not in family.shapes.get(link, ()):
            return False
        if link == "nearby":
            is_name = shape == "human" and not family.is_password
            return not is_name and not self._lexicon.is_labelled_harmless(text, value.start)
        if shape in ("code", "short") and not self._may_be_brief(text, family, value, link):
            return False
        if shape in ("code", "digits"):
            return not self._lexicon.is_quantity(text, value.end)
        if shape == "hex" and family.has_many_senses:
            return len(value.text) >= 24
        if shape == "word" and self._lexicon.is_favoured(value.text):
            return self._is_favourite_given(text, value, link)
        if shape == "word":
            return _is_password_of_words(text, value, link)
        if shape == "phrase":
            return self._is_passphrase(text, family, value, link)
        if shape == "mixed" and link == "adjacent":
            return value.quoted or CLAUSE_END.match(text, value.end) is not None
        return True

    def verdict(self, text: str, cue: Cue, span: Span, *, is_linked: bool) -> Secret | None:
        """The secret that an accepted value is, unless its cue turns out to mean something else."""
        value, between = (
            text[span[0] : span[1]],
            text[min(cue.end, span[1]) : max(cue.start, span[0])],
        )
        shape = self._shapes.of(value)
        has_symbols = shape == "strong" and not value.isalnum()
        is_run = is_a_run(text, cue, self._lexicon.lists["holders"])
        is_chosen = self._lexicon.is_chosen(value) and not value.isalpha()
        if is_run and not (has_symbols or is_chosen or "=" in between):
            return None
        if cue.is_initials and shape not in ("hex", "random"):
            return None
        if "|" in between and span[1] <= cue.start and not has_symbols:
            return None
        if shape == "word" and not self._cues.is_about_itself(text, cue):
            return None
        is_sure = has_symbols or (not is_run and self._is_sure(text, cue, span, is_linked))
        return Secret(*span, cue.family.kind, not is_sure)

    def _is_sure(self, text: str, cue: Cue, span: Span, is_linked: bool) -> bool:
        """Whether cue, tie and shape leave no doubt about a value that has no symbols."""
        value, family = text[span[0] : span[1]], cue.family
        shape = self._shapes.of(value)
        if self._shapes.is_stand_in(value.rstrip("0123456789")) and not value.isdigit():
            return False
        if family.has_many_senses:
            return is_linked and text[cue.start - 1 : cue.end] == "_KEY"
        if family.needs_a_user:
            return shape in ("human", "strong", "digits") and bool(user_before(text, span[0]))
        is_chosen = family.is_password and shape == "human" and self._lexicon.is_chosen(value)
        return is_linked or is_chosen or shape in ("strong", "random")

    def _is_passphrase(self, text: str, family: Family, value: Value, link: Connection) -> bool:
        if family.is_implied:
            return sum(map(self._lexicon.is_evocative, value.text.split("-"))) >= 3
        if family.is_stored_by_name and link == "stated":
            return len(PIECE.findall(value.text)) >= 4
        return _is_password_of_words(text, value, link)

    def _may_be_brief(self, text: str, family: Family, value: Value, link: Connection) -> bool:
        """Whether four or five characters are the credential, and no status, limit or GPIO pin."""
        if not family.is_password:
            return value.text.isdigit() or not _follows_ascii(text, value)
        if link == "adjacent" and _follows_ascii(text, value):
            return False
        return not _ROUND_NUMBER.fullmatch(value.text) and self._stands_alone(text, value)

    def _is_favourite_given(self, text: str, value: Value, link: Connection) -> bool:
        is_one_word = value.text.lower() in self._lexicon.lists["favourites"]
        if is_one_word and link == "adjacent" and _follows_ascii(text, value) and not value.quoted:
            return False
        return not text.startswith("(", value.end) and self._stands_alone(text, value)

    def _stands_alone(self, text: str, value: Value) -> bool:
        """Whether the value ends its clause, and nothing before it says what else it could be."""
        before = spaced(text[max(0, value.start - 50) : value.start].rpartition("\n")[2])
        if self._lexicon.terms["measures"].occur_in(before):
            return False
        return value.quoted or CLAUSE_END.match(text, value.end) is not None


def _follows_ascii(text: str, value: Value) -> bool:
    """Whether ASCII stands before the value.

    After a Chinese cue, a Latin word cannot be the sentence going on.
    """
    return text[max(0, value.start - 2) : value.start].isascii()


def _is_password_of_words(text: str, value: Value, link: Connection) -> bool:
    if value.quoted:
        return link != "adjacent" or value.text.islower()
    if value.text.count("-") >= 3:
        return True
    is_prose_possible = link == "adjacent" and _follows_ascii(text, value)
    if is_prose_possible or not CLAUSE_END.match(text, value.end):
        return False
    if link == "adjacent" and len(value.text) < 9:
        return False
    if "." in value.text or "_" in value.text or text.startswith("(", value.end):
        return False  # Code: an attribute, a variable or a call.
    if text[value.start - 1] == "=" or value.text.count("-") == 2:
        return True
    if not value.text.islower():
        # One or two capitalised words are a name or a product.
        return value.text[0].isupper() and len(PIECE.findall(value.text)) >= 3
    return not (_GRAMMATICAL_ENDING.search(value.text) or PLAIN_VIETNAMESE.fullmatch(value.text))
