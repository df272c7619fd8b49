"""Values that look so much like credentials that a cue anywhere close is enough."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from pi_memlint.lazy import pattern
from pi_memlint.secrets.cues import Cue, Cues
from pi_memlint.secrets.hits import Hit
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.shapes import Shape, Shapes
from pi_memlint.secrets.terms import spaced
from pi_memlint.secrets.values import trim

# Six or more characters that include a digit or a symbol, or sixteen of any kind.
_RUN = r"[!#-&(-;=?-\[\]-_a-{}~]"
_CANDIDATE = pattern(
    rf"(?<!{_RUN})(?={_RUN}{{6}})(?=[A-Za-z(*_.:/=\[-]*+[\d!@#$%^&]|\S{{16}}){_RUN}++"
)
_REST_OF_RUN = pattern(f"{_RUN}*+")
_UNLIKE_A_NAME = pattern(r"\d|[a-z][A-Z]+[a-z]{1,2}[A-Z]|[a-z]{16}")
_NAMED = pattern(r"[\w.@-]{1,40}?([/:=])(?=[^/=])")
_SLASH_AHEAD = pattern(r"""[`"']? ?[/／] ?\S""")
_SYMBOL = pattern(r"[!@#$%^&*]")
_PRODUCT = pattern(r"[A-Z][a-z]+\d+")
_OTHER_SUBJECT = pattern(r" [a-z]+ (?:is|was) [`\"']?")
# Matched backwards, as is the next.
_LINE_OF_BASE64 = pattern(r" *\n[A-Za-z\d+/]{60}")
_USER_THEN_SLASH = pattern(r"""[`"']? ?[/／] ?[`"']?[\w.@+-]{2,40}(?![\w.@+/-])""")
_CLAUSE = pattern(r"[^\n.;。；,，]*")
_INTRODUCES = pattern(r"[^\n]{0,80}+(?:(?<=[:：])|(?<=[:：] )|(?<=[:：]\*\*))\n")
_LIST = pattern(r"\n*(?:```\w*\n)?(?:[^\n#][^\n]*(?:\n|$))*")
_WRAPPED = pattern(r"[^\n]*(?:(?<![.。|])\n[ \t]*(?![-*#|>\s]|\d+\. )[^\n]*)?")
_BEHIND, _AHEAD, _LIST_REACH = 80, 140, 400
_CLOSE = 30
_MOST_CUES = 3


class Nearby:
    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues

    def find(self, text: str, cues: list[Cue], known_ends: set[int]) -> Iterator[Hit]:
        """`known_ends` are the ends of hits already made, which need no second look."""
        starts = [cue.start for cue in cues]
        for start, end in self._candidates(text, cues):
            if end in known_ends:
                continue
            shape = self._shapes.of(text[start:end])
            if shape in ("nothing", "word", "phrase", "code"):
                continue
            before, after = bisect_left(starts, start), bisect_left(starts, end)
            behind = reversed(cues[max(0, before - _MOST_CUES) : before])
            for cue in (*behind, *cues[after : after + _MOST_CUES]):
                if not self._is_tied(text, cue, start, end, shape):
                    continue
                loosely = cue.family.name == "password" and _has_symbol(text[start:end], shape)
                if self._cues.is_meant(text, cue, loosely=loosely):
                    yield start, end, cue.family.kind, False
                    break

    def _candidates(self, text: str, cues: list[Cue]) -> Iterator[tuple[int, int]]:
        at = 0
        for cue in cues:
            limit = cue.end + (_LIST_REACH if _introduces(text, cue) else _AHEAD)
            at = max(at, cue.start - _BEHIND)
            while at < limit and (run := _CANDIDATE.search(text, at, limit + 16)):
                whole = _REST_OF_RUN.match(text, run.start())
                assert whole
                at = whole.end()
                if "://" in whole[0] or not _UNLIKE_A_NAME.search(whole[0]):
                    continue
                if _continues_a_block(text, whole.start()):
                    continue
                start, value = self._value_in(whole[0], whole.start())
                if len(value) >= 32 or not text.startswith("…", at):
                    yield start, start + len(value)
            at = max(at, limit)

    def _value_in(self, run: str, start: int) -> tuple[int, str]:
        """The run without the punctuation around it, or a `name=` or `user/` before it."""
        value = run.lstrip("(:").removeprefix("**")
        start += len(run) - len(value)
        value = trim(value)
        named = _NAMED.match(value)
        if named and not ("/" in value and self._shapes.of(value) == "random"):
            return start + named.end(), value[named.end() :]
        return start, value

    def _is_tied(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        family = cue.family
        if not _reaches(text, cue, start, end):
            return False
        takes_pairs = family.is_password or family.takes_pairs
        if takes_pairs and (user := _user_before(text, start)):
            if shape == "human" and _PRODUCT.fullmatch(user):
                return False
            usual = user.lower() in self._lexicon.lists["usual_users"]
            is_spaced = text[start - 1] not in "/／"
            if shape == "strong" or (shape in ("human", "random") and is_spaced):
                return True
            return usual and (shape == "human" or (is_spaced and shape in ("mixed", "digits")))
        # No host, id or name has such symbols, so only "for example" explains them.
        labels = "illustrations" if _has_symbol(text[start:end], shape) else "labels"
        if text[start - 1 : start] == "/" or self._lexicon.is_labelled_harmless(
            text, start, labels
        ):
            return False
        if cue.start >= end and self._is_named_afterwards(text, end, cue):
            return shape in family.shapes["stated"]
        return shape in family.shapes["nearby"] and self._stands_out(text, cue, start, end, shape)

    def _stands_out(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """The further checks for shapes that names and ids share with secrets."""
        value = text[start:end]
        is_vague = cue.family.name in ("key", "credential")
        if _has_symbol(value, shape) or (shape == "random" and not is_vague):
            return True
        if cue.family.name in ("pass", "login") and shape != "human":
            return False
        if shape in ("strong", "random"):
            return self._is_handed_over(text, start) or (len(value) >= 30 and shape == "random")
        if shape == "human":
            is_user = _SLASH_AHEAD.match(text, end) or text[start - 1 : start] in ("=", "@")
            is_close = max(start - cue.end, cue.start - end) <= _CLOSE
            if is_user or (is_close and self._shapes.is_invented(value)):
                return not is_user
            is_led_to = cue.family.is_password and cue.start < start
            is_led_to = is_led_to and not _OTHER_SUBJECT.fullmatch(text, cue.end, start)
            return is_led_to and self._is_handed_over(text, start)
        around = spaced(text[max(0, min(cue.start, start) - _CLOSE) : max(start, cue.end)])
        explained = self._lexicon.terms["hash_talk"].occur_in(around)
        is_long = len(value) >= 32 and cue.start - end <= _CLOSE
        return is_long and not explained and self._is_handed_over(text, start)

    def _is_handed_over(self, text: str, start: int) -> bool:
        before = text[max(0, start - 16) : start]
        if before.rstrip(" `\"'*").endswith((":", "：", "→", "|", "\n-", "```\n")):
            return True
        return self._lexicon.terms["handing"].end(spaced(before))

    def _is_named_afterwards(self, text: str, end: int, cue: Cue) -> bool:
        """As in "X is the password"."""
        between = text[end : cue.start]
        if len(between) > 40 or not _CLAUSE.fullmatch(between):
            return False
        terms, words = self._lexicon.terms, spaced(between)
        linked = terms["back_links"].start(words) or between.lstrip("`\"' ").startswith(("←", "<-"))
        return linked and not terms["hash_talk"].occur_in(words) and " for " not in words


def _continues_a_block(text: str, start: int) -> bool:
    """Whether this is a later line of a certificate or of other wrapped base64."""
    before = text[max(0, start - 100) : start]
    return before.endswith("\\") or _LINE_OF_BASE64.match(before[::-1]) is not None


def _has_symbol(value: str, shape: Shape) -> bool:
    return shape == "strong" and _SYMBOL.search(value) is not None


def _reaches(text: str, cue: Cue, start: int, end: int) -> bool:
    """A cue reaches along its line, onto a wrapped line, and into a list that it introduces."""
    if cue.family.name == "pass" and not 0 <= start - cue.end <= _BEHIND // 2:
        return False  # Mostly a verb.
    if cue.start >= end:
        return cue.start - end <= _BEHIND and "\n" not in text[end : cue.start]
    distance = start - cue.end
    if not 0 <= distance <= _LIST_REACH:
        return False
    if distance <= _AHEAD and _WRAPPED.fullmatch(text, cue.end, start + 1):
        return True
    line_end = text.find("\n", cue.end, start)
    if line_end < 0 or not _introduces(text, cue):
        return False
    return _LIST.fullmatch(text, line_end, start + 1) is not None


def _introduces(text: str, cue: Cue) -> bool:
    """Whether the cue stands in a heading, or in a line that ends with a colon."""
    line_start = text.rfind("\n", max(0, cue.start - 60), cue.start) + 1
    is_heading = cue.start - line_start <= 60 and text.startswith("#", line_start)
    return is_heading or _INTRODUCES.match(text, cue.end) is not None


def _user_before(text: str, start: int) -> str:
    """The first half of `user / password`, if the value at `start` is the second."""
    user = _USER_THEN_SLASH.match(text[max(0, start - 50) : start][::-1])
    return user[0][::-1].strip("`\"' /／") if user else ""
