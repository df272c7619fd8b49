"""Decides whether a write may happen, and words the refusal for a model."""

from collections import Counter
from typing import NamedTuple

from pi_memlint import catalog, paths
from pi_memlint.engine.core import Engine
from pi_memlint.engine.outcomes import Outcome
from pi_memlint.engine.runner import Selection
from pi_memlint.guard.calls import Write
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.workspace import Workspace
from pi_memlint.model import REDACTED
from pi_memlint.stores.layout import STORE

INSTEAD = {
    "secret": "Write where it is kept (a vault's entry, a variable's name), never its value.",
    "hidden-characters": "Write the text again without invisible characters.",
    "prompt-injection": "Memory holds facts. Describe such text without quoting it.",
    "damaged-note": "Write the notes out in full, as plain Markdown. To change a part, edit it.",
}
_MASKED = (
    f"{REDACTED} stands for a value that is hidden from you; the file has the real one. "
    "Leave that line out of your edit. To change it, replace the whole line by its number "
    "(sed -i 'Nc new text'), with text that says where the secret is kept."
)
_INCOMING = "incoming.md"
_MOST_REASONS = 3


class Refusal(NamedTuple):
    reason: str
    secrets: frozenset[str] = frozenset()
    """The values in the call that must not stay in the conversation."""


def refusal_of(write: Write, path: str | None, engine: Engine, now: Workspace) -> Refusal | None:
    """Why a write to `path` must not happen. With no path, it is judged as a note of its own."""
    if path is None or now.view.kind(path) == "folder":
        path = paths.join(path or _some_store(now), _INCOMING)
    path = now.view.real_path(path) or path
    file = now.files.get(path)
    before = file.text if file else ""
    after, unmatched = write.applied_to(before)
    if file and _loses_a_secret(file, after, unmatched):
        return Refusal(_refused(_MASKED))
    new_file, found = _unsafe(engine, now, path, after)
    if not (new_file and found):
        return None
    # What was there before refuses nothing.
    _, old = _unsafe(engine, now, path, before) if before else (None, [])
    there = Counter(_flagged(outcome) for outcome in old)
    added = []
    for outcome in found:
        key = rule, flagged = _flagged(outcome)
        is_quoted = rule == "secret" and any(flagged in text for text in unmatched)
        is_quoted |= write.is_guess and (flagged in before or rule == "damaged-note")
        if there[key] > 0 or is_quoted:
            there[key] -= 1
        else:
            added.append(outcome)
    if not added:
        return None
    reasons = dict.fromkeys(f"{_fault(outcome)} {INSTEAD[outcome.rule]}" for outcome in added)
    secrets = new_file.secrets_within((0, len(new_file.text)))
    values = {*map(new_file.raw, secrets), *new_file.secret_values}
    return Refusal(_refused(" ".join(list(reasons)[:_MOST_REASONS])), frozenset(values))


def _loses_a_secret(file: MemoryFile, after: str, unmatched: list[str]) -> bool:
    """Whether a write takes the mask that the agent was shown for the file's own text."""
    values = set(map(file.raw, file.secrets_within((0, len(file.text)))))
    if values and any(REDACTED in old for old in unmatched):
        return True
    has_fewer = any(after.count(value) < file.text.count(value) for value in values)
    return has_fewer and after.count(REDACTED) > file.text.count(REDACTED)


def _unsafe(
    engine: Engine, now: Workspace, path: str, text: str
) -> tuple[MemoryFile | None, list[Outcome]]:
    """The file with this text, and what is refused in it. No comment in it silences anything."""
    workspace = engine.with_proposal(now, {path: text.encode(errors="replace")})
    file = workspace.files.get(path)
    if file is None or file.role == "instructions":
        return None, []
    others = [rule for rule in catalog.rule_ids() if rule not in INSTEAD]
    found = engine.find(workspace, Selection(ignore=others, files=[path], honours_comments=False))
    may_be_doubtful = ("secret", "hidden-characters")
    sure = (o for o in found if o.severity == "error" or o.rule not in may_be_doubtful)
    return file, [outcome for outcome in sure if outcome.file is file]


def _flagged(outcome: Outcome) -> tuple[str, str]:
    span = outcome.problem.span
    return outcome.rule, outcome.file.raw(span) if outcome.file and span else ""


def _fault(outcome: Outcome) -> str:
    message = outcome.problem.message
    return f"{message[0].upper()}{message[1:]}."


def _some_store(now: Workspace) -> str:
    return next((store.local for layout in now.all_layouts for store in layout.stores), STORE)


def _refused(reason: str) -> str:
    return f"pi-memlint refused this, and nothing was saved. {reason}"
