"""Writes today's date into an entry, as the day on which it was last checked."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from pi_memlint.claims.claim import datable_offsets
from pi_memlint.dates import NEVER, Lifetime, LifetimeError, parse_lifetime
from pi_memlint.edits.fields import add_field, date_file, lacks_room, language_of
from pi_memlint.engine.outcomes import Outcome, members_of
from pi_memlint.engine.runner import Selection
from pi_memlint.errors import UserError
from pi_memlint.markdown.document import Entry, Field
from pi_memlint.memory.entries import deadline, last_checks, own_date
from pi_memlint.memory.file import MemoryFile
from pi_memlint.memory.notes import Note
from pi_memlint.model import Edit
from pi_memlint.patterns import pattern
from pi_memlint.repair.draft import Draft
from pi_memlint.rules.ages import ended_bindings
from pi_memlint.rules.truth import TRUTH_RULES
from pi_memlint.text import plural

_OR = {"en": ", or ", "zh": "，或", "vi": ", hoặc "}
_WORDS = pattern(r"(?<!\w)[^\W\d]{2}")
_AMOUNT = pattern(r"\d+(?: ?[^\W\d]+)?")
_WORD = pattern(r"[一-鿿]|[^\W一-鿿]+")
_TIME = pattern(r"(?:[T ]\d\d:\d\d[\d:.]*+(?:Z|[+-]\d\d:?\d\d)?)?")


def read_ttl(written: str) -> Lifetime:
    try:
        if len(written) <= 20 and all(c.isalnum() or c in " -" for c in written):
            return parse_lifetime(written)
    except LifetimeError as error:
        if error.cause == "minutes-or-months":
            raise UserError(
                f"the lifetime `{written}` is ambiguous; write `mo` for months."
            ) from None
    raise UserError(f"`{written}` is not a lifetime such as 30d, 2w, 6mo, 1y or never.")


def refutations_in(draft: Draft, notes: Iterable[Note]) -> dict[Note, list[Outcome]]:
    """What the rules on truth say of each note, as `check` would report it."""
    found: dict[Note, list[Outcome]] = {note: [] for note in notes}
    selection = Selection.only(TRUTH_RULES, files={note.file.path for note in found})
    for group in draft.engine.find(draft.workspace, selection):
        for outcome in members_of(group, draft.run):
            if outcome.file and outcome.problem.span:
                found.get(Note.at(outcome.file, outcome.problem.span[0]), []).append(outcome)
    return found


def renew_all(draft: Draft, notes: Sequence[Note], ttl: str | None) -> list[str]:
    """Renew several entries. Returns a sentence on each, and names the findings that it settles."""
    refuted, said = refutations_in(draft, notes), dict[Note, str]()
    for file in dict.fromkeys(note.file for note in notes):
        own = sorted((note for note in notes if note.file is file), key=lambda note: note.span)
        entries = [note.entry for note in own if note.entry]
        said |= zip(own, _renew(draft, file, entries, ttl), strict=True)
    lines = []
    for note in notes:
        messages = dict.fromkeys(outcome.problem.message for outcome in refuted[note])
        lines += [said[note], *(f"  No longer reported: {message}." for message in messages)]
    return lines


def _renew(draft: Draft, file: MemoryFile, entries: list[Entry], ttl: str | None) -> list[str]:
    """Mark some of a file's entries as verified, and return a sentence on each."""
    today, starts = draft.run.today, [entry.start for entry in entries]
    inline = lacks_room(file, len(entries) * (1 + bool(ttl)), draft.run.settings.max_lines)
    starts = _edit_each(
        draft, file.path, starts, lambda f, entry: [_verification(f, entry, today, inline=inline)]
    )
    if ttl:
        starts = _edit_each(
            draft, file.path, starts, lambda f, e: _new_lifetime(f, e, ttl, today, inline=inline)
        )
    # A second renewal on one day changes no text, and has to settle what came between all the same.
    chosen = {entry.start for entry in entries}
    within = (at for at in datable_offsets(file) if (e := file.entry_at(at)) and e.start in chosen)
    draft.engine.first_seen_of(file).forget(file, within)
    return [_report(draft, file, *pair) for pair in zip(entries, starts, strict=True)]


def _edit_each(
    draft: Draft, path: str, starts: list[int], edits_of: Callable[[MemoryFile, Entry], list[Edit]]
) -> list[int]:
    """Edit the entries that start at these offsets, all at once. Returns where they start then."""
    file, edits, moved, growth = draft.workspace.files[path], list[Edit](), [], 0
    for start in starts:
        moved.append(start + growth)
        own = edits_of(file, entry) if (entry := file.entry_at(start)) else []
        growth += sum(len(edit.text) - (edit.span[1] - edit.span[0]) for edit in own)
        edits += own
    draft.apply(edits)
    return moved


def _report(draft: Draft, file: MemoryFile, entry: Entry, start_now: int) -> str:
    """A sentence on how long a renewed entry holds."""
    run = draft.run
    renewed = draft.workspace.files[file.path]
    now = renewed.entry_at(start_now)
    end = deadline(renewed, now, run.settings, run.today) if now else None
    done = f'Renewed "{file.title(entry)}" on {run.today}'
    if file.role == "instructions":  # It does not age.
        return f"{done}."
    if end and end.last_day < run.today:
        return (
            f"{done}, but its expiry date, {end.last_day}, has passed. Give a new one with --ttl."
        )
    if now and any(ended_bindings(draft.run, renewed, now)):
        return f"{done}, but the branch or version in its `Applies-To` is over. Edit that field."
    if end is None or end.last_day == date.max:
        return f"{done}."
    return f"{done}; it {'holds through' if end.field else 'goes stale after'} {end.last_day}."


def renew_file(draft: Draft, file: MemoryFile, ttl: str | None) -> list[str]:
    """Renew those of a file's entries that have no date of their own, and return what to say."""
    run = draft.run
    notes = [Note.of(file, entry) for entry in file.entries if not own_date(entry, run.today)]
    if ttl or not notes or len(file.entries) == 1:  # Only a date can be given to a whole file.
        return renew_all(draft, notes, ttl)
    draft.apply(date_file(file, run.today, inline=lacks_room(file, 1, run.settings.max_lines)))
    entries = plural(len(notes), "entry", "entries")
    return [f"Renewed {entries} of {run.shown(file.path)} on {run.today}."]


def _verification(file: MemoryFile, entry: Entry, today: date, *, inline: bool) -> Edit:
    """The new date of verifying. The date on which the entry was first written stays."""
    if checks := [
        field for field in last_checks(file, entry.fields) if not _is_in_words(file, field)
    ]:
        return _replacement(file, checks[0], str(today))
    return add_field(file, entry, "verified", str(today), inline=inline)


def _new_lifetime(
    file: MemoryFile, entry: Entry, ttl: str, today: date, *, inline: bool
) -> list[Edit]:
    # A field in running text may be a cache's or a certificate's, so it is only outranked.
    fields = [f for f in entry.fields if f.own and f.kind in ("lifetime", "expiry")]
    values = {"lifetime": ttl, "expiry": _expiry(read_ttl(ttl), today)}
    edits = [_replacement(file, field, values[field.kind]) for field in fields]
    return edits or [add_field(file, entry, "lifetime", ttl, inline=inline)]


def _replacement(file: MemoryFile, field: Field, value: str) -> Edit:
    """The edit that replaces a field's date or lifetime, and none of the words after it."""
    start, end = field.value
    if _is_in_words(file, field):
        # A condition, such as "until the vendor ships", which still ends the entry.
        return Edit(file.path, (start, start), value + _OR[language_of(file.raw(field.value))])
    if field.kind == "lifetime" and not field.fault:
        ends = [word.end() for word in _WORD.finditer(file.text, start, end)]
        end = next((at for at in ends if _reads_as(file.raw((start, at)), field)), end)
    elif field.kind == "lifetime" and (amount := _AMOUNT.match(file.text, start, end)):
        end = amount.end()
    elif time := _TIME.match(file.text, end):
        end = time.end()
    return Edit(file.path, (start, end), value)


def _is_in_words(file: MemoryFile, field: Field) -> bool:
    return field.fault == "unreadable" and _WORDS.search(file.text, *field.value) is not None


def _reads_as(written: str, field: Field) -> bool:
    try:
        return parse_lifetime(written) == field.lifetime
    except LifetimeError:
        return False


def _expiry(lifetime: Lifetime, today: date) -> str:
    return "never" if lifetime == NEVER else str(lifetime.last_day(today))
