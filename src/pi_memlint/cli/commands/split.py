"""`pi-memlint split`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_global, open_linter
from pi_memlint.cli.targets import named_file
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.memory.file import MemoryFile
from pi_memlint.repair.diff import render_diff
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.splitting import split
from pi_memlint.text import count_lines, plural

EXAMPLES = """
  pi-memlint split .pi/memory/MEMORY.md --diff
  pi-memlint split .pi/memory/MEMORY.md
"""


_TITLES_SHOWN = 20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the over-long file")
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    add_global(parser)
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options, [options.file]) as linter:
        draft = Draft(linter, linter.open())
        file = named_file(linter, draft.base)
        parts = split(draft, file)
        if not parts:
            console.tell(f"{draft.run.shown(file.path)} is within the limit; nothing to split.")
            return 0
        console.tell(*_what_moves(draft, file, parts))
        if options.diff:
            console.show(render_diff(draft, console.style()))
        else:
            sizes = [_size(draft, path) for path in (file.path, *parts)]
            advice = staging_advice(draft) if file.tracked else []
            write_draft(draft, options, f"Split into {len(sizes)} files:", *sizes, *advice)
    return 0


def _size(draft: Draft, path: str) -> str:
    return f"  {draft.run.shown(path)} ({plural(count_lines(draft.source(path).text), 'line')})"


def _what_moves(draft: Draft, file: MemoryFile, parts: list[str]) -> list[str]:
    """What the agent will no longer see when it loads a handbook."""
    if file.role not in ("handbook", "summary"):
        return []
    moved = filter(None, map(draft.workspace.files.get, parts))
    titles = [f"  {part.title(entry)}" for part in moved for entry in part.entries]
    more = [f"  and {len(titles) - _TITLES_SHOWN:,} more"] if titles[_TITLES_SHOWN:] else []
    if not (file.layout.is_piagent and file.is_personal):
        reader = "The agent will see them only if it follows the link to the parts."
    elif paths.parent(parts[0]) == file.layout.local:
        reader = "The parts are private, and piagent still searches them."
    else:
        reader = "The parts are shared, so piagent will not search them: it searches only local/."
    opening = (
        f"Moving {plural(len(titles), 'entry', 'entries')} out of {draft.run.shown(file.path)}:"
    )
    return [opening, *titles[:_TITLES_SHOWN], *more, reader]
