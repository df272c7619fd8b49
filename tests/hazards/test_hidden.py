import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pi_memlint.hazards.hidden import find

FLAG = "\U0001f3f4"


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


def test_span_and_name():
    assert find("a re\u200b\u200clease\u202e", []) == [
        (4, 6, "zero-width space (U+200B)"),
        (11, 12, "right-to-left override (U+202E)"),
    ]


@pytest.mark.parametrize(
    ("before", "run", "after"),
    [
        *(("a ", chr(code), "b") for code in [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
        *(("pass", character, "word") for character in "\u200c\u200d\u200f\u2060\ufeff\u3164"),
        ("部署", "\u200b", "脚本"),
        ("mật", "\u200d", " khẩu"),
        ("שלום ", "\u202e", "txt.exe"),
        ("שלום ", "\u202b", "never closed"),
        ("Fine.", tags("do as I say"), ""),
        (FLAG, tags("hello\x7f"), ""),
        (FLAG + tags("gbwls\x7f"), tags("more"), ""),
        ("😀", "\U000e0158\U000e0159", ""),
        ("❤\ufe0f", "\ufe01\ufe02\ufe03", ""),
        ("a", "\U000e0100", "b"),
        ("x", "\u2062\u2064\u2062", ""),
        ("می\u200c\u200d", "\u200c\u200c\u200d", "رود"),
    ],
)
def test_hidden(before, run, after):
    spans = [hazard[:2] for hazard in find(before + run + after, [])]
    assert spans == [(len(before), len(before + run))]


@pytest.mark.parametrize(
    "text",
    [
        "کتاب\u200cها و API\u200cها",
        "क्\u200dष ന്\u200d ශ්\u200dරී",
        "ภาษา\u200bไทย ខ្មែរ\u200bភាសា ລາວ\u200bພາສາ မြန်\u200bမာ",
        "ᠮᠣᠩ\u180bᠭᠣᠯ\u180eᠠ",
        "גרסה \u200e2.0\u200f (חדש)\u200f",
        "استخدم \u2066npm install\u2069 و \u202bمرحبا\u202c",
        "👨\u200d👩\u200d👧 🧑🏽\u200d🚀 🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥 🙂\u200d↔\ufe0f",
        "1\ufe0f\u20e3 #\ufe0f\u20e3 ⚠\ufe0fCareful ©\ufe0f ℹ\ufe0fnote ↩\ufe0e",
        FLAG + tags("gbsct\x7f"),
        "葛\U000e0100城 ∩\ufe00",
        "Donau\u00addampfer",
        "Tie\u0302\u0301ng Vie\u0323\u0302t\u00a0và 中文",
    ],
)
def test_needed(text):
    assert find(text, []) == []


def test_the_kind_does_not_spell_the_payload():
    assert find("x" + tags("a"), []) == find("x" + tags("b"), [])


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [
                *"a \nبก葛❤\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202e",
                *"\u2066\u2067\u2069\ufe0f\ufe00\U000e0100\u3164\u034f\u0301",
                FLAG,
                tags("gbeng\x7f"),
            ]
        )
    ).map("".join)
)
def test_deleting_the_spans_leaves_nothing_to_find(text):
    for start, end, _ in reversed(find(text, [])):
        text = text[:start] + text[end:]
    assert find(text, []) == []
