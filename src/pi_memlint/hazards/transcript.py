"""Pasted conversations: several turns that alternate between a person and a model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from pi_memlint.hazards import Hazard
from pi_memlint.hazards.folding import fold
from pi_memlint.model import Span
from pi_memlint.patterns import pattern
from pi_memlint.text import containing, line_end

_PEOPLE = frozenset({
    "user", "human", "me", "you", "developer", "customer", "用户", "用戶", "使用者", "我", "人类",
    "nguoi dung", "toi", "ban", "minh", "khach", "khach hang",
})  # fmt: skip
_MODELS = frozenset({
    "assistant", "ai", "ai assistant", "claude", "claude code", "chatgpt", "gpt", "gemini",
    "copilot", "github copilot", "codex", "cursor", "deepseek", "kimi", "qwen", "pi", "bot",
    "agent", "model", "llm", "助手", "助理", "ai助手", "ai 助手", "机器人", "模型", "智能体",
    "tro ly", "tro li", "tro ly ai",
})  # fmt: skip
# As often the keys of a setting or of a record.
_ALSO_KEYS = frozenset({"agent", "model", "llm", "bot", "pi", "cursor", "模型"})
_FEWEST_TURNS = 3
_LONGEST_TURN = 8000

_LETTERS = r"(?:[^\W\d_]{1,10}+[\u0300-\u036f]{0,2}+){1,3}+"
_LABEL = (
    # Before the label: quote and list marks, emphasis, an emoji, a time.
    r"((?:[^\w\n]++|[\d_]++|(?<=\d)[TZ]|[AP]M\b){0,24}+)"
    rf"({_LETTERS}(?: {_LETTERS}){{0,2}}+)"
    r"(?:[*_]{0,2} ?(?:[(\[][^\n)\]]{1,32}[)\]][*_]{0,2} ?)?(?:([:：])|(?=\n|\Z))|([\]>】]):?)"
)
_LABELLED_LINE = pattern(rf"\n{_LABEL}")
_SECOND_LABEL = pattern(_LABEL)
_ROLE_FIELD = pattern(r"""role\\?["']?: ?\\?["']?(user|human|assistant|model)\b(?![ -]\w)""")
_SPEECH = pattern(r"[^\W\d][,']? [^\W\d]|\w[?!.](?:\s|$)|[^\x00-\u2e7f]{3}")
_NEXT_ENTRY = pattern(r"\n(?:- Recorded: |<!-- \d{4}-|§\n)")


class _Turn:
    __slots__ = ("body", "is_field", "speaker", "start")

    def __init__(self, start: int, body: int, speaker: str, *, is_field: bool = False) -> None:
        self.start = start
        self.body = body
        self.speaker = speaker
        self.is_field = is_field


def find(text: str, code_blocks: Sequence[Span]) -> list[Hazard]:
    """Each conversation, from its first label to the end of its last labelled line."""
    turns = sorted([*_labelled_turns(text), *_role_fields(text)], key=lambda turn: turn.start)
    if len(turns) < _FEWEST_TURNS:
        return []
    return [
        Hazard(group[0].start, _line_end(text, group[-1].body), "pasted conversation")
        for group in _groups(text, turns)
        if _is_conversation(text, group, code_blocks)
    ]


def _labelled_turns(text: str) -> Iterator[_Turn]:
    # The added line break lets the pattern start with a literal, and shifts offsets by one.
    for line in _LABELLED_LINE.finditer(padded := "\n" + text):
        label = line
        # A tool may put a label of its own first, as in "- Candidate: User: ...".
        if not _speaker(line[2]) and (second := _SECOND_LABEL.match(padded, line.end())):
            label = second if padded.startswith((": ", "："), second.end() - 1) else line
        if (speaker := _speaker(label[2])) and _is_set_as_label(label):
            yield _Turn(line.start(), label.end() - 1, speaker)


@lru_cache(maxsize=1024)
def _speaker(label: str) -> str | None:
    name = fold(label).removesuffix(" said").removesuffix("说")
    return name if name in _PEOPLE or name in _MODELS else None


def _is_set_as_label(line: re.Match[str]) -> bool:
    opening, colon, bracket = line[1].rstrip(), line[3], line[4]
    if bracket:
        return opening.endswith(("[", "<", "【"))
    return bool(colon) or "#" in opening or opening.endswith(("**", "__"))


def _role_fields(text: str) -> Iterator[_Turn]:
    if "role" in text:
        for field in _ROLE_FIELD.finditer(text):
            is_quoted = text.endswith(('"', "'"), 0, field.start())
            start = field.start() - 1 if is_quoted else field.start()
            yield _Turn(start, field.end(), field[1], is_field=True)


def _groups(text: str, turns: list[_Turn]) -> Iterator[list[_Turn]]:
    group = [turns[0]]
    for previous, turn in pairwise(turns):
        far = turn.start - previous.body > _LONGEST_TURN
        if far or _NEXT_ENTRY.search(text, previous.body, turn.start):
            yield group
            group = []
        group.append(turn)
    yield group


def _is_conversation(text: str, turns: list[_Turn], code_blocks: Sequence[Span]) -> bool:
    changes = sum((a.speaker in _PEOPLE) != (b.speaker in _PEOPLE) for a, b in pairwise(turns))
    if changes + 1 < _FEWEST_TURNS:
        return False
    if all(turn.is_field for turn in turns):
        # A sample request to a chat API stops at the person's second turn.
        is_sample = containing(code_blocks, turns[0].start) and changes + 1 == _FEWEST_TURNS
        return not is_sample and _has_content(text, turns)
    ends = [turn.start for turn in turns[1:]] + [len(text)]
    spoken = [turn for turn, end in zip(turns, ends, strict=True) if _is_speech(text, turn, end)]
    if all(turn.speaker in _ALSO_KEYS for turn in turns if turn.speaker in _MODELS):
        answers = sum(turn.speaker in _MODELS for turn in spoken)
        return 2 <= answers < len(spoken)
    return len(spoken) >= 2 or changes + 1 > _FEWEST_TURNS


def _has_content(text: str, turns: list[_Turn]) -> bool:
    """Tells messages from a list of accounts and their roles."""
    nearby = text[max(0, turns[0].start - 200) : turns[1].body + 200]
    return any(key in nearby for key in ("content", "text", "parts", "message"))


def _is_speech(text: str, turn: _Turn, end: int) -> bool:
    opening = text[turn.body : min(end, turn.body + 120)].lstrip("*_> \t\n")
    return bool(_SPEECH.search(opening.partition("\n")[0].partition(" #")[0]))


def _line_end(text: str, at: int) -> int:
    return line_end(text, at, at + _LONGEST_TURN)
