"""Claims that something can be run: a script, a target or a tool."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, ClassVar, Self

from pi_memlint import paths
from pi_memlint.claims.claim import GONE, UNSURE, Claim, ClaimSpans, Refutation, Wording
from pi_memlint.claims.files import PathClaim
from pi_memlint.history.code import Code, CodeFile
from pi_memlint.history.history import History
from pi_memlint.memory.file import MemoryFile
from pi_memlint.model import Span
from pi_memlint.patterns import pattern

if TYPE_CHECKING:
    from pi_memlint.markdown.parser import Scan

_COMMAND = pattern(
    r"(?a)(?:\b(?:npm|pnpm|yarn|bun|composer|uv|poetry|pdm) run(?:-script)?(?: poe)?|\bdeno task"
    r"|\b(?:pnpm|yarn|poe)(?! run\b)|(?:^|`|&& |\$ )\s*(?:\w+=\S* )*(?P<runner>make|just)"
    r"(?: -j\d*+| -[ks]| \w++=\S*+)*) ++(?P<name>[A-Za-z][\w:./-]*\w)(?![\w=])"
)
_SCRIPT_IN_PROSE = pattern(r"(?a)p?npm run [\w:./=-]++")
_LISTED_AS = {None: "script", "make": "target", "just": "recipe"}
_ANY_TARGET = pattern(r"%|\.DEFAULT|\$\((?:addprefix|addsuffix|foreach|patsubst)")
_ANYTHING = pattern(r"%|\$[({].*[)}]")

_START = r"(?:^|`|&& |\$ )[ \t]*+"
_RUNNER = r"\b(?:python3?|(?:ba|z)?sh|node|tsx|ts-node|ruby|bun|pwsh|source|[Rr]un) ++`?"
# Elsewhere than in `scripts/`, a script is mostly an example, or the reader's own.
_SCRIPT_FILE = pattern(
    rf"(?am)(?:{_RUNNER}(?=scripts/)|(?:{_START}|{_RUNNER})\./(?=scripts/|[\w-]++\.sh\b))"
    r"([\w./-]+\.[a-z]{2,3}\d?)(?![\w/.-]*\w)"
)

_LOCK_FILES = {
    "bun": ("bun.lock", "bun.lockb"),
    "pdm": ("pdm.lock",),
    "pipenv": ("Pipfile.lock", "Pipfile"),
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "poetry": ("poetry.lock",),
    "uv": ("uv.lock",),
    "yarn": ("yarn.lock",),
}
"""The package managers. npm and pip are none of them, since they come with the language."""
_TOOLS = (
    "jest vitest mocha jasmine karma ava cypress playwright puppeteer storybook eslint tslint biome"
    " oxlint prettier stylelint webpack vite rollup parcel esbuild tsup tsdown babel gulp grunt"
    " lerna nodemon husky lefthook pytest tox nox black flake8 isort pylint ruff mypy pyright rspec"
    " rubocop phpunit phpstan psalm"
)
_TOOL = pattern(rf"(?ai)(?<![\w./@-])(?:{'|'.join([*_TOOLS.split(), *_LOCK_FILES])})(?![/-]|\.?\w)")
_ADJECTIVE = pattern(
    r"(?i)(?:black|prettier) (?!for\b|and\b|to\b|is\b|with\b|before\b|format)[a-z]"
)
# These name a tool long after it has gone, for the sake of other packages or from a template.
_NAMES_ANY_TOOL = pattern(r"(?:[.-]lock\.\w+|shrinkwrap\.json|ignore|\.gitattributes)\Z")


class _Command(Claim):
    """A manifest lists something that can be run."""

    rule = "dead-symbol"
    listed_as: ClassVar[str]
    """What `rules/manifests.toml` calls it."""

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        return (ClaimSpans(span) for kind, span in scan.derived(_commands) if kind == cls.listed_as)

    def evidence(self, code: Code) -> list[str]:
        return code.manifests

    def held_in(self, file: CodeFile) -> bool:
        return self.name in file.text and self.name in file.manifest.commands[self.listed_as]

    def still_holds_in(self, file: CodeFile) -> bool:
        return self.held_in(file) or (self.name in file.text and not file.manifest.is_readable)

    def describe(self, refutation: Refutation) -> Wording:
        named = f"the {self.listed_as} `{self.file.quote(self.spans.name, 120)}`"
        message = f"{named} was removed from {refutation.path}{refutation.when}"
        elsewhere = f"; {refutation.correction} has one" if refutation.correction else ""
        return Wording(message + elsewhere, self.spans.name)


class Script(_Command):
    """A package has a script, as in `npm run lint`."""

    listed_as = "script"


class Recipe(_Command):
    """Just has a recipe, as in `just test`."""

    listed_as = "recipe"


class MakeTarget(_Command):
    """Make has a target, as in `make test`."""

    listed_as = "target"

    def still_holds_in(self, file: CodeFile) -> bool:
        return any(glob != "*" and fnmatchcase(self.name, glob) for glob in self._globs(file))

    def correction(self, then: CodeFile, now: list[CodeFile]) -> str | None:
        """The justfile that has taken it over, if any."""
        for file in now:
            # A rule for any name speaks only for its own file: Sphinx writes one into `docs/`.
            targets = file.manifest.commands["target"] if file.path == then.path else []
            takes_any = any(map(_ANY_TARGET.fullmatch, targets))
            if takes_any or ("*" in self._globs(file) and self._is_in_a_variable(file)):
                return UNSURE
        return next((f.path for f in now if self.name in f.manifest.commands["recipe"]), GONE)

    def _globs(self, file: CodeFile) -> list[str]:
        return [_ANYTHING.sub("*", target) for target in file.manifest.commands["target"]]

    def _is_in_a_variable(self, file: CodeFile) -> bool:
        return re.search(rf"=(?:.*\s)?{re.escape(self.name)}(?!\S)", file.code) is not None


class Tool(Claim):
    """The project uses a tool or a package manager, as in "Test with Jest"."""

    rule = "dead-symbol"
    is_about_a_word = True

    def __init__(self, file: MemoryFile, spans: ClaimSpans) -> None:
        super().__init__(file, spans)
        self.name = self.name.lower()

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        for span in (match.span() for match in _TOOL.finditer(scan.text)):
            is_an_adjective = _ADJECTIVE.match(scan.text, span[0]) and not scan.outline.in_code(
                span[0]
            )
            if not (is_an_adjective or scan.tense.says_of(span, "avoided")):
                yield ClaimSpans(span)

    def evidence(self, code: Code) -> list[str]:
        locks = (path for name in self._lock_files for path in code.tree.named(name))
        others = (path for path in code.files_with(self.name) if not _NAMES_ANY_TOOL.search(path))
        return list(dict.fromkeys([*locks, *code.manifests, *others]))

    def held_in(self, file: CodeFile) -> bool:
        if paths.name_of(file.path) in self._lock_files:
            return True
        return self.name in file.text and file.manifest.has_tool(self.name)

    def still_holds_in(self, file: CodeFile) -> bool:
        if paths.name_of(file.path) in self._lock_files:
            return True
        # `@testing-library/jest-dom` outlives Jest.
        named = rf"(?a)(?<!/)\b{self.name}\b|/{self.name}\b(?!-)"
        return self.name in file.text and re.search(named, file.code) is not None

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        """Trace each claim, except those whose lock file git has only stopped tracking."""
        ended = {
            claim: found
            for claim, found in refuted.items()
            if found.path in history.view.tracked or not history.is_on_disk_only(found.path)
        }
        return super().trace(ended, history)

    def describe(self, refutation: Refutation) -> Wording:
        was_a_lock = paths.name_of(refutation.path) in self._lock_files
        cause = f"{refutation.path} was deleted" if was_a_lock else f"it left {refutation.path}"
        message = f"the project no longer uses `{self.name}`: {cause}{refutation.when}"
        return Wording(message, self.spans.name)

    @property
    def _lock_files(self) -> tuple[str, ...]:
        return _LOCK_FILES.get(self.name, ())


class UnwrittenScript(PathClaim):
    """A script that the reader is told to run has existed at all, as `python scripts/seed.py`."""

    is_likely_only = True
    needs_a_past = False

    @classmethod
    def find(cls, scan: "Scan") -> Iterator[ClaimSpans]:
        found = _SCRIPT_FILE.finditer(scan.text) if "/" in scan.text else ()
        return (ClaimSpans(script.span(1)) for script in found)

    def may_fail(self, now: Code) -> bool:
        return not now.tree.has_part(self.path)

    def refutation(self, then: Code, now: Code) -> Refutation | None:
        return Refutation(self.path, GONE)

    @classmethod
    def trace(cls, refuted: Mapping[Self, Refutation], history: History) -> dict[Self, Refutation]:
        never = history.never_committed({claim.path for claim in refuted})
        return {
            claim: refutation
            for claim, refutation in refuted.items()
            if claim.path in never
            and not any(history.is_on_disk_only(paths.join(f, claim.path)) for f in claim._folders)
        }

    def describe(self, refutation: Refutation) -> Wording:
        named = self.file.quote(self.spans.name, 120)
        return Wording(f"no commit has had the script `{named}`", self.spans.name)


def _commands(scan: "Scan") -> list[tuple[str, Span]]:
    text, outline, found = scan.text, scan.outline, []
    in_prose = (match.span() for match in _SCRIPT_IN_PROSE.finditer(text))
    for start, end in (*outline.code_spans, *outline.code_blocks, *in_prose):
        for line in text[start:end].split("\n"):
            for match in _COMMAND.finditer(line):
                name = start + match.start("name"), start + match.end("name")
                found.append((_LISTED_AS[match["runner"]], name))
            start += len(line) + 1
    return found
