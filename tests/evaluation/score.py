"""Scores the detector, and plain detect-secrets, on the labelled sets."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from evaluation.templates import expand
from pi_memlint.secrets.rulebook import load_rulebook
from pi_memlint.secrets.scanner import Scanner

SETS = Path(__file__).parent / "sets"


def read_notes(folder, seed=0):
    """(group, text, spans of its secrets) for each note of a set."""
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
            if line.strip():
                try:
                    yield path.stem, *expand(line, seed)
                except (KeyError, ValueError) as error:
                    raise SystemExit(f"{path}:{number}: bad template: {error}") from None


def is_right(spans, hits):
    """A note with secrets needs each covered whole; any other needs no hit at all."""
    if not spans:
        return not hits
    return all(any(hit[0] <= start and end <= hit[1] for hit in hits) for start, end in spans)


def detect_secrets_flags(texts):
    """Whether detect-secrets, with its default plugins and filters, reports anything in each."""
    from detect_secrets.core.scan import scan_file
    from detect_secrets.settings import default_settings

    with tempfile.TemporaryDirectory() as folder, default_settings() as settings:
        # This filter would send what it finds to the vendors.
        settings.disable_filters(
            "detect_secrets.filters.common.is_ignored_due_to_verification_policies"
        )
        path = Path(folder, "note.md")
        for text in texts:
            path.write_text(text + "\n", encoding="utf-8")
            yield bool(list(scan_file(str(path))))


def report(folder, scanner, seeds, list_misses):
    notes = [note for seed in seeds for note in read_notes(folder, seed)]
    peer = list(detect_secrets_flags(text for _, text, _ in notes))
    rows, misses = {}, []
    for (group, text, spans), peer_flags in zip(notes, peer, strict=True):
        hits = scanner.scan(text)
        right = is_right(spans, hits)
        measure = "found" if spans else "false alarms"
        for name in (group, "all"):
            row = rows.setdefault((not spans, name == "all", name, measure), Counter())
            row.update(notes=1, ours=right == bool(spans), peer=peer_flags)
        if not right:
            reported = [text[start:end] for start, end, *_ in hits]
            misses.append(f"{'missed' if spans else 'false alarm'} [{group}] {text!r} {reported}")
    print(f"{folder.name:<44}{'notes':>6}{'pi-memlint':>16}{'detect-secrets':>16}")
    for (_, _, name, measure), row in sorted(rows.items()):
        shares = (f"{row[tool]} {row[tool] / row['notes']:6.1%}" for tool in ("ours", "peer"))
        print(f"{measure + ': ' + name:<44}{row['notes']:>6}", *(f"{s:>15}" for s in shares))
    print(*(misses if list_misses else ()), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help="a name under sets/, or a folder")
    parser.add_argument("--misses", action="store_true", help="list the notes judged wrongly")
    parser.add_argument("--seeds", type=int, default=1, help="expand each note this many times")
    args = parser.parse_args()
    folders = [SETS / name if (SETS / name).is_dir() else Path(name) for name in args.sets]
    for folder in folders:
        if not any(folder.glob("*.txt")):
            parser.error(f"no notes in {folder}")
    scanner = Scanner(load_rulebook())
    for folder in folders or sorted(SETS.iterdir()):
        report(folder, scanner, range(args.seeds), args.misses)


if __name__ == "__main__":
    main()
