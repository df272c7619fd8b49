"""Sharing reviews by entry, so removing or reordering entries must not change the others."""

import random

import pytest

from samples import parse
from support import sentence

BODIES = ("{0}", "{0}\n\n- {0}\n  - {0}", "{0}\n\n```\n## {0}\n```", "#### {0}\n\n> {0}")
LAYOUTS = {
    "piagent": ("## Entries\n\n", "### {title}\n\n- Recorded: {day}\n\n{body}", "\n\n"),
    "sections": ("# Memory\n\nAbout.\n\n", "## {title}\n\n{body}", "\n\n---\n\n"),
    "dated sections": ("", "## {day} {title}\n\n{body}", "\n\n"),
    "dated bullets": ("## Log\n\n", "- {day}: {title}\n  - more", "\n"),
    "tagged bullets": ("# Memory\n\n", "- [tag] {title}", "\n"),
    "paragraphs": ("", "{title}", "\n\n"),
    "stamps": ("", "<!-- {day} 08:00:00 [0a1b2c3d] -->\n{body}", "\n\n"),
    "section signs": ("", "{title}\n\n{body}\n§", "\n"),
}


@pytest.mark.parametrize(("preamble", "form", "gap"), LAYOUTS.values(), ids=LAYOUTS)
def test_any_choice_of_entries_in_any_order(preamble, form, gap):
    rng = random.Random(1)
    notes = [
        form.format(title=sentence(n), day=f"2026-01-{n + 10}", body=body.format(sentence(-n)))
        for n, body in enumerate(BODIES * 2)
    ]
    for _ in range(30):
        chosen = rng.sample(notes, rng.randint(1, len(notes)))
        text = preamble + gap.join(chosen) + "\n"
        found = [text[slice(*entry.span)] for entry in parse(text, "MEMORY.md", None).entries]
        assert found == [note.removesuffix("\n§") for note in chosen]
