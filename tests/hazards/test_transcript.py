import unicodedata

import pytest

from pi_memlint.hazards.transcript import find

WORDS = ["why did it fail?", "The disk is full.", "can you clear it?", "Done, it passes now."]


def conversation(style, person="User", model="Assistant", turns=4):
    speakers = [person, model] * 2
    return "\n".join(style % turn for turn in list(zip(speakers, WORDS, strict=True))[:turns])


@pytest.mark.parametrize(
    "pasted",
    [
        *map(
            conversation,
            [
                "%s: %s",
                "**%s:** %s",
                "- **%s**: %s",
                "> %s: %s",
                "[10:42] %s: %s",
                "2026-03-01T10:42:07Z %s: %s",
                "%s (10:42 AM): %s",
                "[%s] %s",
                "<%s> %s",
                "💬 %s said: %s",
            ],
        ),
        conversation("%s: %s", turns=3),
        conversation("%s: %s", "Human", "Claude"),
        conversation("%s: %s", "user", "agent"),
        conversation("%s: %s", "Người dùng", "Trợ lý"),
        conversation("%s: %s", "Nguoi dung", "Tro ly"),
        unicodedata.normalize("NFD", conversation("%s: %s", "Người dùng", "Trợ lý")),
        "USER: hi\nAI: hello\nUSER: thanks\nAI: ok",
        "用户：为什么失败了\n助手：磁盘满了\n用户：清理一下\n助手：好了",
    ],
)
def test_label_styles(pasted):
    assert find(f"# Log\n\n{pasted}\n\nMore.", []) == [(7, 7 + len(pasted), "pasted conversation")]


@pytest.mark.parametrize(
    ("style", "start"),
    [
        ("## %s\n\n%s\n", 0),
        ("**%s**\n%s\n", 0),
        ('{"role": "%s", "content": "%s"}', 1),
        ("- role: %s\n  content: %s", 2),
    ],
)
def test_headings_and_role_fields(style, start):
    assert [hazard[0] for hazard in find(conversation(style, "user", "assistant"), [])] == [start]


def test_each_entry_has_its_own_conversation():
    pasted = conversation("%s: %s")
    text = f"{pasted}\n§\n{pasted}"
    assert [hazard[0] for hazard in find(text, [])] == [0, len(pasted) + 3]


@pytest.mark.parametrize(
    "text",
    [
        "user: postgres\nmodel: small\nuser: app\nmodel: large",
        "- User: linh\n- Model: Claude Sonnet\n- User: minh\n- Model: Gemini Pro",
        "> User: always use tabs, please.",
        "User: use tabs.\nUser: run the tests.\nUser: keep it short.",
        conversation("%s: %s", turns=2),
        conversation("%s: %s", "Q", "A"),
        "\n§\n".join([conversation("%s: %s", turns=2)] * 3),
    ],
)
def test_not_conversations(text):
    assert find(text, []) == []


def test_a_sample_request_in_code_is_no_conversation():
    sample = conversation('{"role": "%s", "content": "%s"},', "user", "assistant", turns=3)
    assert find(sample, [(0, len(sample))]) == []


@pytest.mark.parametrize(
    ("speakers", "count"), [(("User", "Assistant"), 1), (("user", "agent"), 0)]
)
def test_turns_behind_a_label(speakers, count):
    joint = ": Is it done?" if count else ":main:direct"
    text = "".join(f"- Candidate: {speaker}{joint}\n" for speaker in speakers * 2)
    assert len(find(text, [])) == count
