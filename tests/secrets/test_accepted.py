import json

import pytest
from detect_secrets.core.potential_secret import PotentialSecret

from pi_memlint.errors import UserError
from pi_memlint.secrets.accepted import baseline_hash, has_pragma, read_baseline


@pytest.mark.parametrize(
    ("line", "previous", "expected"),
    [
        ("值 <!-- pragma: allowlist secret -->", "", True),
        ("x = 1  # pragma: allowlist secret", "", True),
        ("x", "<!-- pragma: allowlist nextline secret -->", True),
        ("x", "y <!-- pragma: allowlist nextline secret -->", False),
        ("x", "<!-- pragma: allowlist secret -->", False),
        ("x pragma: allowlist secret", "", False),
        pytest.param("pragma" + " " * 200_000, "pragma" + "# " * 100_000, False, id="long"),
    ],
)
def test_pragma(line, previous, expected):
    assert has_pragma(line, previous) is expected


def test_baseline_is_that_of_detect_secrets():
    entry = PotentialSecret("Any", "a.md", "mật").json()
    text = json.dumps({"results": {"notes\\a.md": [entry]}})
    assert read_baseline(text) == {("notes/a.md", baseline_hash("mật"))}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "{}",
        '{"results": {"a": 1}}',
        '{"results": {"a": [{}]}}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_damaged_baseline(text):
    with pytest.raises(UserError, match=r"\.secrets\.baseline"):
        read_baseline(text)
