"""How much is written, against how much is read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from pi_memlint.decoding import decode
from pi_memlint.errors import UnreadableError
from pi_memlint.memory.budgets import Budget, budgets
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import StoreContent, Workspace
from pi_memlint.model import Problem, Span
from pi_memlint.rules.scopes import Run, file_rule, repository_rule, store_rule
from pi_memlint.stores.layout import CURRENT
from pi_memlint.text import count_lines, plural

MAX_TOPIC_BYTES = 50_000
_INSTRUCTION_LINES = {"AGENTS.md": 50, ".pi/agent/AGENTS.md": 10}
_NAMED_AT_EACH_END = 4
_EFFECTS = {
    "cuts-end": "only the first {limit} are loaded. Not loaded",
    "cuts-middle": "only {limit} are loaded, from its two ends. Not loaded",
    "caps": "its writer adds nothing past {limit}. After those",
    "configured": "`limits.max-chars` is {limit}. After those",
    "advice": "piagent advises at most {limit}. After those",
    "field-guide": "the profile advises at most {limit} for the field guide. After those",
}


@file_rule(*CURRENT, "log")
def file_too_long(file: MemoryFile, run: Run) -> Iterator[Problem]:
    limit = run.settings.max_lines
    lines, size = count_lines(file.text), len(file.text.encode()) if file.role == "topic" else 0
    if (lines <= limit and size <= MAX_TOPIC_BYTES) or not file.has_length_limit:
        return
    level = run.lowered_for_another_agent(file, "file-too-long", "info")
    advice = f"Run `pi-memlint split {run.argument(file.path)}`, or archive old entries."
    if file.role == "index":
        advice = "Keep one short line for each file, and merge or archive files."
    if lines > limit:
        message = f"the file has {lines:,} lines; the limit is {limit}"
        yield Problem(file.path, message, advice, file.lines.span(limit + 1), "", level)
    else:
        message = f"the topic file has {size:,} bytes; the limit is {MAX_TOPIC_BYTES:,}"
        yield Problem(file.path, message, advice, severity=level)


@store_rule()
def over_budget(content: StoreContent, run: Run) -> Iterator[Problem]:
    exceeded = [b for b in budgets(content, run.settings.max_chars) if b.used > b.limit]
    # Of a file's two limits, the one that cuts first is reported.
    exceeded.sort(key=lambda budget: budget.excess()[0], reverse=True)
    for budget in {(b.file.path, b.effect): b for b in exceeded}.values():
        yield _over(content, budget)


@repository_rule()
def long_instructions(workspace: Workspace, run: Run) -> Iterator[Problem]:
    for layout in workspace.layouts:
        if not (layout.is_home or run.view.has(layout.at(".pi"))):
            continue
        for name, limit in _INSTRUCTION_LINES.items():
            if name == "AGENTS.md" and layout.is_home:
                continue
            lines = _count_lines_of(run, layout.at(name))
            if lines > limit and not run.settings.excludes(layout.at(name)):
                yield Problem(
                    layout.at(name),
                    f"the instructions have {lines:,} lines; keep them within {limit}",
                    "Move the details to memory files or docs, which are read only when needed.",
                )


def _count_lines_of(run: Run, path: str) -> int:
    with suppress(UnreadableError):
        source = decode(run.view.read_if_present(path) or b"")
        return count_lines(source.text) if source else 0
    return 0


def _over(content: StoreContent, budget: Budget) -> Problem:
    file, excess = budget.file, budget.excess()
    effect = _EFFECTS[budget.effect].format(limit=f"{budget.limit:,}")
    message = f"the file has {plural(budget.used, budget.unit)}; {effect}"
    names = _names_within(content, budget, excess)
    if len(names) > 2 * _NAMED_AT_EACH_END + 1:
        between = f"{len(names) - 2 * _NAMED_AT_EACH_END:,} more"
        names[_NAMED_AT_EACH_END:-_NAMED_AT_EACH_END] = [between]
    return Problem(
        file.path,
        f"{message}: {', '.join(names)}",
        "Shorten it: merge entries, archive old ones, or move details to files of their own.",
        file.lines.around(min(excess[0], len(file.text))),
        identity=budget.effect,
        severity="info" if budget.effect == "field-guide" else None,
    )


def _names_within(content: StoreContent, budget: Budget, excess: Span) -> list[str]:
    file, (start, end) = budget.file, excess
    names = [f'"{file.title(e)}"' for e in file.entries if e.end > start and e.start < end]
    links = (link for link in content.linker.links(file) if link.file and link.span[1] > start)
    listed = list(dict.fromkeys(link.file.name for link in links if link.file))
    return names or listed or [f"from line {file.lines.number(start)} on"]
