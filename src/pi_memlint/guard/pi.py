"""Answers Pi's extension, `guard.js`: one JSON object a line, each way.

An installed extension outlives upgrades, so a question and its answer only ever gain fields. No
answer holds a secret: text is masked by spans, in UTF-16 units, over the strings that were sent.
"""

import json
import os
from collections.abc import Sequence
from typing import Any

from pi_memlint.guard.calls import Call
from pi_memlint.guard.guard import Guard
from pi_memlint.guard.masking import MemoryLines, occurrences
from pi_memlint.guard.watchlist import CallStart, Watchlist
from pi_memlint.model import Span

Message = dict[str, Any]
_MOST_WAITING = 200


class PiSession:
    """The guard for one run of Pi, and the calls that are under way."""

    def __init__(self) -> None:
        self._folder = os.getcwd()
        self._guard: Guard | None = None
        self._lines = MemoryLines([])
        self._starts: dict[str, CallStart] = {}
        """Of the latest calls, by their tool and arguments. Earlier extensions send no id."""

    @property
    def guard(self) -> Guard:
        self._guard = self._guard or Guard("pi", Watchlist())
        return self._guard

    def rest(self, *, saves: bool) -> None:
        if self._guard:
            self._guard.rest(saves=saves)

    def answer(self, question: Message) -> Message:
        """The answer, which also says why if the session's project was left out of it."""
        answer, cause = self._answer(question), self.guard.own_failure
        return {"failure": cause, "isWrite": False, **answer} if cause else answer

    def failure_of(self, question: Message, cause: str) -> Message:
        """What to say if a question cannot be answered. The extension then refuses a write."""
        watchlist = self._guard.watchlist if self._guard else Watchlist()
        writes = Call(question.get("tool", ""), question.get("input"), self._folder).writes
        is_write = any(write.path is None or watchlist.is_memory(write.path) for write in writes)
        return {"failure": cause, "isWrite": is_write}

    def _answer(self, question: Message) -> Message:
        event, texts = question["event"], question.get("texts", [])
        if event in ("before", "after"):
            call = Call(question["tool"], question["input"], self._folder)
            name = json.dumps([question["tool"], question["input"]], sort_keys=True)
            return (self._before if event == "before" else self._after)(call, name, texts)
        if event == "start":
            return {"say": self.guard.start()}
        if event == "look":
            self._lines = self.guard.memory_lines()
            return {"hasSecrets": bool(self._lines)}
        if event == "mask":
            return {"masks": _in_utf16(texts, list(map(self._lines.find, texts)))}
        return self._command(question.get("input", "").strip()) if event == "command" else {}

    def _before(self, call: Call, name: str, texts: Sequence[str]) -> Message:
        self._starts.pop(name, None)
        if refusal := self.guard.refusal_of(call):
            masks = [occurrences(refusal.secrets, text) for text in texts]
            return {"refusal": refusal.reason, "masks": _in_utf16(texts, masks)}
        latest = list(self._starts.items())[-_MOST_WAITING:]
        self._starts = {**dict(latest), name: self.guard.start_of(call)}
        return {}

    def _after(self, call: Call, name: str, texts: Sequence[str]) -> Message:
        masks, said = self.guard.after(call, texts, self._starts.get(name))
        is_other_work = self.guard.watchlist.is_other_file(call)
        return {"masks": _in_utf16(texts, masks), "say": said, "isOtherWork": is_other_work}

    def _command(self, words: str) -> Message:
        if words in ("review", "review all", "review --all"):
            prompt = self.guard.review_prompt(everything=words != "review")
            return {"prompt": prompt} if prompt else {"notice": "No entry of memory is in doubt."}
        usage = (
            "/memlint shows the status. /memlint review has the agent check the notes in doubt, "
            "and /memlint review all every note."
        )
        return {"notice": usage if words not in ("", "status") else self.guard.status()}


def _in_utf16(texts: Sequence[str], masks: Sequence[Sequence[Span]]) -> list[list[list[int]]]:
    def units(text: str, offset: int) -> int:
        return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    return [
        [[units(text, offset) for offset in span] for span in spans]
        for text, spans in zip(texts, masks, strict=True)
    ]
