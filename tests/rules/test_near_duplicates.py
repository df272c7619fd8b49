import pytest

from pi_memlint.rules import near_duplicates
from support import sentence

ADVICE = "Always run the migrations before you start the web server on a new machine"


def repeats(texts):
    return near_duplicates.repeats([near_duplicates.Sketch(*text) for text in texts])


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (ADVICE, f"**{ADVICE.upper()}!**", True),
        (ADVICE, f"{ADVICE}, please", True),
        (
            "发布之前必须先在预发环境跑完全部回归测试",
            "发布之前必须先在预发环境跑完全部的回归测试",
            True,
        ),
        ("Luôn chạy kiểm thử", "Luo\u0302n cha\u0323y kie\u0302\u0309m thu\u031b\u0309", True),
        (f"{ADVICE} on port 8080", f"{ADVICE} on port 9090", False),
        (ADVICE, "Always run the linter before you push a branch", False),
    ],
)
def test_pairs(one, other, same):
    assert repeats([("", one), ("", sentence(1)), ("", other)]) == [(2, 0)] * same


def test_every_repeat_names_the_first():
    assert repeats([("Setup", ADVICE)] * 4000) == [(n, 0) for n in range(1, 4000)]


def test_long_texts_are_compared_whole_though_one_end_differs():
    lines = [sentence(number) for number in range(120)]
    original, unrelated_middle = "\n".join(lines), [sentence(-n) for n in range(1, 100)]
    new_opening = "\n".join([*unrelated_middle[:12], *lines[2:]])
    same_ends = "\n".join([*lines[:12], *unrelated_middle, *lines[-12:]])
    assert repeats([("", original), ("", new_opening)]) == [(1, 0)]
    assert repeats([("", original), ("", same_ends)]) == []
