"""Then against now: which claims held when they were written, and hold no longer.

Most claims are settled by today's code alone, or by a verdict whose files have not changed. Only
the rest go to `Hindsight`, which reads history.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pi_memlint.history.code import Code, Reader, key_of
from pi_memlint.history.past import Past
from pi_memlint.history.sightings import line_around, line_key
from pi_memlint.history.verdicts import BY_WORD, Question, Statement, Verdict, Written
from pi_memlint.memory.ages import entry_date, verified_on
from pi_memlint.memory.file import MemoryFile
from pi_memlint.text import digest

if TYPE_CHECKING:
    from pi_memlint.history.hindsight import Hindsight

_LARGE_TREE = 5000
"""In a tree of more files, a commit does not search for a name that it leaves alone."""
_SPARE_VERDICTS = 20_000
_KEY = "verdicts"


class Truth:
    """Judges the claims of notes against the repository of one history."""

    def __init__(self, past: Past, mask: Callable[[str], str]) -> None:
        self._past = past
        self._mask = mask
        self._reader = Reader(past.repository)
        self._now = Code(past.view.tracked, self._reader, past.memory_folders, past.cache)
        self._searched: set[str] = set()

    def judge(self, claims: Iterable[tuple[MemoryFile, int, Statement]]) -> list[Verdict | None]:
        """A verdict on each statement, which stands at an offset of a file. None if it is fine."""
        asked = list(claims)
        self._search({s.name for _, _, s in asked if s.kind in BY_WORD})
        evidence = {statement: self._evidence(statement) for _, _, statement in asked}
        questions = [
            None if evidence[s] is None else Question(s, self._written(file, at))
            for file, at, s in asked
        ]
        keys = {question: _key(question) for question in questions if question}
        verdicts, unknown = {}, {}
        for question, key in keys.items():
            files = evidence[question.statement] or []
            state = digest(*map(self._now.tree.object_id, files))
            known = self._known.get(key)
            if known and known[0] == state and self._still_holds(question, *known[1:]):
                verdicts[question] = known[2] and Verdict._make(known[2])
            else:
                unknown[question] = files, state
        if unknown:
            verdicts |= self._look_back(unknown)
        return [question and verdicts.get(question) for question in questions]

    def files_of(self, statements: Iterable[Statement]) -> dict[Statement, list[str]]:
        """Today's files that bear on each statement."""
        wanted = list(statements)
        self._search({s.name for s in wanted if s.kind in BY_WORD})
        return {statement: self._now.bearing_on(statement) for statement in wanted}

    def _search(self, words: set[str]) -> None:
        if not words <= self._searched:
            self._searched |= words
            is_hurried = self._past.view.moment == "staged" and len(self._now.tree) > _LARGE_TREE
            self._now.look_for(self._searched, only_if_lost=is_hurried)

    def _evidence(self, statement: Statement) -> list[str] | None:
        """Today's files on which the verdict depends. None if there is no cause for doubt."""
        if statement.kind == "path":
            return []
        if statement.kind in BY_WORD and key_of(statement.name) not in self._now.holders:
            return None
        if statement.kind == "symbol":
            return None if self._now.holders[key_of(statement.name)] else []
        files = self._now.bearing_on(statement)
        return files if files or statement.kind in ("script", "target") else None

    def _written(self, file: MemoryFile, at: int) -> Written:
        line, entry, verified = line_key(file, at), file.entry_at(at), verified_on(file, at)
        day = entry and entry_date(entry, self._past.today)
        sighting = self._past.sighting(file, line)
        return Written(
            file,
            file.raw(line_around(file, at)),
            line,
            day.toordinal() if day else sighting.day,
            min(verified, self._past.today.toordinal()),
            sighting,
        )

    def _still_holds(self, question: Question, tip: str, verdict: Any) -> bool:
        is_renamed = question.statement.kind == "path" and verdict and verdict[1]
        return tip in ("", self._past.tip) and (not is_renamed or self._now.tree.has(verdict[1]))

    def _look_back(self, unknown: dict[Question, tuple[list[str], str]]) -> dict[Question, Any]:
        past, hindsight = self._past, self._hindsight
        asked = {question: files for question, (files, _) in unknown.items()}
        verdicts: dict[Question, Verdict | None] = dict(hindsight.judge(asked))
        for question, (_, state) in unknown.items():
            verdict, (kind, name, *_) = verdicts.get(question), question.statement
            if verdict and kind == "constant" and self._has_secret(f'{name} = "{verdict.instead}"'):
                verdicts[question] = verdict = None
            is_staged = verdict is not None and verdict.is_staged
            # Staging one more file can make a rename of a deletion.
            is_passing = question in hindsight.undecided or (is_staged and kind == "path")
            if not (is_passing or (verdict and any(map(self._has_secret, verdict[:2])))):
                tip = past.tip if is_staged or question in hindsight.provisional else ""
                self._known[_key(question)] = state, tip, verdict and tuple(verdict)
        kept = list(self._known.items())[-len(unknown) - _SPARE_VERDICTS :]
        past.cache.store(_KEY, (past.tip, dict(kept)))
        return verdicts

    def _has_secret(self, text: str) -> bool:
        return self._mask(text) != text

    @cached_property
    def _hindsight(self) -> Hindsight:
        from pi_memlint.history.hindsight import Hindsight

        return Hindsight(self._past, self._now, self._reader)

    @cached_property
    def _known(self) -> dict[str, tuple[str, str, Any]]:
        """Earlier verdicts: the state of their files, the one tip they hold at if so, and each."""
        past = self._past
        tip, known = past.cache.recall(_KEY) or (past.tip, {})
        if tip != past.tip:
            known = known if past.repository.descends_from(past.tip, tip) else {}
            past.cache.store(_KEY, (past.tip, known))
        return dict(known)


def _key(question: Question) -> str:
    file, _, line, day, verified, sighting = question.written
    # Git knows when a committed line was written.
    when = (verified, sighting) if verified or not file.tracked else ()
    return digest(repr((tuple(question.statement), line, file.tracked or day, when)))
