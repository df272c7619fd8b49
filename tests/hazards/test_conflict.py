import pytest

from pi_memlint.hazards.conflict import find

OURS, BASE, DIVIDER, THEIRS = (sign * 7 for sign in "<|=>")
CONFLICT = f"{OURS} HEAD\nTabs.\n{DIVIDER}\nSpaces.\n{THEIRS} topic/style\n"


def markers(text, code_blocks=()):
    return [text[start:end] for start, end, _ in find(text, code_blocks)]


def test_each_conflict_stands_on_its_first_marker():
    second = 7 + len(CONFLICT)
    assert find(f"Style\n\n{CONFLICT}{CONFLICT}", []) == [
        (7, 19, "conflict marker"),
        (second, second + 12, "conflict marker"),
    ]


@pytest.mark.parametrize(
    ("text", "marker"),
    [
        (f"{OURS} ours\na\n{BASE} base\nb\n{DIVIDER}\nc\n{THEIRS} theirs", f"{OURS} ours"),
        (f"{OURS}\na\n{DIVIDER}\nb\n{THEIRS}", OURS),
        (f"{OURS}<< HEAD\na\n{DIVIDER}==\nb\n{THEIRS}>> main", f"{OURS}<< HEAD"),
        (f"a\n{OURS} Updated upstream\nb", f"{OURS} Updated upstream"),
        (f"a\n{DIVIDER}\nb\n{THEIRS} origin/main", f"{THEIRS} origin/main"),
        (f"{THEIRS} 3fa9c21 (Switch to tabs)", f"{THEIRS} 3fa9c21 (Switch to tabs)"),
        (f"{THEIRS} Stashed changes", f"{THEIRS} Stashed changes"),
        (f"{BASE} merged common ancestors", f"{BASE} merged common ancestors"),
    ],
)
def test_other_styles_and_left_overs(text, marker):
    assert markers(text) == [marker]


@pytest.mark.parametrize(
    "text",
    [
        f"Heading\n{DIVIDER}\n",
        f"{THEIRS}\n{THEIRS} a reply quoted seven deep",
        f"Search for `{OURS} HEAD` after a merge.",
        f"{OURS} IMPORTANT {THEIRS}",
        f"{BASE}\n{BASE} x |",
    ],
)
def test_look_alikes(text):
    assert markers(text) == []


def test_code_blocks_are_skipped():
    example = f"```\n{CONFLICT}```\n"
    assert [start for start, _, _ in find(example + CONFLICT, [(0, len(example))])] == [
        len(example)
    ]
