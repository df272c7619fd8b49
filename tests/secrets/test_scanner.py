import json
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.score import SETS, read_notes
from evaluation.templates import expand
from pi_memlint.secrets.encodings import unescape
from pi_memlint.secrets.scanner import Scanner

TOKEN = expand("ghp_«alnum:36»")[0]
NOTES = [text for _, text, _ in read_notes(SETS / "development")]
JOINTS = st.text(" \n`'\"|:=*/\\密ậ\u0301", max_size=4)
BEGIN, END = (f"«dashes»{edge} EC PRIVATE KEY«dashes»" for edge in ("BEGIN", "END"))


def values(hits, text):
    return [text[start:end] for start, end, *_ in hits]


def redact(hits, text):
    for start, end, *_ in reversed(hits):
        text = text[:start] + "[REDACTED_SECRET]" + text[end:]
    return text


@pytest.mark.parametrize(
    "template",
    [
        "The password is ⟦«human»⟧.",
        "(the password is ⟦«human»⟧), as before",
        "The password is “⟦«human»⟧”.",
        "Password: **⟦«human»⟧**",
        "密码是⟦«human»⟧，端口是 3306。",
        "İİİ password: ⟦«human»⟧",
        "Was it ⟦ghp_«alnum:36»⟧?",
        "Maps: _⟦AIza«alnum:35»⟧_",
        "a=1&token=⟦«alnum:30»⟧&page=2",
        "Uid=sa;Pwd=⟦«human»⟧;Initial Catalog=shop",
        "postgres://token:⟦«alnum:20»⟧@db.corp.net/shop",
        "host,password,port⏎db1,⟦«human»⟧,5432⏎db2,⟦«human»⟧,5433⏎⏎db3,«human»,5434",
        'user;password\r⏎ops;"⟦«human»⟧"\r⏎',
        "| Host | Login |⏎|---|---|⏎| crm | sales / ⟦«human»⟧ |",
        "| Note | Password |⏎|---|---|⏎|| ⟦«human»⟧ |",
        "Post to ⟦https://discord.com/api/webhooks/«digits:18»/«alnum:68»⟧.",
        "The password is ⟦mango⟧, and the old password is wrong.",
        "Changed the password from ⟦«simple»⟧ to ⟦«simple»⟧.",
        f"> ⟦{BEGIN}⏎> «base64:64»⏎> «base64:8»⏎> {END}⟧⏎Next.",
        f"⟦{BEGIN}⏎Proc-Type: 4,ENCRYPTED⏎⏎«base64:64»⏎{END}⟧",
        f"⟦{BEGIN} «base64:64» «base64:30» {END}⟧",
        f"⟦{BEGIN}⏎«base64:64»⏎«base64:7»=⟧⏎⏎Then it was cut off.",
        f"⟦{BEGIN}⏎«base64:64»⟧⏎Then it was cut off.",
        f"A file opens with {BEGIN} and closes with {END}.",
    ],
)
def test_span_is_exactly_the_value(scanner, template):
    text, spans = expand(template)
    assert [hit[:2] for hit in scanner.scan(text)] == spans


@pytest.mark.parametrize(
    ("url", "doubtful"),
    [
        ("postgres://postgres:postgres@localhost/dev", [True]),
        ("redis://:«alnum:12»@[::1]:6379", [True]),
        ("mysql://admin:«human»@127.0.0.1/dev", [True]),
        ("mysql://admin:«human»@localhost.corp.net/dev", [False]),
        (f"http://ci:{TOKEN}@localhost/", [False]),
        ("postgres://app:password@localhost/dev", []),
        ("postgres://app:<pw>@localhost/dev", []),
    ],
)
def test_only_a_loopback_password_is_doubtful(scanner, url, doubtful):
    assert [hit[3] for hit in scanner.scan(expand(url)[0])] == doubtful


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("cue", ["Mật khẩu mới là", "Mat khau moi la", "Khoá bí mật là"])
def test_vietnamese_in_any_form(scanner, form, cue):
    value = expand("«human»")[0]
    text = unicodedata.normalize(form, f"Đã đổi. {cue} {value} nhé.")
    assert values(scanner.scan(text), text) == [value]


def test_json_spans_are_in_the_raw_text(scanner):
    value = expand("«human»")[0]
    raw = json.dumps({"a": f'😀\n密码是"{value}"', "b": TOKEN}).replace("ghp", "\\u0067hp")
    found = values(scanner.scan(raw, json_escapes=True), raw)
    assert found[1].startswith("\\u0067")
    assert [unescape(part) for part in found] == [value, TOKEN]


def test_unescape_keeps_what_is_malformed():
    assert unescape(r"\ud83d\ude00 \ud83d \\n \q \u12") == "😀 \ufffd \\n \\q \\u12"


def test_custom_pattern(rulebook):
    scanner = Scanner(rulebook, {"own name": r"工号\d{4}", "empty": "z*", "wide": "[A-Z_]{12,}"})
    text = "用 工号1234 吧 [REDACTED_SECRET]"
    hits = scanner.scan(text)
    assert values(hits, text) == ["工号1234"]
    assert "own name" not in hits[0][2]


@pytest.mark.parametrize(
    "template",
    [
        "notes/old ⟦ghp_«alnum:36»⟧.md",
        "notes/release--⟦glpat-«alnum:20»⟧,ci.md",
        "notes/⟦sk-proj-«alnum:30»--«alnum:30»⟧.md",
        "⟦hvs.«alnum:90»⟧/a.md",
        "geo--⟦geox_«alnum:40»⟧.md",
        "api-key--⟦«alnum:32»⟧.md",
        "password--⟦«Word»@«digits:4»⟧.md",
        "password--rotation,Argon2id.md",
        "api-token--OAuth2,RS256.md",
        "secrets/2026-01-02.md",
        "token--«uuid».md",
        "sessions/2026-01-02T10-11-12_«uuid».jsonl",
        "auth/rollout-«hex:32».md",
        "secrets/«alnum:21».md",
    ],
)
def test_file_names(scanner, template):
    path, spans = expand(template)
    assert [hit[:2] for hit in scanner.scan_name(path)] == spans


@pytest.mark.parametrize(
    "unit", ["pw ", "token=", "sk-", "密码是", "://a:", "|pw|\n|-|\n", "a,pw\n", "pw,", "\n "]
)
def test_token_is_found_after_a_long_repetition(scanner, unit):
    text = f"{unit * 10_000}\n\n{TOKEN}"
    assert values(scanner.scan(text), text)[-1] == TOKEN


def test_redacted_notes_are_clean(scanner):
    assert [text for text in NOTES if scanner.scan(redact(scanner.scan(text), text))] == []


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(NOTES) | JOINTS, max_size=6))
def test_hits_are_ordered_and_redaction_is_final(scanner, parts):
    text = "".join(parts)
    hits = scanner.scan(text)
    assert all(0 <= start < end <= len(text) for start, end, *_ in hits)
    assert all(first[1] <= second[0] for first, second in pairwise(hits))
    assert scanner.scan(redact(hits, text)) == []


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("client_secret=", "orchard-client-907", ""),
        ("session_token=", "alpha-session-907", ""),
        ("access_token: ", "orchard-access-token", ""),
        ('{"api_key":"', "orchard-key-907142", '"}'),
        ("Authorization: Bearer ", "orchardBearerToken_1234567890", ""),
        ('password="', 'Pear \\"Tree\\" Fence 90', '"'),
        ("The password is ", "lotus-password-907", ""),
        ("<password>", "lotus-password-907", "</password>"),
        ('{\\"password\\": \\"', 'Pear\\\\\\"Fox90', '\\"}'),
        ("- Grafana: root / ", "grafana-password", ""),
    ],
)
def test_a_value_may_repeat_its_name_count_up_or_hold_quotes(scanner, before, value, after):
    found = [secret.span for secret in scanner.scan(before + value + after)]
    assert found == [(len(before), len(before + value))]


@pytest.mark.parametrize(
    "text",
    [
        "token=test_token_1234567890",
        "secret: kubernetes-tls-secret",
        "It replaced `store_" + "Qx7Lm2Vb9Kd4Rt8Z" + "` in July. A token for it fails.",
        "Routes: admin / reset-password",
        'clientSecret: "test-client-secret"',
        "const authHeader = ctx.req?.headers?.authorization",
    ],
)
def test_names_and_placeholders_that_look_like_those(scanner, text):
    assert scanner.scan(text) == []
