"""Tells when a line of a note was written, by git, its entry's dates or its first sighting."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import cached_property
from typing import TypeVar

from pi_memlint.git.repository import Repository
from pi_memlint.history.committed import Committed
from pi_memlint.history.first_seen import FirstSeen, Sighting, earliest
from pi_memlint.history.origins import LACKS_OLD_NOTES, LineOrigins
from pi_memlint.history.past import Past
from pi_memlint.history.sentences import line_around
from pi_memlint.history.timeline import Dating, commits_at
from pi_memlint.memory.entries import entry_date, verified_on
from pi_memlint.memory.file import MemoryFile
from pi_memlint.views.view import View

T = TypeVar("T")


class WritingTimes:
    """When the lines of one view were written, as the commits that the code was then at."""

    def __init__(
        self,
        view: View,
        past: Past | None,
        origins: LineOrigins,
        committed: Committed,
        today: date,
        first_seen: Callable[[MemoryFile, Repository | None], list[FirstSeen]],
    ) -> None:
        self._view = view
        self._repository = view.repository
        self._past = past
        self._origins = origins
        self._committed = committed
        self._today = today
        self._first_seen = first_seen

    def commits_at_writing(self, lines: Mapping[T, tuple[MemoryFile, int]]) -> dict[T, list[str]]:
        """For each line, given by an offset in it, the commits at which it may have been true.

        A note is often written just before or after the change that it tells of, so there may be
        several:

        | The line is | The commits |
        |---|---|
        | Committed | The first that had it or its sentence, and that one's parent |
        | Private, or not committed yet | Where it was first seen, the next, and its day's last |
        | In an entry verified since | The same, from the day of verifying |
        | Undated, where a partial clone lacks its past | The last that changed its file |
        | Older than a shallow clone | None |
        """
        assert self._past
        commits: dict[T, list[str]] = {}
        datings: dict[T, Dating] = {}
        of_sentences = self._origins.of_sentences(lines.values())
        for asker, (file, at) in lines.items():
            verified = min(verified_on(file, at), self._today.toordinal())
            found = (
                self._origins.of_line(file, line_around(file, at)),
                of_sentences.get((file, at)),
            )
            origins = [o for o in found if o and verified < (o.day or date.min).toordinal()]
            entry = file.entry_at(at)
            day = entry and entry_date(entry, self._today)
            if origins:
                around = (commit for o in origins if o.day for commit in (o.commit, o.parent))
                commits[asker] = list(dict.fromkeys(filter(None, around)))
            elif not day and (last := self._last_change_with(file, at)):
                commits[asker] = [last]
            else:
                seen = self.sighting(file, at)
                datings[asker] = Dating(day.toordinal() if day else seen.day, verified, seen)
        by_dating = commits_at(set(datings.values()), self._past)
        commits |= {asker: by_dating[dating] or [] for asker, dating in datings.items()}
        return commits

    def commits_at_first_mention(
        self, names: Mapping[T, tuple[MemoryFile, int]]
    ) -> dict[T, list[str]]:
        """For each name, given by its offset, the commits at which its `Mention` was first made.

        To correct one thing on a line makes the line new, and must not settle the others.
        """
        commits: dict[T, list[str]] = {}
        sightings: dict[T, Sighting] = {}
        origins = self._origins.of_mentions(names.values())
        for asker, (file, at) in names.items():
            origin, verified = origins[file, at], verified_on(file, at)
            if origin and origin.day and verified < origin.day.toordinal():
                commits[asker] = list(filter(None, (origin.commit, origin.parent)))
            elif not (file.tracked or verified):
                records = self._first_seen(file, self._repository)
                if seen := earliest(filter(None, (r.of_mention(file, at) for r in records))):
                    sightings[asker] = seen
        return commits | self.commits_at_sighting(sightings)

    def commits_at_sighting(self, seen: Mapping[T, Sighting]) -> dict[T, list[str]]:
        """The commits that the repository was at, or soon came to, at each of these moments."""
        assert self._past
        datings = {asker: Dating(sighting.day, 0, sighting) for asker, sighting in seen.items()}
        by_dating = commits_at(set(datings.values()), self._past)
        return {asker: by_dating[dating] or [] for asker, dating in datings.items()}

    def is_verified_since_writing(self, file: MemoryFile, at: int) -> bool:
        """Whether the entry around an offset was verified with that line already in it."""
        if not (verified := verified_on(file, at)):
            return False
        origin = self._origins.of_line(file, line_around(file, at))
        written = origin.day.toordinal() if origin and origin.day else self.sighting(file, at).day
        return verified >= written

    def _last_change_with(self, file: MemoryFile, at: int) -> str | None:
        """Where a clone lacks a file's old versions: its last commit, if that has the line."""
        if not (self._repository and LACKS_OLD_NOTES in self._repository.gaps and file.tracked):
            return None
        line, head = file.raw(line_around(file, at)), self._repository.head
        if self._view.moment == "committed" or (
            head and line in self._committed.text_in(head, file.path)
        ):
            return self._origins.last_change(file)
        return None

    def sighting(self, file: MemoryFile, at: int) -> Sighting:
        """When the line around an offset was first seen, which is now if it never was."""
        records = self._first_seen(file, self._repository)
        recorded = earliest(filter(None, (record.of(file, at) for record in records)))
        return recorded or self.seen_now(file)

    def seen_now(self, file: MemoryFile) -> Sighting:
        """What to record of a file's lines that are new."""
        repository, commit = self._repository, self._view.commit
        saved = min(self._view.saved_on(file.path) or self._today, self._today).toordinal()
        is_staging = bool(repository and self._view.moment != "committed" and repository.staged)
        return Sighting(commit or "", self._time_of_tip, saved, is_staging)

    @cached_property
    def _time_of_tip(self) -> int:
        return self._past.repository.time_of(self._past.tip) if self._past else 0
