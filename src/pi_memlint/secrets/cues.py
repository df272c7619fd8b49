"""Finding the words that announce a credential."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Any, NamedTuple

import re2

from pi_memlint.model import REDACTED
from pi_memlint.patterns import pattern
from pi_memlint.secrets.known import searchable
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.rulebook import Rulebook
from pi_memlint.secrets.terms import Terms, spaced

_FIRST_CHINESE = "\u2e80"
# Distinct enough to count at the end of another word, as in PGPASSWORD.
_GLUED = ("password", "passwd", "pwd", "secret", "apikey", "token")
_SUFFIX = pattern(r"(?:[_.-]?[A-Za-z\d]{1,20}+){0,5}")
_BEFORE = pattern(r"[\w -]*")
_AFTER = pattern(r"(?:'s|的)?([\w -]{0,24})")
# A test runner's verdict, and a segment of a resource name such as an ARN.
_OTHER_SENSE = pattern(
    r"(?m)^PASS: |(?<=\w:)(?:secret|key|token)[:/]|(?i:password-less|accounts?\.[a-z]{2,4}\b)"
)
_NAME_SO_FAR = pattern(r"[\w.-]+\Z")
_WORD_BEFORE = pattern(r"([A-Za-z]{3,})[ -]\Z|\S \| \Z")
_PUBLIC = pattern(r"(?i)(?<!not )(?<!non-)(?:public|publishable)[ _][`*]{0,2}(?:[a-z]+_){0,2}\Z")
_SAID_TO_BE_PUBLIC = pattern(
    r"(?i)[`*\"]{0,2} ?(?:[:=]|is)[`*\" ]{0,4}[^\s`]{4,120}+`?[ ,;(—-]{1,4}(?:which is |it is )?"
    r"(?:public|not (?:a )?secret|safe to (?:share|publish|expose))(?=[).,;\n]|$| by design)"
)
_VIETNAMESE_CUE = pattern(r"(?i)m[aậ]t|m\.?k|m[aã] |kh[oó]|ch[iì]a")
_BORROWED = pattern(r"(?i)pass(?:word)? [a-z ]{0,16}[àáâãèéêìíòóôõùúýăđĩũơưẠ-ỹ]")
_ENCODED = pattern(r"[A-Za-z\d+/]{16}")
_VALUE_AHEAD = pattern(r" +[A-Z][A-Za-z_-]+\d\d")
_REACH = 20


class Family(NamedTuple):
    """A kind of credential, and how the words that announce it are used. See `cues.toml`."""

    kind: str
    shapes: dict[str, list[str]]
    needs: Terms | None
    not_after: Terms
    not_before: Terms
    is_password: bool = False
    """People choose it, so it may be a word or a short number."""
    is_mostly_a_verb: bool = False
    """Its cue is mostly a verb, a round of work or a test's result, as "pass" is."""
    is_everyday_word: bool = False
    """Its cues are as common as "admin", so a value near one has to look like a password."""
    is_implied: bool = False
    """No cue names the credential: "the archive opens with X"."""
    is_vague: bool = False
    """A random string near it is as likely an id, unless it is handed over."""
    has_many_senses: bool = False
    """Its cue means many things, as "key" does, and is sure only where it ends a name."""
    is_stored_by_name: bool = False
    """What follows "the secret is" is mostly the name that it is stored under."""
    has_initials: bool = False
    """Its cues of two letters mean other things too: `SK` is also a table's sort key."""
    has_twelve_words: bool = False
    """Its value is twelve words or more, which may all be common ones."""
    names_variables: bool = False
    """Any literal that is assigned to such a name is suspect."""
    takes_pairs: bool = False
    """It announces `user / password` as well as a password alone."""
    needs_a_user: bool = False
    """Its value is beyond doubt only after a user's name."""
    needs_a_ruled_table: bool = False
    """It heads a column of credentials only in a table with a rule under the header."""

    @classmethod
    def of(cls, table: dict[str, Any]) -> Family:
        needs = Terms(table["needs"]) if table["needs"] else None
        not_after, not_before = Terms(table["not_after"]), Terms(table["not_before"])
        traits = dict.fromkeys(table["traits"], True)
        return cls(table["kind"], table["shapes"], needs, not_after, not_before, **traits)

    @property
    def can_only_mean_a_password(self) -> bool:
        return self.is_password and not self.is_mostly_a_verb


class Cue(NamedTuple):
    """A word in a text that announces a credential."""

    start: int
    end: int
    # Past the end when the cue is part of an identifier, as in `API_KEY_PROD`.
    name_end: int
    family: Family

    @property
    def is_initials(self) -> bool:
        return self.family.has_initials and self.end - self.start == 2


class Cues:
    """Finds the cues of all families."""

    def __init__(self, rulebook: Rulebook, lexicon: Lexicon) -> None:
        self._terms = lexicon.terms
        tables = rulebook["families"]
        self.families = {name: Family.of(table) for name, table in tables.items()}
        self._family_of = {
            cue: self.families[name] for name in reversed(tables) for cue in tables[name]["cues"]
        }
        options = re2.Options()
        options.longest_match = True
        self._finder = re2.compile("|".join(map(re.escape, sorted(self._family_of))), options)

    def find(self, text: str) -> list[Cue]:
        """Every cue that stands as a word, in order; `is_meant` is the costlier half."""
        # U+0130 is the one letter that grows in lower case, which would shift the offsets.
        lower = text.replace("\u0130", "I").lower()
        cues = []
        matches = [match.span() for match in self._finder.finditer(searchable(lower))]
        for number, (start, end) in enumerate(matches):
            # In a tight run of one word repeated, only the last ones can lead to a value.
            ahead = matches[number + 1][0] if number + 1 < len(matches) else len(text)
            if ahead - end < 8 and lower.startswith(lower[start:ahead] * 3, ahead):
                continue
            word = lower[start:end]
            family = self._family_of[word]
            if word == "secret" and text.startswith(REDACTED, start - REDACTED.index("SECRET")):
                continue
            if word[-1] >= _FIRST_CHINESE or word[-1] in ":=":
                cues.append(Cue(start, end, end, family))
                continue
            if _is_joined(text, start) and not word.startswith(_GLUED):
                continue
            if len(word) <= 3 and _is_accident(text, start, end):
                continue
            if lower.startswith("s", end) and _is_joined(text, end):
                end += 1
            if not _is_joined(text, end):
                suffix = _SUFFIX.match(text, end)
                cues.append(Cue(start, end, suffix.end() if suffix else end, family))
        return cues

    def is_meant(self, text: str, cue: Cue, *, loosely: bool = False) -> bool:
        """Whether the cue announces a credential, unlike those in "cache key" and
        `password_hash`."""
        before = _BEFORE.match(text[max(0, cue.start - _REACH) : cue.start][::-1])
        following = _AFTER.match(text, cue.end)
        assert before and following
        if before[0] and cue.family.not_after.end(spaced(before[0][::-1].rstrip("的 "))):
            return False
        if _OTHER_SENSE.match(text, cue.start) or _is_called_public(text, cue):
            return False
        needs = cue.family.needs
        if needs and not needs.occur_in(spaced(text[max(0, cue.start - 2 * _REACH) : cue.start])):
            return False
        if not following[1]:
            return True
        after = spaced(following[1])
        if cue.family.not_before.start(after):
            return False
        if loosely or _VALUE_AHEAD.match(following[1]):
            return True
        if self.properties(text, cue).start(after):
            return False
        suffix = text[cue.end : cue.name_end]
        return not (suffix and self.properties(text, cue).end(spaced(suffix)))

    def is_about_itself(self, text: str, cue: Cue) -> bool:
        """Whether the name is the credential's own, unlike `HAS_PASSWORD` and `TOKEN_HEADER`."""
        before = _NAME_SO_FAR.search(text, max(0, cue.start - 2 * _REACH), cue.start)
        name = spaced(f"{before[0] if before else ''} {text[cue.end : cue.name_end]}")
        suffix = spaced(text[cue.end : cue.name_end])
        # `PASSWORD_PROD` is a password, but in `SECRET_BACKEND` the last word is the subject.
        is_qualified = not suffix.strip(" 0123456789") or self._terms["qualifiers"].end(suffix)
        return is_qualified and not self._terms["aspects"].occur_in(name)

    def properties(self, text: str, cue: Cue) -> Terms:
        vietnamese = is_vietnamese(text, cue)
        return self._terms["vietnamese_properties" if vietnamese else "properties"]


def is_a_run(text: str, cue: Cue, holders: Container[str]) -> bool:
    """Whether `pass` is a round of work, as in "cleanup pass", or a result in a table."""
    word = _WORD_BEFORE.search(text, max(0, cue.start - _REACH), cue.start)
    is_english = cue.family.is_mostly_a_verb and not is_vietnamese(text, cue)
    return bool(is_english and word and (word[1] or "").lower() not in holders)


def _is_called_public(text: str, cue: Cue) -> bool:
    """A public Wi-Fi's password is one all the same."""
    called = _PUBLIC.search(text, max(0, cue.start - 2 * _REACH), cue.start)
    return not cue.family.is_password and bool(
        called or _SAID_TO_BE_PUBLIC.match(text, cue.name_end)
    )


def is_vietnamese(text: str, cue: Cue) -> bool:
    """Whether the cue is Vietnamese, or an English one borrowed into a Vietnamese sentence."""
    return bool(_VIETNAMESE_CUE.match(text, cue.start) or _BORROWED.match(text, cue.start))


def _is_accident(text: str, start: int, end: int) -> bool:
    """Whether a short cue is only a file's extension, or some letters of an encoded string."""
    before = text[start - 1 : start]
    if before == ".":
        return end - start == 2
    is_inside = before.isascii() and (before.isalnum() or before in ("+", "/"))
    return is_inside and _ENCODED.search(text, max(0, start - 15), end + 12) is not None


def _is_joined(text: str, at: int) -> bool:
    """Whether `at` is in the middle of a word. A capital starts a new one in camelCase."""
    left, right = text[at - 1 : at], text[at : at + 1]
    if not (left.isalpha() and right.isalpha()) or max(left, right) >= _FIRST_CHINESE:
        return False
    return not (right.isupper() and (left.islower() or text[at + 1 : at + 2].islower()))
