import tomllib
from pathlib import Path

import pytest

from evaluation.templates import expand
from pi_memlint.catalog import RULES_DIR
from pi_memlint.secrets.scanner import Scanner

FOLDER = Path(RULES_DIR, "secrets")


def read(paths):
    return [rule for path in paths for rule in tomllib.loads(path.read_text("utf-8"))["format"]]


TOKENS = read(sorted(FOLDER.glob("formats/*.toml")))
RULES = TOKENS + read([FOLDER / "syntax.toml"])


def test_there_are_many_token_formats():
    assert len({rule["kind"] for rule in TOKENS}) >= 150


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["kind"])
def test_samples(scanner, rule):
    assert rule["match"] and rule["no_match"]
    for template in rule["match"]:
        for before, after in [("", ""), ("Run `", "` once."), ("请用", "，谢谢")]:
            text, spans = expand(template)
            expected = [
                (len(before) + start, len(before) + end, rule["kind"], False, False, rule in TOKENS)
                for start, end in spans or [(0, len(text))]
            ]
            assert scanner.scan(before + text + after) == expected
    for template in rule["no_match"]:
        assert scanner.scan(expand(template)[0]) == []


@pytest.mark.parametrize(
    "template",
    [
        "⟦AKC«alnum:40»⟧",
        "⟦ABIA«base32:16»⟧",
        "AccountKey=⟦«base64:86»==⟧;",
        "https://ops:⟦«lower:24»⟧@ops.cloudant.com",
        "⟦N«alnum:23».«alnum:6».«alnum:38»⟧",
        "⟦ghs_«alnum:36»⟧",
        "⟦GR1348941«alnum:20»⟧",
        "⟦glagent-«alnum:50»⟧",
        "ibm_iam_key ⟦«alnum:44»⟧",
        "cos_secret_key ⟦«hex:48»⟧",
        "⟦«hex:32»-us9⟧",
        "⟦sk-«alnum:20»T3BlbkFJ«alnum:20»⟧",
        "⟦xoxp-«digits:11»-«digits:11»-«alnum:24»⟧",
        "https://api.softlayer.com/soap/v3/⟦«lowernum:64»⟧",
        "⟦sk_live_«alnum:99»⟧",
        "⟦«digits:9»:AA«alnum:33»⟧",
    ],
)
def test_patterns_of_detect_secrets_find_whole_values_alone(rulebook, template):
    harvested = [rule for rule in rulebook["formats"] if rule["source"] == "detect-secrets"]
    text, spans = expand(template)
    hits = Scanner(rulebook | {"formats": harvested}).scan(text)
    assert [hit[:2] for hit in hits] == spans
    assert hits[0][2] in {rule["kind"] for rule in harvested}


@pytest.mark.parametrize("template", ["93.184.216.34", "AC«hex:32»", "see APPLICATIONS2 now"])
def test_noisy_plugins_are_left_out(scanner, template):
    assert scanner.scan(expand(template)[0]) == []
