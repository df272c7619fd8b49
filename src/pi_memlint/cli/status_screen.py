"""Draws `status`. Each bar has its own character, so the screen reads without colour too."""

from collections import Counter
from datetime import date

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pi_memlint.cli.console import screen
from pi_memlint.cli.screens import plain
from pi_memlint.invocation import followable
from pi_memlint.status import Status, StoreStatus
from pi_memlint.text import plural

_AGES = {
    "fresh": ("█", "#", "green"),
    "older": ("▓", "=", "cyan"),
    "stale": ("▒", "~", "yellow"),
    "expired": ("░", "!", "red"),
    "undated": ("·", ".", "bright_black"),
}
_VISIBILITY = {"shared": "magenta", "private": "green", "untracked": "yellow"}
_AGE_BAR, _BUDGET_BAR = 60, 16
_ROWS = 4
_ROWS_IN_A_MONOREPO = 2


def draw(status: Status) -> None:
    console = screen()
    rows = _ROWS if len(status.stores) < 3 else _ROWS_IN_A_MONOREPO
    for store in status.stores:
        _Store(console, store, status.today, rows).draw()
    if told := sorted(status.instructions, key=lambda path: (path.count("/"), path)):
        more = f" and {len(told) - _ROWS:,} more" if told[_ROWS:] else ""
        console.print(
            plain("instructions".ljust(16), "bold"), plain(", ".join(told[:_ROWS]) + more)
        )
    if (read := status.verdicts).entries or read.in_doubt:
        facts = [f"{read.verified:,} of {plural(read.entries, 'entry', 'entries')}"]
        facts += [f"{read.unsure:,} unsure"] if read.unsure else []
        facts.append(f"{read.in_doubt:,} in doubt")
        console.print(plain("verified".ljust(16), "bold"), plain(", ".join(facts)))
    for hook in status.hooks:
        how = "runs" if hook.manager == "git" else f"runs through {hook.manager}"
        why_not = f"{'not installed' if hook.is_sure else 'not sure'}: {hook.problem}"
        state = plain(how, "green") if hook.runs else plain(why_not, "yellow")
        console.print(plain(f"{hook.stage} hook".ljust(16), "bold"), state)
    for guard in status.guards:
        problem = f"does not run: {guard.problem}"
        state = plain("runs", "green") if guard.runs else plain(problem, "yellow")
        console.print(plain(f"{guard.agent} guard".ljust(16), "bold"), state)
    counts = zip(status.findings, ("error", "warning", "info"), strict=True)
    found = [plural(count, level) for count, level in counts if count]
    console.print(
        plain(f"{', '.join(found)}: ", "bold").append(followable("run `pi-memlint` for details."))
        if found
        else plain("No findings.", "green")
    )
    if status.verdicts.in_doubt:
        console.print(followable("`pi-memlint review` walks through the entries in doubt."))


class _Store:
    def __init__(self, console: Console, store: StoreStatus, today: date, rows: int) -> None:
        self._console = console
        self._store = store
        self._today = today
        self._rows = rows
        self._is_ascii = not console.encoding.startswith("utf")

    def draw(self) -> None:
        store = self._store
        visibility = Counter(file.visibility for file in store.files)
        title = plain(store.path, "bold")
        for kind, count in sorted(visibility.items()):
            title.append(f"  {count:,} {kind}", f"not bold {_VISIBILITY[kind]}")
        self._console.rule(
            title, align="left", characters="-" if self._is_ascii else "─", style="dim"
        )
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)
        table.add_column()
        sections = {
            "Files": self._files(),
            "Entries": self._ages(),
            "Next due": self._upcoming(),
            "Budgets": self._budgets(),
        }
        for label, section in sections.items():
            if section is not None:
                table.add_row(label, section)
                table.add_row()
        self._console.print(table)

    def _files(self) -> Table:
        """The store's main files. Those that git can see come first."""
        files = sorted(
            self._store.files,
            key=lambda f: (
                f.visibility == "private",
                f.role not in ("handbook", "index"),
                -f.entries,
            ),
        )
        grid = _grid(3)
        for file in files[: self._rows + 1]:
            facts = [plural(file.entries, "entry", "entries")] if file.entries else [file.role]
            facts += [f"{file.unreviewed} not reviewed"] if file.unreviewed else []
            grid.add_row(
                self._name(file.path),
                plain(file.visibility, _VISIBILITY[file.visibility]),
                plain(", ".join(facts), "dim"),
            )
        if rest := files[self._rows + 1 :]:
            grid.add_row(plain(f"and {len(rest):,} more", "dim"))
        return grid

    def _ages(self) -> Text | None:
        counts = {age: count for age, count in self._store.entries._asdict().items() if count}
        if not counts:
            return None
        width = min(_AGE_BAR, self._console.width - 16)
        bar, legend = Text(), Text()
        for age, count in counts.items():
            block, letter, colour = _AGES[age]
            mark = letter if self._is_ascii else block
            bar.append(mark * max(1, round(width * count / sum(counts.values()))), colour)
            legend.append(mark, colour).append(f" {count:,} {age}  ")
        return Text("\n").join([bar, legend])

    def _upcoming(self) -> Table | None:
        grid = _grid(3)
        for item in self._store.upcoming[: self._rows - 1]:
            days = (item.last_day - self._today).days + 1
            verb = "expires" if item.becomes == "expired" else "goes stale"
            when = "tomorrow" if days == 1 else f"in {days:,} days"
            place = self._name(item.path, 20).append(f":{item.line}")
            place.stylize("dim")
            grid.add_row(
                plain(f"{verb} {when}", "yellow" if days <= 14 else ""),
                self._shortened(plain(item.title), 24),
                place,
            )
        return grid if grid.row_count else None

    def _budgets(self) -> Table | None:
        grid = _grid(3)
        full, empty = "#." if self._is_ascii else "█░"
        for budget in self._store.budgets[: self._rows]:
            share = budget.used / budget.limit
            filled = min(_BUDGET_BAR, max(1, round(share * _BUDGET_BAR)))
            colour = "red" if share > 1 else "yellow" if share > 0.8 else "green"
            bar = Text.assemble((full * filled, colour), (empty * (_BUDGET_BAR - filled), "dim"))
            amount = f"{budget.used:,} of {plural(budget.limit, budget.unit)}"
            amount = f"{amount}: over" if share > 1 else amount
            grid.add_row(self._name(budget.path, 20), bar, plain(amount))
        return grid if grid.row_count else None

    def _name(self, path: str, width: int = 30) -> Text:
        return self._shortened(plain(path.removeprefix(self._store.path + "/")), width)

    def _shortened(self, text: Text, width_at_80: int) -> Text:
        width = max(8, width_at_80 + (self._console.width - 80) // 2)
        text.truncate(width, overflow="crop" if self._is_ascii else "ellipsis")
        return text


def _grid(columns: int) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(columns):
        grid.add_column(overflow="fold")
    return grid
