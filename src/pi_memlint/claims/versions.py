"""Claims that the project uses a version of a dependency or a runtime."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from pi_memlint import catalog, paths
from pi_memlint.claims.claim import UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.history import declarations
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.history.history import History
from pi_memlint.markdown.wording import SUBJECT, says
from pi_memlint.memory.file import MemoryFile
from pi_memlint.patterns import pattern

if TYPE_CHECKING:
    from pi_memlint.history.ranges import Numbers, Range
    from pi_memlint.markdown.parser import Scan

_VERSION = pattern(
    r"(?a)[0-9](?<=[ a-z@^~(*`=:\"'].)\d?+(?:\.\d{1,4}+){0,2}+(?:\.x){0,2}+"
    r"(?![\w%+/:]|\.\w|,\d|-(?!alpine|slim|[a-z]+(?:worm|eye)|trixie)\w)"
)
_PRODUCT = pattern(
    r"(?a)(?<![\w./@-])(?P<name>(?:[A-Z][\w.-]*+ )?[A-Za-z.@][\w./-]*+)(?:\[[\w,-]++\])?[`*]*+"
    r"(?:(?P<pin>@[\^~]?| ?== ?|:|\": \"[\^~]?| = (?:\{ version = )?\"[\^~]?)"
    r"|(?P<gap>(?::| *+\|)?[`*]*+ [`*(]*+(?:v|version |[\^~])?)|)\Z"
)
_NEAR = 200
_COUNTED = pattern(r" (?:[a-z]+[^\Ws]s|[a-z]+ed)\b")
"""What follows a number that counts, as in "the next 5 steps"."""


class Version(Claim):
    """The manifests allow a version, as in "React 18" or `fastapi==0.111.0`."""

    rule = "changed-value"

    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        super().__init__(file, spans)
        self.stated = tuple(int(number) for number in self.value.split(".") if number != "x")
        self._folder = paths.parent(file.place) if file.role == "instructions" else ""
        self._folder = "" if self._folder.startswith(".") else self._folder.partition("/.")[0]

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (spans for spans, _ in _versions(scan))

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, self._folder

    @property
    def words_in_code(self) -> tuple[str, ...]:
        return declarations.product(self.name.rpartition(" ")[2]), self.value.partition(".")[0]

    def evidence(self, code: Code) -> list[str]:
        """A nested instruction file speaks of the manifests in its own folder, and above it."""
        return [
            path
            for path in code.manifests
            if paths.is_within(path, self._folder)
            or paths.is_within(self._folder, paths.parent(path))
        ]

    def may_fail(self, now: Code) -> bool:
        return bool(self.evidence(now))

    def held_in(self, file: CodeFile) -> bool:
        return any(allowed.lowest and allowed.admits(self.stated) for allowed in self._ranges(file))

    def still_holds_in(self, file: CodeFile) -> bool:
        return any(allowed.admits(self.stated) for allowed in self._ranges(file))

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """The lowest version that the same file allows today, or else any."""
        if not all(file.manifest.is_readable for file in now if file.path == then.path):
            return UNSURE
        for files in ([file for file in now if file.path == then.path], now):
            if lowest := [allowed.lowest for file in files for allowed in self._ranges(file)]:
                return self._as_stated(min(lowest)) if all(lowest) else UNSURE
        return UNSURE

    def describe(self, refutation: Refutation) -> Wording:
        (name, value), new = self.spans, refutation.correction
        message = (
            f"`{self.file.quote(name)}` is {new} now, not {self.value}: {self._cause(refutation)}"
        )
        advice = "Write the new version, and check that the rest still holds."
        is_pinned = self.file.raw((name[1], value[0])).strip("`* ") in ("@", "==", ":")
        is_slight = new.split(".")[:2] == self.value.split(".")[:2] and not is_pinned
        return Wording(message, (name[0], value[1]), advice, (value, new), is_slight)

    def _cause(self, refutation: Refutation) -> str:
        return f"it was changed in {refutation.path}{refutation.when}"

    def _as_stated(self, version: "Numbers") -> str:
        """A version with as many numbers as the note gives."""
        numbers = (*version, 0, 0)[: len(self.stated)]
        return ".".join(map(str, numbers)) + ".x" * self.value.count("x")

    def _ranges(self, file: CodeFile) -> list["Range"]:
        if declarations.is_a_test(file.path):
            return []
        return next(filter(None, map(file.manifest.ranges_of, _products(self.name))), [])


class OldMajorVersion(Version):
    """A major version is not below all that the manifests allow, whatever they once did."""

    needs_a_past = False

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (spans for spans, is_certain in _versions(scan) if is_certain)

    def readings(self) -> list[Self]:
        """None where the line also gives a later version of it, and so compares the two."""
        word, line = self.name.rpartition(" ")[2], self.file.lines.around(self.start)
        near = max(line[0], self.start - _NEAR), min(line[1], self.start + _NEAR)
        majors = re.findall(rf"{re.escape(word)}[ @v]*+(\d\d?)\b", self.file.raw(near))
        return [] if any(int(major) > self.stated[0] for major in majors) else [self]

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        files = map(now.read, self.evidence(now))
        found = [(allowed, file.path) for file in files for allowed in self._ranges(file)]
        two_part = catalog.table("manifests")["products"]["two-part"]
        major = 2 if _products(self.name)[-1] in two_part else 1
        is_below = all(self.stated[:major] < allowed.lowest[:major] for allowed, _ in found)
        required = [(allowed.lowest, path) for allowed, path in found if not allowed.is_a_tag]
        if not (is_below and required):
            return None
        lowest, path = min(required)
        # "Node 2" beside Node 22 is something in a graph.
        is_near = 3 * self.stated[0] >= lowest[0] or len(self.stated) > 1
        return Refutation(path, self._as_stated(lowest)) if is_near else None

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        return dict(refuted)

    def _cause(self, refutation: Refutation) -> str:
        return f"{refutation.path} allows none that is older"


def _products(name: str) -> list[str]:
    """What a name may mean: "Tailwind CSS" is one name, and in "Uses React" only one word is."""
    return [declarations.product(words) for words in (name, name.rpartition(" ")[2])]


@lru_cache(maxsize=1)  # Both kinds ask.
def _versions(scan: "Scan") -> list[tuple[ClaimSpans, bool]]:
    """Each name with a number, and whether that is surely its version: "uuid v4" is not."""
    text, found = scan.text, []
    for number in _VERSION.finditer(text):
        product = _PRODUCT.search(text, max(0, number.start() - 60), number.start())
        if not product:
            continue
        known = catalog.table("manifests")["products"]["well-known"]
        is_known = any(name in known for name in _products(product["name"]))
        gap, dots = product["gap"] or "", number[0].count(".")
        is_marked = bool(product["pin"] or (gap and dots)) or not {*"v^`"}.isdisjoint(gap)
        if is_marked or is_known:
            before, after = scan.tense.sentence((product.start(), number.end()))
            is_bare = not is_marked and (
                product["name"].islower() or "|" in gap or _COUNTED.match(after)
            )
            is_certain = is_marked and (dots == 2 or product["pin"] not in (None, ":"))
            is_an_image = product["pin"] == ":"
            if not says(f"{before[-60:]}{SUBJECT} {after[:40]}", "about-a-version"):
                spans = ClaimSpans(product.span("name"), number.span())
                found.append(
                    (spans, not is_an_image and (is_certain or (is_known and not is_bare)))
                )
    return found
