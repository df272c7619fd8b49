"""Ranges of versions. Each ecosystem's notation is turned into `packaging`'s, which compares."""

import re
from collections.abc import Callable
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

Numbers = tuple[int, ...]

_NUMBERS = re.compile(r"(?:[a-z]++-?)?(\d++(?:\.\d++)*+)")
_FROM_BELOW = (">=", ">", "==", "~=")


class Range(NamedTuple):
    """The versions that a manifest allows: those that meet any one of the options."""

    options: list[SpecifierSet]
    is_a_tag: bool
    """Whether it is an image's tag, which says what one container runs and requires nothing."""

    def admits(self, version: Numbers) -> bool:
        """Whether it allows any version that starts with these numbers."""
        series = SpecifierSet(f"=={spelled(version)}.*")
        return not all((option & series).is_unsatisfiable() for option in self.options)

    @property
    def lowest(self) -> Numbers:
        """Empty if it has no lower bound."""
        return min(map(_lowest, self.options))


def read(written: str, notation: str) -> Range | None:
    """None where it gives no version, as `workspace:*` and the address of a repository do not."""
    try:
        options = [SpecifierSet(option) for option in _NOTATIONS[notation](written.strip())]
    except ValueError:
        return None
    return Range(options, notation == "image") if options else None


def spelled(version: Numbers) -> str:
    return ".".join(map(str, version))


def _lowest(option: SpecifierSet) -> Numbers:
    bounds = (bound.version.removesuffix(".*") for bound in option if bound.operator in _FROM_BELOW)
    return max((Version(bound).release for bound in bounds), default=())


def _npm(written: str) -> list[str]:
    import nodesemver  # Slow to load, and only some projects need it.

    if ":" in written or "/" in written:
        return []
    parsed = nodesemver.make_range("*" if written == "latest" else written, loose=True)
    options = ([b for b in option if b.semver is not nodesemver.ANY] for option in parsed.set)
    return [
        ",".join(f"{b.operator or '=='}{b.semver.version.partition('-')[0]}" for b in bounds)
        for bounds in options
    ]


def _cargo(written: str) -> list[str]:
    """As npm's, but a bare version has a caret."""
    is_bare = written[:1].isdigit() and "*" not in written
    return _npm(f"^{written}" if is_bare else written.replace(",", " "))


def _composer(written: str) -> list[str]:
    """As npm's, but `~1.2` reaches up to 2, and one bar parts options."""
    written = re.sub(r"~(?=\d+\.\d+(?![.\d]))", "^", re.sub(r"@\w+", "", written))
    return _npm(re.sub(r"\|+", "||", written).replace(",", " "))


def _poetry(written: str) -> list[str]:
    """Python's own notation, or else npm's."""
    is_pythons = written.startswith(("~=", "==", "!=", "<", ">")) and "|" not in written
    return [written] if is_pythons else _npm(written.replace(",", " "))


def _conda(written: str) -> list[str]:
    return _series(written.lstrip("=")) if re.match(r"=?\d", written) else [written]


def _ruby(written: str) -> list[str]:
    """Ruby's and Elixir's `~>` is Python's `~=`, which needs two numbers."""
    written = re.sub(r"~> *(\d+)(?![.\d])", r"~>\1.0", re.sub("[\"']", "", written))
    written = re.sub(r"^(?=\d)", "==", written.replace("~>", "~=").replace(" and ", ","))
    return written.split(" or ")


def _series(written: str) -> list[str]:
    """`3.12` stands for any 3.12.x."""
    numbers = _NUMBERS.match(written)
    return [f"=={numbers[1]}.*"] if numbers else []


def _minimum(written: str) -> list[str]:
    numbers = _NUMBERS.match(written)
    return [f">={numbers[1]}"] if numbers else []


def _image(tag: str) -> list[str]:
    """A tag such as `latest` or `alpine3.20` may be any version."""
    return _series(tag) if tag.removeprefix("v")[:1].isdigit() else [""]


_NOTATIONS: dict[str, Callable[[str], list[str]]] = {
    "python": lambda written: [written],
    "npm": _npm,
    "cargo": _cargo,
    "composer": _composer,
    "poetry": _poetry,
    "conda": _conda,
    "ruby": _ruby,
    "series": _series,
    "minimum": _minimum,
    "image": _image,
}
