"""Claims that the project uses a version of a dependency or a runtime."""

import re
from collections.abc import Iterator, Mapping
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
    r"(?a)(?<![\w./@-])(?P<name>(?:[A-Z][\w.-]*+ )?(?P<word>(?!v\Z|version \Z)[A-Za-z.@][\w./-]*+))"
    r"(?:\[[\w,-]++\])?[`*]*+"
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
        self._link = file.raw((spans.name[1], spans.value[0])).strip("`* ")
        """What stands between the name and the number."""
        own = paths.parent(file.place) if file.role == "instructions" else ""
        self._folder = f"/{own}".partition("/.")[0][1:]
        """The folder that it speaks of: `web` for `web/AGENTS.md` and `web/.cursor/rules/`."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (spans for spans, _ in scan.derived(_versions))

    @property
    def statement(self) -> tuple[str, ...]:
        return *super().statement, self._folder, self._link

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
        if not file.manifest.is_readable:
            return _products(self.name)[-1] in file.text.lower()
        return any(allowed.admits(self.stated) for allowed in self._ranges(file))

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """The lowest version that the same file allows today, or else any."""
        for files in ([file for file in now if file.path == then.path], now):
            if lowest := [allowed.lowest for file in files for allowed in self._ranges(file)]:
                return self._as_stated(min(lowest)) if all(lowest) else UNSURE
        return UNSURE

    def describe(self, refutation: Refutation) -> Wording:
        (name, value), new = self.spans, refutation.correction
        is_one_name = _products(self.name)[0] in _facts("well-known")
        product = self.file.quote(name).rpartition(" ")[2] if not is_one_name else self.name
        message = f"`{product}` is {new} now, not {self.value}: {self._cause(refutation)}"
        advice = "Write the new version, and check that the rest still holds."
        is_pinned = self._link in ("@", "==", ":")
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
        names = _products(self.name)
        found = next(filter(None, map(file.manifest.ranges_of, names)), [])
        # "Redis 7" is the server, and `redis==5.0` its client.
        is_a_server = names[-1] in _facts("servers") and not {*"@="} & {*self._link}
        return [allowed for allowed in found if allowed.is_a_tag or not is_a_server]


class OldMajorVersion(Version):
    """A major version is not below all that the manifests allow, whatever they once did."""

    needs_a_past = False

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (spans for spans, is_certain in scan.derived(_versions) if is_certain)

    def readings(self) -> list[Self]:
        """None where the line also gives a later version of it, and so compares the two."""
        word, line = self.name.rpartition(" ")[2], self.file.lines.around(self.start)
        near = max(line[0], self.start - _NEAR), min(line[1], self.start + _NEAR)
        majors = re.findall(rf"{re.escape(word)}[ @v]*+(\d\d?)\b", self.file.raw(near))
        return [] if any(int(major) > self.stated[0] for major in majors) else [self]

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        files = map(now.read, self.evidence(now))
        found = [(allowed, file.path) for file in files for allowed in self._ranges(file)]
        major = 2 if _products(self.name)[-1] in _facts("two-part") else 1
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


def _facts(name: str) -> list[str]:
    products: list[str] = catalog.table("manifests")["products"][name]
    return products


def _products(name: str) -> list[str]:
    """What a name may mean: "Tailwind CSS" is one name, and in "Uses React" only one word is."""
    return [declarations.product(words) for words in (name, name.rpartition(" ")[2])]


def _versions(scan: "Scan") -> list[tuple[ClaimSpans, bool]]:
    """Each name with a number, and whether that is surely its version: "uuid v4" is not."""
    text, found = scan.text, []
    for number in _VERSION.finditer(text):
        product = _PRODUCT.search(text, max(0, number.start() - 60), number.start())
        if not product:
            continue
        is_known = any(name in _facts("well-known") for name in _products(product["name"]))
        gap, dots = product["gap"] or "", number[0].count(".")
        is_marked = bool(product["pin"] or (gap and dots)) or not {*"v^`"}.isdisjoint(gap)
        if is_marked or is_known:
            before, after = scan.tense.sentence((product.start("word"), number.end()))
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
