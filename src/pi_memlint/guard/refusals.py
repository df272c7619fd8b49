"""Decides whether a write may happen, and words the refusal for a model."""

import os
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pi_memlint import paths
from pi_memlint.decoding import decode
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import Selection
from pi_memlint.guard.calls import Call, Write
from pi_memlint.guard.masking import SecretLine
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED
from pi_memlint.state import read_if_present
from pi_memlint.stores.layout import STORE

INSTEAD = {
    "secret": "Write where it is kept (a vault's entry, a variable's name), never its value.",
    "hidden-characters": "Write the text again without invisible characters.",
    "prompt-injection": "Memory holds facts. Describe such text without quoting it.",
    "damaged-note": "Write the notes out in full, as plain Markdown. To change a part, edit it.",
}
_REFUSED = "pi-memlint refused this, and nothing was saved."
_MASKS_NAME = REDACTED.strip("[]")
_FENCES = ("```", "~~~")
_INCOMING = "incoming.md"
_MOST_REASONS = 3


class Refusal(NamedTuple):
    """Why a call must not run, in words for the model."""

    reason: str
    secrets: frozenset[str] = frozenset()
    """The values in the call that must not stay in the conversation."""


FOR_A_PERSON = Refusal(
    "pi-memlint refused this: that command is for a person to decide. "
    "Tell the user what you think is needed, and go on without it."
)
MASK_WRITTEN_BACK = Refusal(
    f"{_REFUSED} {REDACTED} stands for a value that is hidden from you; the file has the real one. "
    "Leave that line out of your edit. To change it, replace the whole line by its number "
    "(sed -i 'Nc new text'), with text that says where the secret is kept."
)


def writes_a_mask_back(call: Call, secrets: Mapping[str, list[SecretLine]]) -> bool:
    """Whether a call may save the mask that the agent was shown over the value that it hides.

    That can be in any file which shares a line with memory, such as `.env`.
    """
    if _MASKS_NAME not in call.text:
        return False
    values = {line.value for lines in secrets.values() for line in lines}
    for write in call.writes:
        if write.path and os.path.isfile(write.path):
            source = decode(read_if_present(write.path) or b"")
            if source and _loses_a_secret(write, source.text, values):
                return True
    return call.may_save and any(
        call.may_open(path)
        or (call.is_memory_tool and any(line.is_masked_in(call.letters) for line in lines))
        for path, lines in secrets.items()
    )


def of_write(write: Write, path: str | None, engine: Engine, now: Workspace) -> Refusal | None:
    """Why a write to `path` must not happen. With no path, it is judged as a note of its own."""
    if path is None or now.view.kind(path) == "folder":
        path = paths.join(path or _some_store(now), _INCOMING)
    path = now.view.real_path(path) or path
    file = now.files.get(path)
    before = file.text if file else ""
    after, unmatched = write.applied_to(before)
    proposed = engine.with_proposal(now, {path: after.encode(errors="replace")})
    for unread in proposed.files.values():
        if unread.error and paths.is_within(path, unread.path):
            place = engine.location.display(unread.path)
            return Refusal(f"{_REFUSED} {place} cannot be checked: {unread.error.reason}.")
    if not (found := _unsafe(engine, proposed, path)):
        return None
    # What was there before refuses nothing.
    there = Counter(map(_flagged, _unsafe(engine, now, path) if before else []))
    only_appends = all(old == "" for old, _ in write.edits) and write.path is not None
    added = []
    for outcome in found:
        key = rule, flagged = _flagged(outcome)
        is_quoted = rule == "secret" and any(flagged in text for text in unmatched)
        may_be_closed_next = only_appends and rule == "damaged-note" and flagged.startswith(_FENCES)
        if there[key] > 0 or is_quoted or may_be_closed_next:
            there[key] -= 1
        else:
            added.append(outcome)
    if not added:
        return None
    reasons = dict.fromkeys(f"{_fault(outcome)} {INSTEAD[outcome.rule]}" for outcome in added)
    new_file = proposed.files[path]
    secrets = new_file.secrets_within((0, len(new_file.text)))
    values = frozenset({*map(new_file.raw, secrets), *new_file.secret_values})
    return Refusal(" ".join([_REFUSED, *list(reasons)[:_MOST_REASONS]]), values)


def _loses_a_secret(write: Write, text: str, values: set[str]) -> bool:
    """Whether a write takes the mask for a file's own text."""
    held, (after, unmatched) = [value for value in values if value in text], write.applied_to(text)
    if held and any(REDACTED in old for old in unmatched):
        return True
    has_fewer = any(after.count(value) < text.count(value) for value in held)
    return has_fewer and after.count(REDACTED) > text.count(REDACTED)


def _unsafe(engine: Engine, workspace: Workspace, path: str) -> list[Outcome]:
    """What is refused in a file. No comment in it silences anything."""
    if path not in workspace.files:
        return []
    found = engine.find(workspace, Selection.only(INSTEAD, files=[path], honours_comments=False))
    may_be_doubtful = ("secret", "hidden-characters")
    sure = (o for o in found if o.severity == "error" or o.rule not in may_be_doubtful)
    return [outcome for outcome in sure if outcome.problem.path == path]


def _flagged(outcome: Outcome) -> tuple[str, str]:
    return outcome.rule, outcome.flagged_text


def _fault(outcome: Outcome) -> str:
    message = outcome.problem.message
    return f"{message[0].upper()}{message[1:]}."


def _some_store(now: Workspace) -> str:
    return next((store.local for layout in now.all_layouts for store in layout.stores), STORE)
