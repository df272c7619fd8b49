"""Where findings leave the engine, with every secret that the run has seen taken out."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pi_memlint.engine.outcomes import Outcome
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED, Excerpt, Finding, Region, Span
from pi_memlint.redaction import LONGEST_TRACED, Tracer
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
        region, excerpt = Region(), None
        if file and problem.span:
            region = file.lines.region(problem.span)
            excerpt = None if outcome.folded else self._excerpt(file, problem.span)
        fix: Literal["safe", "unsafe"] | None = None
        if problem.fix:
            fix = "safe" if problem.fix.safe else "unsafe"
        return Finding(
            outcome.rule,
            outcome.severity,
            self.path(problem.path),
            region,
            self.mask(problem.message),
            self.mask(problem.help),
            outcome.fingerprint,
            fix,
            excerpt,
            outcome.commit,
            outcome.folded,
        )

    def _excerpt(self, file: MemoryFile, span: Span) -> Excerpt:
        line_start, line_end = file.lines.around(span[0])
        mark_start, mark_end = span[0], min(span[1], line_end, span[0] + _MARKED)
        start = max(line_start, mark_start - _BEFORE)
        stop = mark_end if mark_end < span[1] else min(line_end, mark_end + _AFTER)
        hidden = self._hidden_between(file, start, stop)
        # A secret that the mark touches goes under it whole, so that it is masked once.
        if touched := overlapping(hidden, mark_start, max(mark_end, mark_start + 1)):
            mark_start = max(start, min(mark_start, touched[0][0]))
            mark_end = min(stop, max(mark_end, touched[-1][1]))

        def masked(first: int, last: int) -> str:
            secrets = overlapping(hidden, first, last) if first < last else ()
            return replace_spans(file.text, secrets, REDACTED, (first, last))

        before, after = masked(start, mark_start), masked(mark_end, stop)
        return Excerpt(
            f"…{before}" if start > line_start else before,
            masked(mark_start, mark_end),
            f"{after}…" if stop < line_end else after,
        )

    def _hidden_between(self, file: MemoryFile, start: int, stop: int) -> list[Span]:
        """It looks past both edges, for a value that they would cut in two."""
        shift = max(0, start - LONGEST_TRACED)
        traces = self._tracer.find(file.text[shift : stop + LONGEST_TRACED])
        shifted = ((first + shift, last + shift) for first, last in traces)
        return merged([*overlapping(file.secret_spans, start, stop), *shifted])

    @cached_property
    def _tracer(self) -> Tracer:
        in_name = self._workspace.analyser.secrets_in_name
        values = {f.path[hit.start : hit.end] for f in self._files for hit in in_name(f.path)}
        return Tracer(values.union(*(file.secret_values for file in self._files)))
