"""Values that a cue leads to: `password = X`, "the password for the router is X", "pw X"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from pi_memlint.patterns import pattern
from pi_memlint.secrets.cues import Cue, Cues
from pi_memlint.secrets.judge import CLAUSE_END, PLAIN_VIETNAMESE, Connection, Judge
from pi_memlint.secrets.lexicon import Lexicon
from pi_memlint.secrets.secret import Secret
from pi_memlint.secrets.shapes import Shape, Shapes
from pi_memlint.secrets.terms import spaced
from pi_memlint.secrets.values import Value, read_value

_ASSIGNMENT = pattern(
    r"""(?x)
      ["']?\s{1,24}value[:=] | ["'],[ ]?(?=["']) | \((?=["'])      # name and value; arguments
    | [\\"'`*\]】]{0,4}+ [ \t]{0,40}+
      (?: :=|:-(?=\S)|[-=]>|={1,3}|[:：＝|→>]|[-–—]{1,2}(?=[ ]) )
      (?:\*\*(?=\s)|\*\*(?=[`\w]\S{0,200}+(?<!\*)\s))?
    """
)
_NEXT_LINE = pattern(
    r"[ \t*]{0,8}(?:[|>]-?)?\r?\n(?:[ \t]{0,16}(?:```\w*|~~~\w*)?\n){0,3}[ \t]{0,24}(?:[-*>] )?"
)
_LINE_END = pattern(r"""[`"'*,.;。]{0,4}[ \t]*(?:$|[\r\n#(（])""")
_SENTENCE = pattern(r"(?:[^\n.!?。！？;；,，|\"]|[.!?](?=[A-Za-z\d])){0,90}+")
_PAIR = pattern(r"""[ \t]{0,4}[`"']?[\w.@+\\-]{1,40}[`"']?(?: ?[/／] ?|:(?! )| \| |[,，] ?)(?!/)""")
_ACCOUNT_JOINT = pattern(r"(?: ?[/／&:和与及、] ?| and | v[àa] |(?<=[号號户名]))$")
_LIST_JOINT = pattern(r"""[`"']?(?:[,，、]| and| or| /|(?= ))""")
_NUMBERED = pattern(r"\d ")
_WORDS = pattern(r"[a-z]{2,12}(?:[ ][a-z]{2,12}){2,23}")
_ASIDE = pattern(r"\([^()]*\)|（[^（）]*）|`[^`]*`")
_ANYTHING_TO_READ = pattern(r"[!-~]{3}")
_ID_SHAPES = ("hex", "fingerprint", "random", "digits", "code", "short", "word")
_MOST_LINKS = 4
# Cues inside a run of this length are not tried, or a line of them would be read again for each.
_LONG_RUN = 200


class Statements:
    """Finds the values that a sentence or an assignment states."""

    def __init__(self, lexicon: Lexicon, shapes: Shapes, cues: Cues, judge: Judge) -> None:
        self._lexicon = lexicon
        self._shapes = shapes
        self._cues = cues
        self._judge = judge

    @cached_property
    def _link(self) -> re.Pattern[str]:
        lists = self._lexicon.lists
        links, changes = _any_of(lists["links"]), _any_of(lists["change_links"])
        fillers = _any_of(lists["fillers"])
        signs = r"[：→]|:(?![\w`])|(?<![\w/(])[:=](?![=:]|[a-z]+:`)|->"
        return re.compile(
            rf"(?:{signs}|{links}|(?P<change>{changes}))(?: ?{fillers}){{0,2}}(?: ?[:：])?"
        )

    def find(self, text: str, cues: list[Cue]) -> Iterator[Secret]:
        skip_until = 0
        for number, cue in enumerate(cues):
            if cue.start < skip_until or not _ANYTHING_TO_READ.search(text, cue.end, cue.end + 120):
                continue
            # A later cue takes the sentence over, at once if it is of the same family.
            later = cues[number + 1 : number + 3]
            takers = [c for n, c in enumerate(later) if n or c.family is cue.family]
            limit = takers[0].end if takers else len(text)
            is_meant = False
            for value, link in self._candidates(text, cue, limit):
                if len(value.text) > _LONG_RUN:
                    skip_until = value.end
                if self._judge.accepts(text, cue.family, value, link):
                    is_meant = is_meant or self._cues.is_meant(text, cue)
                    if not is_meant:
                        break
                    for item in self._list_from(text, value):
                        skip_until = max(skip_until, item.end)
                        is_linked = link != "nearby"
                        if found := self._judge.verdict(text, cue, item[:2], is_linked=is_linked):
                            yield found

    def _list_from(self, text: str, first: Value) -> Iterator[Value]:
        """The value, and those listed after it that are of one make, as backup codes are."""
        shape, item = self._shapes.of(first.text), first
        yield first
        while shape not in ("word", "phrase") and (joint := _LIST_JOINT.match(text, item.end)):
            following = read_value(text, joint.end())
            if not following or len(following.text) != len(first.text):
                return
            if self._shapes.of(following.text) != shape:
                return
            yield (item := following)

    def _candidates(self, text: str, cue: Cue, limit: int) -> Iterator[tuple[Value, Connection]]:
        assignment = _ASSIGNMENT.match(text, cue.name_end)
        if assignment:
            plain = cue.name_end == cue.end or "=" in assignment[0]
            yield from self._read(text, cue, assignment.end(), "assigned" if plain else "stated")
        elif text.startswith(("+", "/"), cue.end):
            return  # Part of a path or of a query.
        elif cue.family.takes_pairs and text.startswith(("&", "@", "#", "$"), cue.end):
            return  # Itself the start of a password, as "admin" often is.
        elif cue.name_end == cue.end or _NUMBERED.match(text, cue.end):
            yield from self._read(text, cue, cue.name_end, "adjacent")
        elif cue.family.is_password and text[cue.start].islower() and text[cue.end].isalnum():
            # No space between cue and value, or else an identifier: only a symbol tells.
            value = read_value(text, cue.end)
            if value and (self._shapes.of(value.text) == "strong" or len(value.text) > _LONG_RUN):
                yield value, "nearby" if not value.text.isalnum() else "none"
        if not text.startswith("/", cue.name_end):
            yield from self._in_sentence(text, cue, assignment.end() if assignment else 0, limit)

    def _in_sentence(
        self, text: str, cue: Cue, assigned_at: int, limit: int
    ) -> Iterator[tuple[Value, Connection]]:
        sentence = _SENTENCE.match(text, cue.name_end, max(limit, cue.name_end))
        assert sentence
        at = max(cue.name_end, assigned_at)
        for _ in range(_MOST_LINKS):
            link = self._link.search(text, at, sentence.end())
            if not link:
                return
            at = link.end()
            for value, how in self._read(text, cue, at, "stated"):
                shape = self._shapes.of(value.text)
                # Far from its cue, a short word that is merely rare is likelier prose.
                is_far = link.start() - cue.name_end > 2 and not value.quoted
                is_prose = is_far and shape == "word" and len(value.text) < 9
                is_prose = is_prose and not self._lexicon.is_favoured(value.text)
                is_plausible = shape != "nothing" and not is_prose
                if is_plausible and self._is_about_cue(text, cue, link, shape):
                    # After `password: see X`, a later link has a subject of its own.
                    yield value, "nearby" if assigned_at and "=" not in link[0] else how
                elif len(value.text) > _LONG_RUN:
                    yield value, "none"

    def _is_about_cue(self, text: str, cue: Cue, link: re.Match[str], shape: Shape) -> bool:
        terms = self._lexicon.terms
        gap = spaced(_ASIDE.sub(" ", text[cue.name_end : link.start()]))
        # "The password for the file server is X", but not "password login, server: X".
        qualified = terms["prepositions"].start(gap) or link[0].startswith(("là", "la"))
        other_subjects = terms["hash_talk"] if qualified else self._cues.properties(text, cue)
        # Talk of revisions and keys explains a number or a hash, but not a password's other shapes.
        may_be_id = not (qualified and cue.family.is_password) or shape in _ID_SHAPES
        is_other = other_subjects.occur_in(gap) if may_be_id else other_subjects.end(gap)
        if terms["breaks"].occur_in(gap) or is_other:
            return False
        if cue.family.has_many_senses and cue.family.not_after.occur_in(gap):
            return False
        if link["change"]:
            return terms["changes"].occur_in(spaced(text[max(0, cue.start - 40) : link.end() + 40]))
        if not qualified and link[0].startswith(("is", "was", "are")) and gap.strip():
            return terms["auxiliaries"].end(gap) or terms["prepositions"].occur_in(gap)
        return qualified or not terms["labels"].end(gap)

    def _read(
        self, text: str, cue: Cue, at: int, link: Connection
    ) -> Iterator[tuple[Value, Connection]]:
        """The value at `at`, or alone on the next line, or second in a pair."""
        below = _NEXT_LINE.match(text, at)
        at = below.end() if below else at
        pair = _PAIR.match(text, at)
        if pair and self._is_account(text, cue) and (second := read_value(text, pair.end())):
            loose = link == "adjacent" or pair[0].rstrip()[-1] in ",，"
            is_clear = len(second.text) > _LONG_RUN or self._lexicon.is_favoured(second.text)
            if is_clear or not self._lexicon.is_labelled_harmless(text, second.start):
                yield second, "loose pair" if loose and cue.family.takes_pairs else "pair"
            return
        value = read_value(text, at)
        if not value:
            return
        if not value.quoted and "phrase" in cue.family.shapes[link]:
            value = self._unquoted_phrase(text, cue, value, link) or value
        if not below:
            yield value, link
        elif _LINE_END.match(text, value.end) and (link != "adjacent" or _is_title(text, cue)):
            yield value, "adjacent" if link == "adjacent" else "stated"
        elif len(value.text) > _LONG_RUN:
            yield value, "none"

    def _is_account(self, text: str, cue: Cue) -> bool:
        if cue.family.takes_pairs:
            return True
        before = text[max(0, cue.start - 20) : cue.start]
        # In `user_password` and "user password", the user only qualifies the password.
        joint = _ACCOUNT_JOINT.search(before) if cue.family.is_password else None
        return bool(joint and self._lexicon.terms["accounts"].end(spaced(before[: joint.start()])))

    def _unquoted_phrase(self, text: str, cue: Cue, first: Value, link: Connection) -> Value | None:
        """A passphrase with spaces, which only its uncommon words tell from a sentence."""
        run = _WORDS.match(text, first.start)
        if not run or not CLAUSE_END.match(text, run.end()):
            return None
        words = run[0].split()
        if not self._lexicon.lists["function_words"].isdisjoint(words):
            return None
        if cue.family.has_twelve_words:
            plausible = len(words) >= 12
        else:
            uncommon = sum(map(self._lexicon.is_evocative, words))
            plausible = link != "adjacent" and uncommon * 2 >= len(words)
        if not plausible or PLAIN_VIETNAMESE.fullmatch(run[0][:60].rpartition(" ")[0]):
            return None
        return Value(*run.span(), run[0], True)


def _is_title(text: str, cue: Cue) -> bool:
    """Whether the cue ends a heading or a short line, and not a wrapped line of prose."""
    return cue.start < 40 or "\n" in text[cue.start - 40 : cue.start]


def _any_of(words: Iterable[str]) -> str:
    """A pattern for whole words; Chinese ones need no edges."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    latin = "|".join(word for word in ordered if word[0].isalpha() and word < "\u2e80")
    others = "|".join(word for word in ordered if not word[0].isalpha() or word >= "\u2e80")
    return rf"(?:\b(?:{latin})(?![a-z\u00c0-\u024f])|{others})"
