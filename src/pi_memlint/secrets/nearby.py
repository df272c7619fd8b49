"""Values that look so much like credentials that a cue anywhere close is enough."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, Cues, is_vietnamese
from pi_memlint.secrets.judge import Judge
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.reach import reaches, runs_near, user_before
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import Shape, Shapes
from pi_memlint.secrets.terms import spaced
from pi_memlint.secrets.values import trim

_NAMED = pattern(r"[\w.@-]{1,40}?([/:=])(?=[^/=])")
_TWO_PART_KEY = pattern(r"[0-9a-f]{8,}:\w{24,}")
_DESCRIPTION = pattern(r" is (?:just |only |simply )?an? (?:\w+ ){0,3}?(?:uuid|guid|string) ")
_APPOSITION = pattern(r"[^\n.;,]{0,60}[,—] `?")
_CLAUSE_CLOSED = pattern(r"(?m)`? ?(?:\r?$|[,;)，。；）（]|[.!](?!\w)|nh[éeaá]\b)")
_SHORT_CLAUSE = pattern(r"[^\n\d.;。；,，:：()（）]{1,28}")
_SLASH_AHEAD = pattern(r"""[`"']? ?[/／] ?\S""")
_SYMBOL = pattern(r"[!@#$%^&*]")
_LONG_NUMBER = pattern(r"[a-z]\d{6}$")
_WORD_AT_NUMBER = pattern(r"[a-z]{3,}[@!#]\d{6,}")
# Neither a commit nor a name with a version.
_JUMBLE = pattern(r"\d{6,12}(?<!000)|(?![\da-f]+\b)(?=[A-Za-z\d]*\d[A-Za-z])[A-Za-z\d]{8,20}")
# Not a hash, nor a name that ends in a number.
_NOISE = pattern(r"(?![\da-fA-F]+$)(?=.*(?:\d[A-Za-z]|[a-z][A-Z].*[a-z][A-Z]))[A-Za-z\d]{8,24}")
_SET_OFF = pattern(r"[,，–—] ?`?$")
_NEW_SUBJECT = pattern(r"\bthe \w+ is now")
# After a product's name comes its noun; after a password, the sentence goes on.
_NOUN_AHEAD = pattern(r" (?!(?:and|when|if|before|to|on|for|at|in|then|as|nh[éeaá]|rồi)\b)[A-Za-z]")
_TELLS = pattern(
    r"(?:is now|it's(?: now| still)?|it is|(?:giờ|vẫn|hiện|tại|biết|báo|nói|đó|nó) là"
    r"|(?:新的|现在|目前|暂时|一直|统一|[还就都仍，])是|(?<=word),|[：—]) ?`?$"
)
_PRODUCT = pattern(r"[A-Z][a-z]+\d+")
_OTHER_SUBJECT = pattern(r" [a-z]+ (?:is|was) [`\"']?")
_CLAUSE = pattern(r"[^\n.;。；,，]*")
_CLOSE = 30
_MOST_CUES = 3


class Nearby:
    """Finds credential-like values near a cue."""

    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues, judge: Judge) -> None:
        self._judge = judge
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues

    def find(self, text: str, cues: list[Cue], known_ends: set[int]) -> Iterator[Secret]:
        """The secrets near cues. Those that end at one of `known_ends` need no second look."""
        starts = [cue.start for cue in cues]
        for start, end in self._candidates(text, cues):
            if end in known_ends:
                continue
            shape = self._shapes.of(text[start:end])
            if shape in ("nothing", "word", "phrase", "short", "fingerprint"):
                continue
            before, after = bisect_left(starts, start), bisect_left(starts, end)
            behind = reversed(cues[max(0, before - _MOST_CUES) : before])
            for cue in (*behind, *cues[after : after + _MOST_CUES]):
                if not self._is_tied(text, cue, start, end, shape):
                    continue
                loosely = self._is_beyond_doubt(text, cue, start, end, shape)
                found = self._judge.verdict(text, cue, (start, end), is_linked=False)
                if found and self._cues.is_meant(text, cue, loosely=loosely):
                    yield found
                    break

    def _candidates(self, text: str, cues: list[Cue]) -> Iterator[tuple[int, int]]:
        for run in runs_near(text, cues):
            start, value = self._value_in(run[0], run.start())
            if len(value) >= 32 or not text.startswith("…", run.end()):
                yield start, start + len(value)

    def _value_in(self, run: str, start: int) -> tuple[int, str]:
        """The run without the punctuation around it, or a `name=` or `user/` before it."""
        value = run.lstrip("(:").removeprefix("**")
        start += len(run) - len(value)
        value = trim(value)
        named = _NAMED.match(value)
        if (
            named
            and not _TWO_PART_KEY.fullmatch(value)
            and not ("/" in value and self._shapes.of(value) == "random")
        ):
            return start + named.end(), value[named.end() :]
        return start, value

    def _is_tied(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        family = cue.family
        if not reaches(text, cue, start, end):
            return False
        takes_pairs = family.is_password or family.takes_pairs
        if takes_pairs and (user := user_before(text, start)):
            if shape == "human" and _PRODUCT.fullmatch(user):
                return False
            usual = user.lower() in self._lexicon.lists["usual_users"]
            is_spaced = text[start - 1] not in "/／"
            if shape == "strong" or (shape in ("human", "random") and is_spaced):
                return True
            return usual and (shape == "human" or (is_spaced and shape in ("mixed", "digits")))
        if text[start - 1 : start] == "/" or not self._fits(text, cue, start, end, shape):
            return False
        return not self._is_explained(text, start, end, shape)

    def _fits(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """Whether the value's shape and its place in the sentence suit this cue."""
        family = cue.family
        if shape in ("code", "digits") and self._ends_unlinked_clause(text, cue, start, end):
            return True
        if family.can_only_mean_a_password and self._is_told_later(text, cue, start, end):
            return True
        if family.is_password and self._is_noise_given(text, cue, start, end, shape):
            return True
        if family.is_implied:
            return self._opens(text, cue, start, end, shape)
        may_lead = cue.start >= end and shape != "code" and shape in family.shapes["stated"]
        if may_lead and self._is_named_afterwards(text, end, cue):
            return True
        return shape in family.shapes["nearby"] and self._stands_out(text, cue, start, end, shape)

    def _is_beyond_doubt(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """Whether the value counts even if the cue only qualifies a noun: "password prompt"."""
        if not (cue.family.can_only_mean_a_password or cue.family.is_implied):
            return False
        is_typed = self._lexicon.is_chosen(text[start:end]) and self._is_entered(text, start, end)
        return is_typed or _has_symbol(text[start:end], shape)

    def _is_explained(self, text: str, start: int, end: int, shape: Shape) -> bool:
        """Whether the words before the value say what else it is."""
        is_labelled = self._lexicon.is_labelled_harmless
        # No host, id or name has such symbols, so only "for example" explains them.
        if _has_symbol(text[start:end], shape):
            return is_labelled(text, start, "illustrations")
        if shape == "human" and self._lexicon.is_chosen(text[start:end]):
            return is_labelled(text, start, "illustrations") or is_labelled(text, start, "namings")
        before = spaced(text[max(0, start - _CLOSE) : start])
        return is_labelled(text, start) and not _DESCRIPTION.search(before)

    def _ends_unlinked_clause(self, text: str, cue: Cue, start: int, end: int) -> bool:
        """Whether a number ends a Vietnamese clause with no verb, as after "pass máy chấm công"."""
        # "mk" is also short for "I".
        if (
            not (cue.family.is_password and is_vietnamese(text, cue))
            or text[cue.start : cue.end] == "mk"
        ):
            return False
        if not _SHORT_CLAUSE.fullmatch(text, cue.end, start) or text.endswith("000", start, end):
            return False
        if not (5 <= end - start <= 9 and _ends_clause(text, end)):
            return False
        is_measured = self._lexicon.terms["measures"].occur_in(spaced(text[cue.end : start]))
        return not is_measured

    def _is_told_later(self, text: str, cue: Cue, start: int, end: int) -> bool:
        """Whether a jumble or a long number is given as in "the password was reset, and is now
        X"."""
        if not (cue.end <= start and _JUMBLE.fullmatch(text, start, end)):
            return False
        if not (_TELLS.search(text, max(cue.end, start - 12), start) and _ends_clause(text, end)):
            return False
        if _NEW_SUBJECT.search(text, cue.end, start):
            return False
        between, terms = spaced(text[cue.end : start]), self._lexicon.terms
        if terms["hash_talk"].occur_in(between) or terms["measures"].occur_in(between):
            return False
        return self._lexicon.wordiness(text[start:end]) < 0.5

    def _is_noise_given(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """Whether letters that make no word are handed over in a sentence about a password."""
        value = text[start:end]
        if shape not in ("mixed", "strong") or not _NOISE.fullmatch(value):
            return False
        if self._lexicon.wordiness(value) >= 0.5 or _NOUN_AHEAD.match(text, end):
            return False
        between = spaced(text[min(cue.end, end) : max(cue.start, start)])
        if self._lexicon.terms["hash_talk"].occur_in(between) or cue.family.is_mostly_a_verb:
            return False
        is_aside = text[start - 1 : start] in "(（" and text[end : end + 1] in ")）"
        is_set_off = _SET_OFF.search(text, max(0, start - 4), start) and _ends_clause(text, end)
        return bool(is_aside or is_set_off) or self._is_handed_over(text, start)

    def _opens(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """Whether X in "encrypted with X" is a password, and not a cipher, a tool or a key's
        name."""
        value = text[start:end]
        if shape == "random":
            is_chosen = value.isalnum() and len(value) <= 24
        elif shape == "human":
            is_chosen = self._lexicon.is_chosen(value) or _LONG_NUMBER.search(value) is not None
        else:
            is_chosen = _has_symbol(value, shape) or _WORD_AT_NUMBER.fullmatch(value) is not None
        is_close = max(start - cue.end, cue.start - end) <= 2 * _CLOSE
        is_unmistakable = _has_symbol(value, shape) and self._is_handed_over(text, start)
        return is_chosen and is_close and (is_unmistakable or self._is_entered(text, start, end))

    def _is_entered(self, text: str, start: int, end: int) -> bool:
        if _NOUN_AHEAD.match(text, end):
            return False
        return self._lexicon.terms["entering"].end(spaced(text[max(0, start - 16) : start]))

    def _stands_out(self, text: str, cue: Cue, start: int, end: int, shape: Shape) -> bool:
        """The further checks for shapes that names and ids share with secrets."""
        value = text[start:end]
        is_vague = cue.family.is_vague
        if _has_symbol(value, shape) or (shape == "random" and not is_vague):
            return True
        if cue.family.is_everyday_word and shape != "human":
            return False
        if shape in ("strong", "random"):
            return self._is_handed_over(text, start) or (len(value) >= 30 and shape == "random")
        if shape == "human":
            is_user = _SLASH_AHEAD.match(text, end) or text[start - 1 : start] in ("=", "@")
            is_close = max(start - cue.end, cue.start - end) <= _CLOSE
            if is_user or (is_close and self._shapes.is_invented(value)):
                return not is_user
            if _OTHER_SUBJECT.fullmatch(text, cue.end, start):
                return False
            if self._lexicon.is_chosen(value):
                return self._is_favourite_given(text, cue, start, end)
            is_led_to = cue.family.is_password and cue.start < start
            return is_led_to and self._is_handed_over(text, start)
        around = spaced(text[max(0, min(cue.start, start) - _CLOSE) : max(start, cue.end)])
        explained = self._lexicon.terms["hash_talk"].occur_in(_DESCRIPTION.sub(" ", around))
        is_given = cue.start < start and self._lexicon.terms["giving"].occur_in(around)
        if is_vague and not (is_given and start - cue.end <= _CLOSE):
            return False
        is_long = len(value) >= 32 and cue.start - end <= _CLOSE
        # "The key they sent, X, works": set off from the cue's own clause.
        is_apposed = _APPOSITION.fullmatch(text, cue.end, start) is not None and len(value) != 40
        is_set_off = (is_apposed or (is_given and "-" not in value)) and _ends_clause(text, end)
        return is_long and not explained and (is_set_off or self._is_handed_over(text, start))

    def _is_favourite_given(self, text: str, cue: Cue, start: int, end: int) -> bool:
        """Whether a value like "tiger88" is given as a password.

        Users and hosts are named so too.
        """
        is_after = cue.start < start
        if self._is_entered(text, start, end):
            return is_after or cue.family.is_password
        is_given = self._is_handed_over(text, start) or _ends_clause(text, end)
        return cue.family.is_password and is_after and is_given

    def _is_handed_over(self, text: str, start: int) -> bool:
        before = text[max(0, start - 16) : start]
        if before.rstrip(" `\"'*").endswith((":", "：", "→", "|", "\n-", "```\n")):
            return True
        return self._lexicon.terms["handing"].end(spaced(before))

    def _is_named_afterwards(self, text: str, end: int, cue: Cue) -> bool:
        """Whether the cue follows its value, as in "X is the password"."""
        between = text[end : cue.start]
        if len(between) > 40 or not _CLAUSE.fullmatch(between):
            return False
        terms, words = self._lexicon.terms, spaced(between)
        linked = terms["back_links"].start(words) or between.lstrip("`\"' ").startswith(("←", "<-"))
        return linked and not terms["hash_talk"].occur_in(words) and " for " not in words


def _ends_clause(text: str, end: int) -> bool:
    return _CLAUSE_CLOSED.match(text, end) is not None


def _has_symbol(value: str, shape: Shape) -> bool:
    return shape == "strong" and _SYMBOL.search(value) is not None
