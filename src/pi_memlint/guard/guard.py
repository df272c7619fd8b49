"""The guard's answers, which are the same for every agent."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from pi_memlint import paths
from pi_memlint.api import linter_on
from pi_memlint.engine.core import Engine
from pi_memlint.guard import messages
from pi_memlint.guard.calls import Call
from pi_memlint.guard.masking import MemoryLines
from pi_memlint.guard.refusals import Refusal, refusal_of
from pi_memlint.guard.watching import Watched, under
from pi_memlint.location import Location, locate
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.review.brief import BRIEFED, brief, brief_rows, warnings_in
from pi_memlint.review.prompt import prompt_rows, review_prompt
from pi_memlint.review.queue import build_queue
from pi_memlint.text import merged, plural

_ENTRIES_AT_ONCE = 10
_FOR_A_PERSON = (
    "pi-memlint refused this: that command is for a person to decide. "
    "Tell the user what you think is needed, and go on without it."
)


class Guard:
    """Guards the memory of the project in the working directory, and the agent's own at home."""

    def __init__(
        self, own_folders: Callable[[Location, Location], list[str]], *, is_resident: bool
    ) -> None:
        """`own_folders` gives the agent's folders in the home, from the home and the project."""
        self._is_resident = is_resident
        self._home, here = locate(is_global=True), locate()
        self._home = self._home._replace(only=own_folders(self._home, here))
        # The home's engine reports on what lies in an agent's folder, or it would be told twice.
        folders = (os.path.join(self._home.root, folder) for folder in self._home.agent_folders)
        here = here._replace(left_out=[paths.from_native(os.path.realpath(f)) for f in folders])
        self._by_root: dict[tuple[str, bool], Watched] = {}
        self._by_folder: dict[str, Watched] = {}
        is_no_project = here.repository is None and not here.has_markers
        self._usual = [
            self._watch(at) for at in ([self._home] if is_no_project else [here, self._home])
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.rest()

    def rest(self, *, saves: bool = True) -> None:
        """Stop git's children, and save the caches."""
        for watched in self._by_root.values():
            watched.engine.close(saves=saves)

    def start(self) -> str:
        """What to tell the agent as a session starts."""
        rows = []
        for watched in self._usual:
            workspace = watched.look(around=None)
            doubts = warnings_in(watched.engine, workspace, [*BRIEFED, "secret"])
            rows += brief_rows(doubts, watched.engine.run_on(workspace))
            watched.new_findings(workspace)
        return brief(rows)

    def before(self, call: Call) -> Refusal | None:
        """Why a call must not run. Whatever it is about to change has a copy kept."""
        if call.forbidden:
            return Refusal(_FOR_A_PERSON)
        if call.may_change_anything:
            for watched in self._touched(call):
                watched.new_findings(watched.look())
        for write in call.writes:
            watched = self._for(write.path) if write.path else self._usual[0]
            path = watched.relative(write.path) if write.path else None
            now = watched.look([path] if path else ())
            watched.new_findings(now)
            if refusal := refusal_of(write, path, watched.engine, now):
                return refusal._replace(reason=watched.engine.redactor.mask(refusal.reason))
        return None

    def after(self, call: Call, output: Sequence[str]) -> tuple[list[list[Span]], str]:
        """The secrets in each text of a call's result, and what to append to it."""
        caused, rows, files, others = [], [], list[MemoryFile](), list[MemoryFile]()
        for watched in self._touched(call):
            named = [
                p
                for p in (*call.reads, *(w.path for w in call.writes))
                if p and self._for(p) is watched
            ]
            places = list(map(watched.relative, named))
            workspace = watched.look(places)
            run = watched.engine.run_on(workspace)
            if call.writes or call.may_change_anything:
                caused += messages.finding_lines(watched.new_findings(workspace), run)
            files += workspace.files.values() if call.is_memory_tool else under(workspace, places)
            others += [] if call.is_file_tool else under(workspace, [""])
            read = [watched.relative(path) for path in call.reads if path in named]
            if shown := _shown(under(workspace, read), read, output):
                doubts = warnings_in(watched.engine, workspace).items()
                rows += brief_rows({note: of for note, of in doubts if note.file in shown}, run)
        lines, any_lines = MemoryLines(files), MemoryLines(others)
        masks = [merged([*lines.find(t, is_memory=True), *any_lines.find(t)]) for t in output]
        if call.is_memory_tool:  # Its store may be a database, which nothing else reads.
            scan = self._usual[0].engine.secrets_in
            masks = [
                merged([*spans, *scan(text)]) for spans, text in zip(masks, output, strict=True)
            ]
        return masks, "\n".join(filter(None, [messages.format_new_findings(caused), brief(rows)]))

    def after_other_work(self) -> str:
        """What to append to a call that names no memory, but may have run a script that writes it.

        Only errors, since a checkout or a pull also brings warnings that are not the agent's doing.
        """
        caused = []
        for watched in self._usual:
            workspace = watched.look()
            errors = [
                outcome
                for outcome in watched.new_findings(workspace)
                if outcome.severity == "error"
            ]
            caused += messages.finding_lines(errors, watched.engine.run_on(workspace))
        return messages.format_new_findings(caused)

    def memory_lines(self) -> MemoryLines:
        """The secrets in memory as it is now, whoever has written them."""
        workspaces = [watched.look() for watched in self._by_root.values()]
        knowing = (w for w in workspaces if any(file.secret_values for file in w.files.values()))
        return MemoryLines(file for workspace in knowing for file in under(workspace, [""]))

    def status(self) -> str:
        lines = []
        statuses = [linter_on(watched.engine).status() for watched in self._usual]
        for status in statuses:
            for store in status.stores:
                entries = plural(sum(file.entries for file in store.files), "entry", "entries")
                lines.append(f"{store.path}: {entries} in {plural(len(store.files), 'file')}")
            if status.stores:
                errors, warnings, _ = status.findings
                lines.append(f"  {plural(errors, 'error')}, {plural(warnings, 'warning')}")
        if waiting := sum(status.verdicts.in_doubt for status in statuses):
            lines.append(f"{plural(waiting, 'entry', 'entries')} in doubt: /memlint review")
        return "\n".join(["pi-memlint is guarding memory.", *(lines or ["There is none yet."])])

    def review_prompt(self, *, everything: bool) -> str | None:
        """The task of reviewing the head of the project's queue, or else of the home's."""
        for watched in self._usual:
            engine, workspace = watched.engine, watched.look()
            if queue := build_queue(engine, workspace, everything=everything):
                rows = prompt_rows(queue[:_ENTRIES_AT_ONCE], engine.run_on(workspace))
                options = ["--all"] if everything else []
                options += ["--limit", str(_ENTRIES_AT_ONCE), "--format", "prompt"]
                return review_prompt(rows, len(queue), engine.location, " ".join(options))
        return None

    def _touched(self, call: Call) -> Iterable[Watched]:
        named = [*call.reads, *(write.path for write in call.writes if write.path)]
        usual = self._usual if call.is_memory_tool or not named else []
        return dict.fromkeys([*usual, *map(self._for, named)])

    def _for(self, path: str) -> Watched:
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in self._by_folder:
            home = self._home
            if home.is_agents_own(path):
                inside = self._usual[-1].relative(folder)
                is_known = any(paths.is_within(inside, own) for own in home.only)
                location = home if is_known else home._replace(only=[*home.only, inside])
            else:
                location = locate([path], must_exist=False)._replace(scope=())
            self._by_folder[folder] = self._watch(location)
        return self._by_folder[folder]

    def _watch(self, location: Location) -> Watched:
        key = location.root, location.is_home
        if key not in self._by_root:
            self._by_root[key] = Watched(Engine(location), is_resident=self._is_resident)
        elif location.is_home and location.only != self._home.only:
            self._home = self._by_root[key].engine.location = location
        return self._by_root[key]


def _shown(files: list[MemoryFile], named: list[str], output: Sequence[str]) -> set[MemoryFile]:
    """The files that were named themselves, and those of a folder that the output names."""
    text = "\n".join(output)
    return {
        f for f in files if f.place in named or f.path in named or paths.name_of(f.path) in text
    }
