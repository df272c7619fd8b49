"""Where findings leave the engine, with every secret that the run has seen taken out."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pi_memlint.engine.outcomes import Outcome
from pi_memlint.memory.files import MemoryFile
from pi_memlint.memory.traces import LONGEST_TRACED, Tracer
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED, Excerpt, Finding, Region, Span
from pi_memlint.text import merged, overlapping, replace_spans

_BEFORE, _MARKED, _AFTER = 48, 100, 48


class Masker:
    """A value that was found in any file is masked everywhere."""

    def __init__(self, workspace: Workspace, others: Iterable[MemoryFile] = ()) -> None:
        self._workspace = workspace
        self._files = [*workspace.files.values(), *others]

    def mask(self, text: str) -> str:
        spans = self._tracer.find(text)
        return replace_spans(text, spans, REDACTED) if spans else text

    def path(self, path: str) -> str:
        return self.mask(self._workspace.shown(path))

    def findings(self, outcomes: Iterable[Outcome]) -> list[Finding]:
        return sorted(map(self._finding, outcomes), key=lambda f: (f.path, f.region, f.rule))

    def _finding(self, outcome: Outcome) -> Finding:
        problem, file = outcome.problem, outcome.file
        fix: Literal["safe", "unsafe"] | None = problem.fix and (
            "safe" if problem.fix.safe else "unsafe"
        )
        return Finding(
            outcome.rule,
            outcome.severity,
            self.path(problem.path),
            file.lines.region(problem.span) if file and problem.span else Region(),
            self.mask(problem.message),
            self.mask(problem.help),
            outcome.fingerprint,
            fix,
            self._excerpt(file, problem.span)
            if file and problem.span and not outcome.folded
            else None,
            outcome.commit,
            outcome.folded,
        )

    def _excerpt(self, file: MemoryFile, span: Span) -> Excerpt:
        line_start, line_end = file.lines.around(span[0])
        start, end = max(line_start, span[0] - _BEFORE), min(span[1], line_end, span[0] + _MARKED)
        stop = min(line_end, max(end, min(span[1], line_end)) + _AFTER if end >= span[1] else end)
        # Look past both edges, for a value that the window would cut in two.
        wide = max(0, start - LONGEST_TRACED)
        traces = self._tracer.find(file.text[wide : stop + LONGEST_TRACED])
        hidden = merged(
            [
                *overlapping(file.secret_spans, start, stop),
                *((s + wide, e + wide) for s, e in traces),
            ]
        )
        mark_start, mark_end = span[0], end
        for secret in overlapping(hidden, span[0], max(end, span[0] + 1)):
            mark_start, mark_end = (
                max(start, min(mark_start, secret[0])),
                min(stop, max(mark_end, secret[1])),
            )
        before, marked, after = (
            replace_spans(file.text, overlapping(hidden, *part), REDACTED, part)
            if part[0] < part[1]
            else ""
            for part in ((start, mark_start), (mark_start, mark_end), (mark_end, stop))
        )
        return Excerpt("…" * (start > line_start) + before, marked, after + "…" * (stop < line_end))

    @cached_property
    def _tracer(self) -> Tracer:
        in_name = self._workspace.analyser.secrets_in_name
        values = {f.path[hit.start : hit.end] for f in self._files for hit in in_name(f.path)}
        return Tracer(values.union(*(file.secret_values for file in self._files)))
