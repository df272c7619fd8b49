import base64
import hashlib
import json

import pytest

from samples import change_profile, paths_of, severities
from support import CONFIG, HANDBOOK, LOCAL, PROFILE, STORE, entry, token


def test_the_span_is_exactly_the_value(piagent):
    piagent.append(HANDBOOK, entry("发布", f"令牌是{token()}。"))
    (found,) = piagent.findings()
    assert (found["line"], found["column"]) == (piagent.line_of(HANDBOOK, "令牌"), 4)
    assert found["end_column"] == 4 + len(token())


def test_every_text_file_of_a_store_and_the_context_is_scanned(piagent):
    scanned = [
        ".pi/project-context.md",
        ".pi/tech-context/python.json",
        *(f"{STORE}/{name}" for name in ("a.ndjson", "a.yaml", "daily/a.md", "local/.env")),
    ]
    for path in (*scanned, ".pi/piagent-state/facts.md", "src/app.py"):
        piagent.write(path, f'"{token()}"\n')
    piagent.write(f"{STORE}/state.sqlite", b"SQLite format 3\0" + bytes(500))
    assert paths_of(piagent, "secret") == sorted(scanned)
    assert not piagent.findings(rule="unreadable-file")


def test_names_and_escaped_json_strings(piagent):
    piagent.write(f"{LOCAL}/{token(1)}.md", "")
    change_profile(piagent, displayName="HERE")
    piagent.write(PROFILE, piagent.read(PROFILE).replace("HERE", "\\u0067" + token(2)[1:]))
    assert paths_of(piagent, "secret") == [f"{LOCAL}/[REDACTED_SECRET].md", PROFILE]


def test_a_loopback_password_is_a_warning_and_a_placeholder_nothing(piagent):
    urls = [f"postgres://app:{word}@localhost/shop" for word in ("postgres", "${PASSWORD}")]
    piagent.append(HANDBOOK, entry("Database", "\n".join(urls)))
    assert severities(piagent, "secret") == ["warning"]


def test_pragmas(piagent):
    text = f"{token(1)} <!-- pragma: allowlist secret -->\n"
    text += f"<!-- pragma: allowlist nextline secret -->\n{token(2)}\n{token(3)}"
    piagent.append(HANDBOOK, entry("Samples", text))
    assert severities(piagent, "secret") == ["error"]
    piagent.write(CONFIG, "[secrets]\npragmas = false\n")
    assert severities(piagent, "secret") == ["error"] * 3


def test_a_detect_secrets_baseline_must_hash_the_whole_value(piagent):
    piagent.append(HANDBOOK, entry("Sample", token()))
    for value, expected in (("ghp", ["error"]), (token(), [])):
        listed = [{"hashed_secret": hashlib.sha1(value.encode()).hexdigest()}]
        piagent.write(".secrets.baseline", json.dumps({"results": {HANDBOOK: listed}}))
        assert severities(piagent, "secret") == expected


def test_configured_values_and_patterns(piagent):
    piagent.append(HANDBOOK, entry("Samples", f"{token()}\nticket SHOP-0000"))
    piagent.write(CONFIG, '[secrets]\nallow = ["^gh"]\npatterns = { shop = "SHOP-[0-9]{4}" }\n')
    assert [f["line"] for f in piagent.findings()] == [piagent.line_of(HANDBOOK, "ticket")]


def test_with_memory_off_only_secrets_and_git_are_checked(piagent):
    change_profile(piagent, memory={"mode": "off"})
    piagent.append(HANDBOOK, entry("Old", token(), recorded="2020-01-01"))
    piagent.write(f"{STORE}/bad name.md", "Undated.\n")
    piagent.write(".pi/.gitignore", "")
    assert set(piagent.rules()) == {"secret", "ignore-missing"}


STATED = "The staging password is " + "Xk29" + "fj!qa7"
REPEATED = f"Type {STATED.split()[-1]} and press enter."
OTHER = ".pi/memory/local/other.md"


def test_a_repeat_has_its_originals_severity_and_goes_with_it(piagent):
    piagent.append(HANDBOOK, entry("Staging", STATED) + entry("Cache", "PASSWORD=harbor-pass-7"))
    piagent.write(OTHER, entry("Smoke", REPEATED) + entry("Flush", "Give harbor-pass-7 to it."))
    repeats = [f for f in piagent.findings() if f["path"] == OTHER]
    assert [f["severity"] for f in repeats] == ["error", "warning"]
    assert f"{HANDBOOK}:{piagent.line_of(HANDBOOK, STATED)}" in repeats[0]["message"]
    piagent.run("fix", "--unsafe")
    assert piagent.read(OTHER).count("[REDACTED_SECRET]") == 2


@pytest.mark.parametrize("accepted_by", ["pragma", "baseline"])
def test_an_accepted_value_has_no_repeats(piagent, accepted_by):
    pragma = " <!-- pragma: allowlist secret -->" * (accepted_by == "pragma")
    piagent.append(HANDBOOK, entry("Staging", STATED + pragma))
    piagent.run("baseline")
    piagent.write(OTHER, entry("Smoke", REPEATED))
    assert piagent.findings() == []


def test_a_default_is_a_warning_and_its_word_is_no_repeat(piagent):
    piagent.append(HANDBOOK, entry("Database", "Use postgresql://app:postgres@db.corp.net/shop"))
    piagent.write(OTHER, entry("Engine", "We run postgres everywhere."))
    assert [(f["path"], f["severity"]) for f in piagent.findings()] == [(HANDBOOK, "warning")]


@pytest.mark.parametrize(
    "written",
    [
        token().replace("_", "\\_"),
        base64.b64encode(f"GITHUB={token()}\n".encode()).decode(),
        base64.encodebytes(f'{{"user": "ci", "kind": "bot", "t": "{token()}"}}'.encode()).decode(),
        STATED.replace(" ", "\xa0"),
    ],
    ids=["escaped", "base64", "wrapped base64", "no-break spaces"],
)
def test_a_secret_in_another_spelling(piagent, written):
    piagent.append(HANDBOOK, entry("Access", written))
    assert piagent.rules() == {"secret": "error"}
    piagent.run("fix", "--unsafe")
    assert piagent.read(HANDBOOK).rstrip().endswith("[REDACTED_SECRET]")


def test_a_nextline_pragma_skips_blank_lines(piagent):
    piagent.append(
        HANDBOOK, entry("Old", f"<!-- pragma: allowlist nextline secret -->\n\n{token()}")
    )
    assert piagent.findings() == []


@pytest.mark.parametrize(
    ("text", "is_repeat"),
    [
        ("req_907142", False),
        ("14:30:45.907142", False),
        ("INV-907142", False),
        ("907142.5", False),
        ("Type 907142.", True),
        ("root:907142", True),
    ],
)
def test_a_part_of_an_id_or_a_time_is_no_repeat(piagent, text, is_repeat):
    piagent.append(HANDBOOK, entry("Router", "Its password is 907142") + entry("Other", text))
    assert len(piagent.findings(rule="secret")) == 1 + is_repeat
    piagent.run("fix", "--unsafe")
    assert (text in piagent.read(HANDBOOK)) != is_repeat


def test_a_very_long_secret_is_known_whole_where_it_is_repeated(piagent):
    value = "".join(token(seed)[4:] for seed in range(9))
    piagent.append(HANDBOOK, entry("Key", f"api_key = {value}") + entry("Again", f"Try {value}."))
    assert len(piagent.findings(rule="secret")) == 2
    assert value[-20:] not in piagent.run("review", "--all", "--format", "prompt").output


def test_a_conflict_hides_the_same_findings_from_a_commit(piagent):
    sides = f"<<<<<<< ours\n{entry('Same')}=======\n{entry('Same')}>>>>>>> theirs\n"
    piagent.append(HANDBOOK, sides)
    assert [finding["rule"] for finding in piagent.findings("--staged")] == ["merge-conflict"]
