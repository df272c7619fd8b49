import random

import pytest

from pi_memlint.similar import Sketch, SourcedText, SubjectIndex, WordIndex, repeat_groups
from support import sentence

ADVICE = "Always run the migrations before you start the web server on a new machine"


def repeats(texts):
    return repeat_groups([Sketch(*text) for text in texts])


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
    assert repeats([("", one), ("", sentence(1)), ("", other)]) == [[0, 2]] * same


def test_all_repeats_are_one_group():
    assert repeats([("Setup", ADVICE)] * 4000) == [list(range(4000))]


def test_long_texts_are_compared_whole_though_one_end_differs():
    lines = [sentence(number) for number in range(120)]
    original, unrelated_middle = "\n".join(lines), [sentence(-n) for n in range(1, 100)]
    new_opening = "\n".join([*unrelated_middle[:12], *lines[2:]])
    same_ends = "\n".join([*lines[:12], *unrelated_middle, *lines[-12:]])
    assert repeats([("", original), ("", new_opening)]) == [[0, 1]]
    assert repeats([("", original), ("", same_ends)]) == []


def on_a_few_subjects(rng, count):
    """Texts that draw most of their words from one of a few small vocabularies."""
    vocabularies = [" ".join(sentence((s, n)) for n in range(4)).split() for s in range(12)]
    return [
        " ".join(rng.sample(rng.choice(vocabularies), 18) + rng.sample(vocabularies[0], 5))
        for _ in range(count)
    ]


def test_repeats_do_not_depend_on_order():
    rng, words = random.Random(0), " ".join(map(sentence, range(8))).split()
    # Each is close to its neighbours only, so there are many ways to group them.
    texts = [" ".join(words[at : at + 24]) for at in range(30)]

    def groups():
        rng.shuffle(texts)
        found = repeats([("", text) for text in texts])
        return {frozenset(texts[at] for at in group) for group in found}

    first = groups()
    assert len(first) > 3 and all(groups() == first for _ in range(5))


@pytest.mark.parametrize("seed", range(3))
def test_an_index_that_follows_changes_answers_as_a_new_one(seed):
    rng, index, present = random.Random(seed), SubjectIndex(), set()
    pool = [SourcedText(str(n % 90), text) for n, text in enumerate(on_a_few_subjects(rng, 150))]
    for _ in range(60):
        present ^= set(rng.sample(pool, rng.choice([1, 1, 2, 30])))
        expected = sorted(SubjectIndex().close_pairs(present))
        assert sorted(index.close_pairs(present)) == expected
    assert len(expected) > 10 and all(one.source != other.source for one, other, _ in expected)


def test_the_word_index_misses_no_cover():
    rng = random.Random(0)
    sets = [set(text.split()) for text in on_a_few_subjects(rng, 80)]
    index, answers = WordIndex(sets[:40]), set()
    for words in sets[40:]:
        expected = any(len(words & other) > 0.7 * len(words) for other in sets[:40])
        assert index.any_has(words, 0.7) == expected
        answers.add(expected)
    assert answers == {True, False}
