from pathlib import Path

from evaluation.score import SETS, is_right
from evaluation.templates import expand
from pi_memlint.secrets.rulebook import load_rulebook
from pi_memlint.secrets.scanner import Scanner

KNOWN_MISSES = Path(__file__).with_name("known-misses.txt")


def wrongly_judged():
    scanner = Scanner(load_rulebook())
    for path in sorted((SETS / "development").glob("*.txt")):
        for note in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            text, spans = expand(note, 0)
            if not is_right(spans, scanner.scan(text)):
                yield note


def test_each_note_is_judged_as_pinned():
    """A note that is now judged rightly comes off the list, so that it stays so."""
    assert list(wrongly_judged()) == KNOWN_MISSES.read_text(encoding="utf-8").split("\n")[:-1]
