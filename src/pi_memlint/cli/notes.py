"""The commands that reshape files of notes: `split` and `merge`."""

from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, add_examples, add_global, open_engine
from pi_memlint.cli.targets import named_file
from pi_memlint.cli.writing import staging_advice, write_draft
from pi_memlint.memory.file import MemoryFile
from pi_memlint.repair.diff import render_diff
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.merging import merge
from pi_memlint.repair.splitting import split
from pi_memlint.text import count_lines, plural

_TITLES_SHOWN = 20


def configure_split(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the over-long file")
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    add_global(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint split .pi/memory/MEMORY.md --diff
        pi-memlint split .pi/memory/MEMORY.md
        """,
    )


def run_split(options: Namespace) -> int:
    with open_engine(options, [options.file]) as engine:
        draft = Draft(engine, engine.open())
        file = named_file(engine, draft.base)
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


def configure_merge(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file that goes to the archive")
    parser.add_argument("--into", required=True, metavar="FILE", help="the file that stays")
    parser.add_argument(
        "--diff", action="store_true", help="show the changes instead of making them"
    )
    add_global(parser)
    add_common(parser)
    add_examples(
        parser,
        """
        pi-memlint merge .pi/memory/oom--edge.md --into .pi/memory/deploy--docker.md --diff
        pi-memlint merge .pi/memory/a.md .pi/memory/b.md --into .pi/memory/MEMORY.md
        """,
    )


def run_merge(options: Namespace) -> int:
    with open_engine(options, [options.into, *options.files]) as engine:
        draft = Draft(engine, engine.open())
        target, *sources = (named_file(engine, draft.base, path) for path in engine.location.scope)
        said = merge(draft, sources, target)
        if options.diff:
            console.show(render_diff(draft, console.style()))
        else:
            write_draft(draft, options, *said, *staging_advice(draft))
    return 0
