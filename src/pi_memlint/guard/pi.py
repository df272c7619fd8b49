"""Answers Pi's extension, `guard.js`: one JSON object a line, each way.

An installed extension outlives upgrades, so a question and its answer only ever gain fields. No
answer holds a secret: text is masked by spans, in UTF-16 units, over the strings that were sent.
"""

import os
from collections.abc import Sequence
from typing import Any

from pi_memlint.guard.calls import Call
from pi_memlint.guard.guard import Guard
from pi_memlint.guard.masking import MemoryLines, occurrences
from pi_memlint.location import Location
from pi_memlint.model import Span
from pi_memlint.stores.writers import PI_HOME

Message = dict[str, Any]


class PiSession:
    def __init__(self) -> None:
        self._guard: Guard | None = None
        self._lines = MemoryLines([])

    @property
    def guard(self) -> Guard:
        self._guard = self._guard or Guard(_own_folders, is_resident=True)
        return self._guard

    def rest(self, *, saves: bool) -> None:
        if self._guard:
            self._guard.rest(saves=saves)

    def answer(self, question: Message) -> Message:
        event, texts = question["event"], question.get("texts", [])
        if event in ("before", "after"):
            call = Call(question["tool"], question["input"], os.getcwd())
            return self._before(call, texts) if event == "before" else self._after(call, texts)
        if event == "start":
            return {"say": self.guard.start()}
        if event == "look":
            self._lines = self.guard.memory_lines()
            return {"hasSecrets": bool(self._lines)}
        if event == "mask":
            return {"masks": _in_utf16(texts, list(map(self._lines.find, texts)))}
        return self._command(question.get("input", "").strip()) if event == "command" else {}

    def _before(self, call: Call, texts: Sequence[str]) -> Message:
        refusal = self.guard.before(call) if call.concerns_memory else None
        if refusal is None:
            return {}
        masks = [occurrences(refusal.secrets, text) for text in texts]
        return {"refusal": refusal.reason, "masks": _in_utf16(texts, masks)}

    def _after(self, call: Call, texts: Sequence[str]) -> Message:
        call.notice_hits("\n".join(texts))
        if not call.concerns_memory:
            if call.is_file_tool:
                return {"isOtherWork": True}
            return {"say": self.guard.after_other_work()}
        masks, said = self.guard.after(call, texts)
        return {"masks": _in_utf16(texts, masks), "say": said}

    def _command(self, words: str) -> Message:
        if words in ("review", "review all", "review --all"):
            prompt = self.guard.review_prompt(everything=words != "review")
            return {"prompt": prompt} if prompt else {"notice": "No entry of memory is in doubt."}
        usage = (
            "/memlint shows the status. /memlint review has the agent check the notes in doubt, "
            "and /memlint review all every note."
        )
        return {"notice": usage if words not in ("", "status") else self.guard.status()}


def failure_of(question: Message, cause: str) -> Message:
    """The answer to a question that could not be answered. It says whether it was about a write."""
    try:
        writes = Call(question.get("tool", ""), question.get("input"), os.getcwd()).writes
    except (OSError, ValueError):
        return {"failure": cause}
    return {"failure": cause, "isWrite": bool(writes)}


def _own_folders(home: Location, _project: Location) -> list[str]:
    return [home.moved.get(PI_HOME, PI_HOME), *home.extra_stores]


def _in_utf16(texts: Sequence[str], masks: Sequence[Sequence[Span]]) -> list[list[list[int]]]:
    def units(text: str, offset: int) -> int:
        return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    return [
        [[units(text, offset) for offset in span] for span in spans]
        for text, spans in zip(texts, masks, strict=True)
    ]
