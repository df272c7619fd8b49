"""Every sample in `rules/wording.toml`."""

import unicodedata

import pytest

from pi_memlint import catalog
from pi_memlint.markdown.parser import Scan

LANGUAGES = catalog.table("wording")
SAMPLES = [
    (sample, verdict == "current")
    for language in LANGUAGES.values()
    for verdict in ("current", "not-current")
    for sample in language[verdict]
]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(("sample", "is_current"), SAMPLES)
def test_samples(sample, is_current, form):
    text = unicodedata.normalize(form, f"# Notes\n\n## Names\n\n{sample}\n")
    start = text.index("old_name")
    assert Scan(text, "notes.md", None).tense.is_current((start, start + 8)) == is_current


@pytest.mark.parametrize(
    ("name", "is_a_plan"),
    [
        ("checkout_plan.md", True),
        ("MigrationPlan.md", True),
        ("phase2-notes.md", True),
        ("login_investigation.md", True),
        ("search_implementation_details.md", True),
        ("重构方案.md", True),
        ("task_completion_checklist.md", False),
        ("task_completion.md", False),
        ("implementation_guidelines.md", False),
        ("billing_plans.md", False),
        ("planets.md", False),
    ],
)
def test_a_plan_is_known_by_its_name(name, is_a_plan):
    assert Scan("# Notes\n", name, None).document().is_a_plan == is_a_plan
