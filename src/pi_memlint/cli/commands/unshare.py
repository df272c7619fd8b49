"""`pi-memlint unshare`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.cli.options import add_common, open_linter
from pi_memlint.cli.targets import chosen_for_sharing, files_at
from pi_memlint.cli.writing import mention_backup, name_or_count, staging_advice
from pi_memlint.memory.file import MemoryFile
from pi_memlint.repair.draft import Draft
from pi_memlint.repair.publishing import withdraw
from pi_memlint.repair.writer import DiskWriter

EXAMPLES = """
  pi-memlint unshare                       Make the handbook private again
  pi-memlint unshare .pi/memory/daily
"""
_CONSEQUENCES = (
    "Git's history still holds what was committed; rotate any credential that was in it.",
    "When teammates pull this change, git deletes their copies. Tell them to keep one first.",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="what to take out of git (default: the handbook)"
    )
    add_common(parser)


def execute(options: Namespace) -> int:
    with open_linter(options, options.files) as linter:
        repository = linter.git("unsharing")
        draft = Draft(linter, workspace := linter.open())
        named = [
            file for path in linter.location.scope for file in files_at(linter, workspace, path)
        ]
        files = list(dict.fromkeys(named)) or chosen_for_sharing(linter, workspace)
        withdraw(draft, files)
        writer = DiskWriter(linter, options.command_line)
        writer.write(draft)
        writer.untrack(repository, [file.path for file in files])
        subject = name_or_count(draft, files)
        if writer.has_written:
            consequences = _CONSEQUENCES if any(file.tracked for file in files) else ()
            console.tell(
                f"Unshared {subject}: ignored again, and still on your disk.",
                *consequences,
                *_still_published(draft, files),
                *staging_advice(draft),
            )
        else:
            console.tell(f"Nothing to do: git already ignores {subject}.")
        mention_backup(writer)
    return 0


def _still_published(draft: Draft, files: list[MemoryFile]) -> list[str]:
    """The parts that these files link to, and the indexes that list them."""
    said, withdrawn = [], set(files)
    for content in draft.base.stores:
        for file in content.files:
            linked = {link.file for link in content.linker.links(file) if link.file}
            if file in withdrawn and (parts := [f.path for f in linked - withdrawn if f.tracked]):
                arguments = " ".join(map(draft.run.argument, sorted(parts)))
                said.append(
                    f"It links to files that stay shared: `pi-memlint unshare {arguments}`."
                )
            elif (
                file.role == "index"
                and file.tracked
                and file not in withdrawn
                and linked & withdrawn
            ):
                said.append(
                    f"{draft.run.shown(file.path)} still lists it, which blocks the commit: "
                    "`pi-memlint fix --unsafe --select broken-link` drops the row."
                )
    return said
