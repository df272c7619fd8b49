"""Constants whose names or values only look like something else."""

import pytest

from support import HANDBOOK, entry


@pytest.mark.parametrize(
    ("name", "old", "new", "is_reported"),
    [
        ("API_VERSION", '"3.1"', '"3.10"', True),
        ("TAX_RATE", "3.1", "3.10", False),
        ("MAX_PASSES", "3", "5", True),
        ("CREDIT_LIMIT", "3", "5", True),
        ("DOOR_PASS", "3", "5", False),
    ],
)
def test_a_changed_constant(repo, name, old, new, is_reported):
    repo.write(HANDBOOK, entry("Limit", f"It goes by `{name} = {old}`."))
    for day, value in (("2026-06-01", old), ("2026-06-02", new)):
        repo.write("shop.py", f"{name} = {value}\n")
        repo.commit(day)
    assert bool(repo.findings(rule="changed-value")) == is_reported
