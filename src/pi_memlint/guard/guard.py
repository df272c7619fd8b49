"""The guard's answers, which are the same for every agent.

Before a call it refuses what is plain. After one it looks at what has changed and what is shown.
"""

import time
from collections.abc import Sequence
from typing import Self

from pi_memlint import paths
from pi_memlint.api import EngineLinter
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.guard import masking, messages, refusals
from pi_memlint.guard.calls import Call, letters_of
from pi_memlint.guard.masking import MemoryLines, SecretLine, secret_lines
from pi_memlint.guard.projects import Agent, Looks, Projects
from pi_memlint.guard.refusals import Refusal
from pi_memlint.guard.taking_out import take_out
from pi_memlint.guard.watching import Watched, under
from pi_memlint.guard.watchlist import CallStart, Watchlist
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.review.brief import BRIEFED, Doubts, brief, brief_rows, warnings_in
from pi_memlint.review.prompt import prompt_rows, review_prompt
from pi_memlint.review.queue import build_queue
from pi_memlint.text import merged

_ENTRIES_AT_ONCE = 10


class Guard:
    """Guards what the agent is told in the working directory's project, and in the home."""

    def __init__(self, agent: Agent, watchlist: Watchlist, visited: Sequence[str] = ()) -> None:
        self.watchlist = watchlist
        self._projects = Projects(agent, visited)
        watchlist.names = self._projects.names
        self._looks: Looks = {}
        self._named: dict[Watched, list[str]] = {}
        """The paths that the last call named, in each project."""
        self._secrets: dict[str, list[SecretLine]] = {}
        """By the absolute path of their file."""
        self._ever_secret: set[SecretLine] = set()
        """Also those that have left memory since: a conversation still holds their lines."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.rest(saves=True)

    def rest(self, *, saves: bool) -> None:
        self._projects.rest(saves=saves)

    @property
    def failure(self) -> str | None:
        """Why a project was left out of the last look."""
        return next(iter(self._projects.failures.values()), None)

    @property
    def own_failure(self) -> str | None:
        """Why the session's own project was left out, or the home."""
        return next(filter(None, map(self._projects.failures.get, self._projects.usual)), None)

    def start(self) -> str:
        """What to tell the agent as a session starts."""
        self._catch_up(searches=True)
        rows = []
        for watched in filter(self._looks.__contains__, self._projects.usual):
            with self._projects.apart(watched):
                workspace = self._looks[watched]
                doubts = warnings_in(watched.engine, workspace, [*BRIEFED, "secret"])
                rows += brief_rows(doubts, watched.engine.run_on(workspace))
        return brief(rows)

    def refusal_of(self, call: Call) -> Refusal | None:
        """Why a call must not run. Whatever it may change has a copy kept."""
        if call.needs_a_person:
            return refusals.FOR_A_PERSON
        if not self.watchlist.concerns_call(call):
            return None
        if not self._is_up_to_date_for(call):
            self._catch_up(call)
        if refusals.writes_a_mask_back(call, self._secrets):
            return refusals.MASK_WRITTEN_BACK
        for write in call.writes:
            if write.path is None:
                watched, path = self._projects.usual[0], None
            elif self.watchlist.is_memory(write.path) and (
                found := self._projects.around(write.path, is_written=True)
            ):
                watched, path = found, found.relative(write.path)
            else:
                continue
            self._projects.require(watched)
            if refusal := refusals.of_write(write, path, watched.engine, self._looks[watched]):
                return refusal._replace(reason=watched.engine.redactor.mask(refusal.reason))
        return None

    def start_of(self, call: Call) -> CallStart:
        """How things stand for a call that is not refused, and so is about to run."""
        files = (file for workspace in self._looks.values() for file in workspace.files.values())
        values = {letters_of(file.raw(secret.span)) for file in files for secret in file.secrets}
        found = ((call.letters.find(value), len(value)) for value in values)
        held = [(at, at + length) for at, length in found if at >= 0]
        return CallStart(time=time.time_ns(), held=held)

    def after(
        self, call: Call, output: Sequence[str], start: CallStart | None
    ) -> tuple[list[list[Span]], str]:
        """The secrets in each text of a call's result, and what to append to it.

        With no `start`, nobody knows what memory held before the call, so nothing is taken out.
        """
        if not self.watchlist.concerns_result(call, output):
            return [[] for _ in output], ""
        if self.watchlist.is_other_file(call):
            self._catch_up()
            copied = MemoryLines(line for line in self._ever_secret if line.is_prose)
            return list(map(copied.find, output)), ""
        secrets_before = len(self.watchlist.secrets)
        self._look(call)
        lost_a_secret = len(self.watchlist.secrets) < secrets_before
        masks = self._masks(call, output, lost_a_secret=lost_a_secret)
        letters, taken, caused, rows = letters_of("\n".join(output)), [], [], []
        for watched, workspace in self._looks.items():
            with self._projects.apart(watched):
                if start and (secrets := take_out(call, start, watched, workspace)):
                    taken += messages.finding_lines(secrets, watched.engine.run_on(workspace))
                    self._looks[watched] = workspace = watched.look()
                found = watched.new_findings(workspace)
                if call.runs("git") and watched not in self._named:
                    # A checkout or a pull brings warnings that are not the agent's doing.
                    found = [outcome for outcome in found if outcome.severity == "error"]
                doubts = self._doubts_on_what_is_shown(call, letters, watched, found)
                run = watched.engine.run_on(workspace)
                caused += messages.finding_lines(found, run)
                rows += brief_rows(doubts, run)
        said = messages.format_taken_out(taken), messages.format_new_findings(caused), brief(rows)
        return masks, "\n".join(filter(None, said))

    def memory_lines(self) -> MemoryLines:
        """The secrets that memory has or has had in this session, whoever wrote them."""
        if not self.watchlist.is_current():
            self._catch_up()
        return MemoryLines(self._ever_secret)

    def status(self) -> str:
        linters = (EngineLinter(watched.engine) for watched in self._projects.usual)
        return messages.format_status([linter.status() for linter in linters])

    def review_prompt(self, *, everything: bool) -> str | None:
        """The task of reviewing the head of the project's queue, or else of the home's."""
        for watched in self._projects.usual:
            engine, workspace = watched.engine, watched.look()
            if queue := build_queue(engine, workspace, everything=everything):
                rows = prompt_rows(queue[:_ENTRIES_AT_ONCE], engine.run_on(workspace))
                options = ["--all"] if everything else []
                options += ["--limit", str(_ENTRIES_AT_ONCE), "--format", "prompt"]
                return review_prompt(rows, len(queue), engine.location, " ".join(options))
        return None

    def _is_up_to_date_for(self, call: Call) -> bool:
        watchlist = self.watchlist
        is_known = all(map(watchlist.covers, watchlist.named_by(call)))
        return bool(self._looks) and not self.failure and is_known and watchlist.is_current()

    def _catch_up(self, call: Call | None = None, *, searches: bool = False) -> None:
        """Take a look between calls. What has changed since the last one is no call's doing."""
        self._look(call, searches=searches)
        for watched, workspace in self._looks.items():
            with self._projects.apart(watched):
                watched.new_findings(workspace)

    def _look(self, call: Call | None, *, searches: bool = False) -> None:
        """Load all memory as it is now, and draw up the watchlist."""
        projects, began = self._projects, time.time_ns()
        self._named = self._named_by(call) if call else {}
        self._looks = looks = projects.look(self._named, searches=searches)
        files = {
            watched.absolute(path): file
            for watched, workspace in looks.items()
            if any(file.secrets for file in workspace.files.values())
            for path, file in workspace.files.items()
        }
        self._secrets = {at: lines for at, f in files.items() if (lines := [*secret_lines(f)])}
        self._ever_secret.update(line for lines in self._secrets.values() for line in lines)
        trees = list(dict.fromkeys(projects.trees(looks)))
        if trees == self.watchlist.trees and self.watchlist.is_current():
            return
        keys = (f.derived(masking.line_keys) for w in looks.values() for f in w.files.values())
        self.watchlist = Watchlist(
            trees=trees,
            landmarks=[__file__, *projects.landmarks(looks)],
            secrets=[
                (path, *_bytes_of(line.value, files[path]))
                for path, lines in self._secrets.items()
                for line in lines
            ],
            line_keys=frozenset[int]().union(*keys),
            projects=projects.visited,
            names=projects.names,
        )
        self.watchlist.set_version(began)

    def _named_by(self, call: Call) -> dict[Watched, list[str]]:
        named: dict[Watched, list[str]] = {}
        written = {write.path for write in call.writes}
        for path in dict.fromkeys(self.watchlist.named_by(call)):
            if watched := self._projects.around(path, is_written=path in written):
                named.setdefault(watched, []).append(watched.relative(path))
        return named

    def _opened(self, call: Call, watched: Watched) -> list[MemoryFile]:
        """The files of a project that a call is known to be about."""
        workspace = self._looks[watched]
        if call.is_memory_tool:
            return list(workspace.files.values())
        return under(workspace, self._named.get(watched, []))

    def _doubts_on_what_is_shown(
        self, call: Call, letters: str, watched: Watched, told: list[Outcome]
    ) -> Doubts:
        """The doubts on the notes that a result holds. That of a write is not read as memory."""
        if call.file and call.writes:
            return {}
        workspace = self._looks[watched]
        files = workspace.files.values()
        hits = (file for file in files if letters_of(paths.name_of(file.path)) in letters)
        shown = {*self._opened(call, watched), *masking.files_in(letters, files), *hits}
        if not shown:
            return {}
        return {
            note: outcomes
            for note, outcomes in warnings_in(watched.engine, workspace).items()
            if note.file in shown and masking.has_a_line_of(note, letters)
            if any(outcome not in told for outcome in outcomes)
        }

    def _masks(self, call: Call, output: Sequence[str], *, lost_a_secret: bool) -> list[list[Span]]:
        opened = (file for watched in self._looks for file in self._opened(call, watched))
        in_opened = MemoryLines(line for file in opened for line in secret_lines(file))
        in_any = MemoryLines(self._ever_secret)
        # A database and a file's earlier versions are nowhere in memory as it is now.
        shows_other_text = call.is_memory_tool or (
            bool(self._named) and (lost_a_secret or call.runs("git"))
        )
        engine = self._projects.usual[0].engine
        return [
            merged(
                [
                    *in_opened.find(text, is_memory=True),
                    *in_any.find(text),
                    *masking.beside_their_files_name(self._secrets, text),
                    *(engine.secrets_in(text) if shows_other_text else ()),
                ]
            )
            for text in output
        ]


def _bytes_of(value: str, file: MemoryFile) -> Span:
    """Where a file has a value. An empty span, which any text matches, if that is not plain."""
    start = file.data.find(value.encode()) if value.isascii() else -1
    return (start, start + len(value)) if start >= 0 else (0, 0)
