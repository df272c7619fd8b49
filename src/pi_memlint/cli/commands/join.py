"""`pi-memlint join`."""

import os
from argparse import ArgumentParser, Namespace

from pi_memlint import paths
from pi_memlint.decoding import Source, decode
from pi_memlint.errors import UserError
from pi_memlint.hooks.merge_driver import CONFLICTED
from pi_memlint.joining.joiner import Joiner
from pi_memlint.state import read_if_present, write_private

EXAMPLES = """
  pi-memlint join %O %A %B %L %P    As git calls it, after `init`
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("base", help="the common ancestor's version")
    parser.add_argument("ours", help="our version, which the result replaces")
    parser.add_argument("theirs", help="the other branch's version")
    parser.add_argument("marker_size", type=int, help="the width of conflict markers")
    parser.add_argument("path", help="the file's path in the repository")


def execute(options: Namespace) -> int:
    base, ours, theirs = map(_read, (options.base, options.ours, options.theirs))
    joiner = Joiner(paths.name_of(options.path), options.marker_size)
    text = joiner.join(base.text, ours.text, theirs.text)
    if joiner.conflicts and not paths.is_markdown(options.path):
        raise UserError(f"{options.path} is left to git's own merge.")
    newline = theirs.newline if base.newline == ours.newline else ours.newline
    write_private(os.path.abspath(options.ours), ours.encode(text.replace("\n", newline)))
    return CONFLICTED if joiner.conflicts else 0


def _read(path: str) -> Source:
    data = read_if_present(path)
    source = None if data is None else decode(data)
    if source is None or not source.certain:
        raise UserError(f"{path} is missing, damaged or not text.")
    return source
