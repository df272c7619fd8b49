"""What `rules/` holds: tables of data, and each rule's page with its severity and its reason."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from pi_memlint.errors import UserError
from pi_memlint.model import Severity
from pi_memlint.similar import did_you_mean

PACKAGE_DIR = os.path.dirname(os.path.abspath(__file__))
_IN_CHECKOUT = os.path.join(os.path.dirname(os.path.dirname(PACKAGE_DIR)), "rules")
_IN_WHEEL = os.path.join(PACKAGE_DIR, "data")
# An editable install runs from the checkout, where `rules/` stands beside `src/`.
RULES_DIR = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else _IN_CHECKOUT


class RulePage:
    """One rule's page: front matter with `severity` and `fix`, a title, a summary, sections."""

    def __init__(self, rule: str, text: str) -> None:
        _, front_matter, body = text.split("---\n", 2)
        facts = dict(line.split(": ", 1) for line in front_matter.splitlines())
        self.id = rule
        self.severity = cast("Severity", facts["severity"])
        self.fix = facts.get("fix", "")
        self.body = body.strip("\n")

    @property
    def summary(self) -> str:
        return self._paragraph_after(f"# {self.id}")

    @property
    def reason(self) -> str:
        return self._paragraph_after("## Why it matters")

    def _paragraph_after(self, heading: str) -> str:
        paragraphs = self.body.split("\n\n")
        return " ".join(paragraphs[paragraphs.index(heading) + 1].split())


@cache
def rule_ids() -> tuple[str, ...]:
    return tuple(sorted(name[:-3] for name in os.listdir(RULES_DIR) if name.endswith(".md")))


@cache
def page(rule: str) -> RulePage:
    require_known([rule])
    with open(os.path.join(RULES_DIR, f"{rule}.md"), "rb") as file:
        return RulePage(rule, file.read().decode().replace("\r\n", "\n"))


@cache
def table(name: str) -> dict[str, Any]:
    """The data in `rules/NAME.toml`."""
    import tomllib  # A run that finds all in the cache reads none.

    with open(os.path.join(RULES_DIR, f"{name}.toml"), "rb") as file:
        return tomllib.load(file)


def require_known(rules: Iterable[str]) -> None:
    for rule in rules:
        if rule not in rule_ids():
            hint = did_you_mean(rule, rule_ids()) or " `pi-memlint rules` lists them."
            raise UserError(f"there is no rule `{rule}`.{hint}")
