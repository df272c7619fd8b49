"""Then against now: symbols, values and lines, in private and in tracked memory."""

import json
import re

import pytest

from support import CONFIG, HANDBOOK, Project, entry, token

PADDING = "".join(f"step_{number} = {number}\n" for number in range(10))
PAY = f"RETRY_LIMIT = 3\n\n\ndef charge_card(order):\n    gateway.open_session(order)\n{PADDING}"
MANIFEST = '{"scripts": {"lint:css": "x"}, "dependencies": {"vue": "^2.7.0"}}\n'
TRUTH = "dead-symbol,changed-value,moved-line,dead-reference"
USES = "Pay through `charge_card()`."


@pytest.fixture
def shop(repo):
    repo.write(".gitignore", ".pi/\n")
    repo.write("src/pay.py", PAY)
    repo.write("package.json", MANIFEST)
    repo.write("justfile", "seed:\n    python seed.py\n")
    repo.commit("2026-05-01")
    return repo


def note(project, body, recorded="2026-05-02", *, tracked=False):
    project.write(HANDBOOK, entry("Note", body, recorded))
    if tracked:
        project.git("add", "--force", HANDBOOK)
        project.commit("2026-05-02")


def edit(project, path, old, new, day="2026-06-01"):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))
    return project.commit(day) if day else project.git("add", "--all")


def said(project, *arguments):
    """The messages, which are the same with the cache as without."""
    warm, cold = (
        [f["message"] for f in project.findings("--select", TRUTH, *arguments, *option)]
        for option in ((), ("--no-cache",))
    )
    assert warm == cold
    return warm


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize(
    ("body", "path", "old", "new", "expected", "fixed"),
    [
        (USES, "src/pay.py", "charge_card", "collect", "`charge_card` was removed", None),
        ("Run `npm run lint:css`.", "package.json", "lint:css", "css", "the script", None),
        ("```sh\njust seed\n```", "justfile", "seed:", "fill:", "the recipe `seed`", None),
        ("重试次数 RETRY_LIMIT 为 3。", "src/pay.py", "T = 3", "T = 5", "is 5 now", "为 5。"),
        ("| RETRY_LIMIT | 3 |", "src/pay.py", "T = 3", "T = 5", "is 5 now", "| 5 |"),
        ("Dùng Vue 2 cho giao diện.", "package.json", "2.7", "3.4", "is 3 now", "Vue 3 cho"),
        ("前端是Vue2。", "package.json", "2.7", "3.4", "is 3 now", "Vue3。"),
        ("We are on Vue 2, not React.", "package.json", "2.7", "3.4", "is 3 now", "Vue 3, not"),
        ("Run npm run lint:css.", "package.json", "lint:css", "css", "the script", None),
        ("Use `charge_card` instead of curl.", "src/pay.py", "charge_", "", "was removed", None),
        ("`charge_card` is used to pay.", "src/pay.py", "charge_", "", "was removed", None),
        ("`charge_card` (pay.py:4-5)", "src/pay.py", "RETRY", PADDING + "R", "14-15", "py:14-15"),
    ],
)
def test_each_kind_of_claim(shop, tracked, body, path, old, new, expected, fixed):
    note(shop, body, tracked=tracked)
    assert said(shop) == []
    commit = edit(shop, path, old, new)
    (message,) = said(shop)
    assert expected in message and (commit[:7] in message or "line" in message)
    shop.run("fix", "--unsafe", "--select", TRUTH)
    assert (fixed in shop.read(HANDBOOK) and said(shop) == []) if fixed else said(shop)


@pytest.mark.parametrize(
    "body",
    [
        "The gateway's `open_session` is slow.",
        "`charge_card` was the entry point.",
        "~~Pay through `charge_card`.~~",
        "已删除 `charge_card`。",
        "Removed in the rewrite:\n\n- `charge_card`",
        "#### Legacy\n\nPay through `charge_card`.",
        "Start with a verb (e.g. `charge_card`).",
        "Delete `charge_card` once nobody calls it.",
        "Use `collect`, not `charge_card`.",
        "Use `collect` instead of `charge_card`.",
        "We used to call `charge_card`.",
        "The editor is vue2-editor.",
        "A `charge_card` for each bank would be simpler.",
        "Examples seen:\n" + "- a long list of cases that were seen\n" * 60 + "- `charge_card`",
    ],
)
def test_what_claims_nothing(shop, body):
    note(shop, body)
    shop.write("package.json", MANIFEST.replace("2.7", "3.4"))
    edit(shop, "src/pay.py", PAY, "pass\n")
    assert said(shop) == []


def test_a_name_that_any_code_still_has_is_alive(shop):
    note(shop, USES)
    shop.write("web/pay.ts", "post('charge_card')\n".encode("utf-16"))
    shop.write("docs/pay.md", "charge_card\n")
    edit(shop, "src/pay.py", "charge_card", "collect")
    assert said(shop) == []
    shop.git("rm", "web/pay.ts")
    assert "by the staged changes" in said(shop)[0]


@pytest.mark.parametrize("tracked", [False, True])
def test_the_commit_is_told_once_and_not_blocked(shop, tracked):
    note(shop, USES, tracked=tracked)
    shop.run("check", "--staged")
    edit(shop, "src/pay.py", "charge_card", "collect", None)
    result = shop.run("check", "--staged")
    assert result.status == 0 and "charge_card" in result.stdout
    shop.commit()
    edit(shop, "src/pay.py", "step_1", "stage_1", None)
    assert "charge_card" not in shop.run("check", "--staged").output


def test_a_cited_name_that_leaves_its_file_is_one_finding(shop):
    note(shop, "`charge_card` is at `src/pay.py:4`.")
    shop.write("src/cards.py", "def charge_card(order): ...\n")
    edit(shop, "src/pay.py", "charge_card", "collect")
    assert shop.rules() == {"moved-line": "warning"}
    edit(shop, "src/cards.py", "charge_card", "collect")
    assert shop.rules() == {"dead-symbol": "warning"}


def test_a_note_on_code_that_is_committed_after_it(shop):
    shop.write(HANDBOOK, "# Notes\n\n- Refund through `refund_card`.\n")
    assert said(shop) == []
    edit(shop, "src/pay.py", "def charge", "def refund_card(): ...\ndef charge", "2026-06-15")
    edit(shop, "src/pay.py", "refund_card", "give_back", "2026-06-15")
    assert len(said(shop)) == 1


def test_a_note_from_another_branch_is_not_called_dead(shop):
    shop.git("switch", "--create", "refunds")
    edit(shop, "src/pay.py", "def charge", "def refund_card(): ...\ndef charge")
    note(shop, "Refund through `refund_card`.", "2026-06-01")
    assert said(shop) == []
    shop.git("switch", "main")
    assert said(shop) == []


def test_an_amended_commit_is_named_by_its_new_id(shop):
    note(shop, USES)
    edit(shop, "src/pay.py", "charge_card", "collect")
    said(shop)
    shop.git("commit", "--amend", "--message", "Reworded")
    assert shop.git("rev-parse", "--short=7", "HEAD") in said(shop)[0]


@pytest.mark.parametrize("tracked", [False, True])
def test_renewing_settles_what_came_before_it_and_no_more(shop, tracked):
    note(shop, f"{USES} `RETRY_LIMIT = 3`", tracked=tracked)
    for old, new, day in (("charge_card", "collect", None), ("T = 3", "T = 5", "2026-06-15")):
        edit(shop, "src/pay.py", old, new, day)
        assert len(said(shop)) == 1
        shop.run("renew", f"{HANDBOOK}:2")
        assert said(shop) == []
        shop.commit("2026-06-15")
        assert said(shop) == []


def test_a_credential_in_the_code_is_never_the_new_value(shop):
    old = 'ADMIN_PIN = 1111\nREGION_ID = "eu"\nDB_LOGIN_PW = "changeme"'
    edit(shop, "src/pay.py", "RETRY_LIMIT = 3", old, "2026-05-01")
    note(shop, "`" + old.replace("\n", "` and `") + "`")
    new = f'ADMIN_PIN = 7391\nREGION_ID = "{token()}"\nDB_LOGIN_PW = "{token()[4:17]}"'
    edit(shop, "src/pay.py", old, new)
    assert said(shop) == []


def test_a_staged_deletion_becomes_a_rename(shop):
    note(shop, "See `src/pay.py`.")
    (shop.root / "src/pay.py").rename(shop.root / "src/cards.py")
    for option, word in (("--update", "deleted"), ("--all", "renamed")):
        shop.git("add", option)
        assert word in said(shop)[0]


def test_bare_names_and_trees_are_paths(shop):
    note(shop, "付款在 pay.py 里。\n\n```\n└── src/\n    └── pay.py\n```")
    shop.git("mv", "src/pay.py", "src/billing.py")
    shop.commit()
    assert said(shop) == ["`pay.py` was renamed to `billing.py`"] * 2


def test_what_cannot_be_known_is_said(shop, tmp_path):
    note(shop, USES, tracked=True)
    edit(shop, "src/pay.py", "charge_card", "collect")
    shop.git("config", "uploadpack.allowFilter", "true")
    unborn, outside = (Project(tmp_path / name, shop.home) for name in ("unborn", "outside"))
    for project in (unborn.init(), outside):
        note(project, USES)
    for project, cause in (
        (shop.clone("--depth=1"), "shallow"),
        (shop.clone("--filter=blob:none", name="partial"), "partial clone"),
        (unborn, "no commit"),
        (outside, "outside git"),
    ):
        result = project.run("check", "--select", TRUTH)
        assert "dead-symbol" not in result.stdout and cause in result.stderr


def test_a_warm_check_reads_no_code(shop):
    note(shop, f"{USES} `RETRY_LIMIT = 3`, `open_session`, Vue 2, `step_1` at pay.py:7")
    edit(shop, "src/pay.py", "charge_card", "collect")
    expected = said(shop)
    for path in ("src/pay.py", "package.json"):
        for blob in shop.git("rev-parse", f"HEAD:{path}", f"HEAD~:{path}").split():
            (shop.root / ".git/objects" / blob[:2] / blob[2:]).unlink(missing_ok=True)
    result = shop.run("check", "--format", "concise")
    assert expected[0] in result.stdout and "clone" not in result.stderr


def test_claude_codes_own_memory_is_judged_against_its_project(shop):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(shop.root.resolve()))
    home = Project(shop.home, shop.home)
    home.write(f".claude/projects/{slug}/memory/pay.md", f"---\nname: pay\n---\n{USES}\n")
    assert said(shop, "--global") == []
    edit(shop, "src/pay.py", "charge_card", "collect")
    assert "src/pay.py" in said(shop, "--global")[0]


def test_a_damaged_record_of_sightings_is_made_anew(shop):
    shop.write(CONFIG, "")
    note(shop, USES)
    said(shop)
    shop.write(".git/pi-memlint/first-seen", '1 x\n[[[1]], {"a": {"b": 9}}]')
    edit(shop, "src/pay.py", "charge_card", "collect")
    assert len(said(shop)) == 1


@pytest.mark.parametrize("also_deletes", [False, True])
def test_an_error_that_the_commit_causes_blocks_whatever_else_is_staged(shop, also_deletes):
    shop.write(CONFIG, 'sharing = "open"\n[rules]\ndead-symbol = "error"\n')
    note(shop, USES, tracked=True)
    if also_deletes:
        shop.git("rm", "justfile")
    edit(shop, "src/pay.py", "charge_card", "collect", None)
    assert shop.rules("--staged")["dead-symbol"] == "error"


def test_a_new_value_is_given_as_the_code_writes_it(shop):
    note(shop, "It gives up after `RETRY_LIMIT = 3.0`.")
    edit(shop, "src/pay.py", "RETRY_LIMIT = 3", "RETRY_LIMIT = 2.0")
    assert "is 2.0 now, not 3.0" in said(shop)[0]


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize("recorded", [None, "2026-06-10"])
def test_correcting_one_claim_does_not_settle_another_on_its_line(shop, tracked, recorded):
    note(shop, "Call `charge_card()`, with `RETRY_LIMIT = 3`.", None, tracked=tracked)
    assert said(shop) == []
    edit(shop, "src/pay.py", "= 3\n\n\ndef charge_card", "= 5\n\n\ndef collect")
    shop.commit("2026-06-02")
    assert len(said(shop)) == 2
    note(shop, "Call `charge_card()`, with `RETRY_LIMIT = 5`.", recorded)
    for _ in range(2):
        assert ["`charge_card` was removed" in message for message in said(shop)] == [True]
        shop.commit("2026-06-10")
    assert shop.run("renew", f"{HANDBOOK}:{shop.line_of(HANDBOOK, 'Call')}").status == 0
    assert said(shop) == []


@pytest.mark.parametrize(("others", "severity"), [("", "warning"), ("bc", "info")])
def test_a_name_that_many_files_came_to_have_is_that_of_a_kind(shop, others, severity):
    shop.write("changes/a/tasks.md", "- Pay\n")
    shop.write("AGENTS.md", "Work through `tasks.md` in order.\n")
    shop.commit("2026-05-02")
    for folder in others:
        shop.write(f"changes/{folder}/tasks.md", f"- {folder}\n")
    shop.commit("2026-05-03")
    shop.git("rm", "-r", "changes")
    assert shop.rules("--staged") == {"dead-reference": severity}
    shop.commit("2026-05-04")
    assert shop.rules() == {"dead-reference": severity}


def test_files_that_were_moved_together_make_no_kind_of_their_name(shop):
    for folder in "ab":
        shop.write(f"old/{folder}/config.py", f"{folder} = 1\n")
    shop.commit("2026-05-02")
    shop.git("mv", "old", "new")
    shop.commit("2026-05-03")
    shop.git("rm", "new/a/config.py")
    shop.commit("2026-05-04")
    shop.write("AGENTS.md", "Settings are in `config.py`.\n")
    shop.commit("2026-05-05")
    shop.git("rm", "new/b/config.py")
    shop.commit("2026-05-06")
    assert shop.rules() == {"dead-reference": "warning"}


@pytest.mark.parametrize("tracked", [False, True])
def test_another_line_with_the_name_has_no_share_in_its_past(shop, tracked):
    note(shop, USES, None, tracked=tracked)
    assert said(shop) == []
    edit(shop, "src/pay.py", "charge_card", "collect")
    shop.commit("2026-06-02")
    note(shop, "The vendor's SDK has its own `charge_card()`.", None)
    assert said(shop) == []


def test_a_record_without_mentions_gets_them_before_its_file_changes(shop):
    note(shop, "Call `charge_card()`, with `RETRY_LIMIT = 3`.", None)
    said(shop)
    record = ".git/pi-memlint/first-seen"
    sightings, files = json.loads(shop.read(record).partition("\n")[2])
    # As an earlier release has it: the line and the sentence, under the file's digest alone.
    earlier = {key[:-1]: dict(list(lines.items())[:2]) for key, lines in files.items()}
    shop.write(record, f"1 earlier\n{json.dumps([sightings, earlier])}")
    edit(shop, "src/pay.py", "= 3\n\n\ndef charge_card", "= 5\n\n\ndef collect")
    shop.commit("2026-06-02")
    assert shop.run("fix", "--unsafe").status == 0
    assert ["`charge_card` was removed" in message for message in said(shop)] == [True]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_mention_is_found_whatever_ends_the_lines(shop, end):
    shop.write("AGENTS.md", f"# Rules{end}{end}Call `charge_card()`, with `RETRY_LIMIT = 3`.{end}")
    shop.commit("2026-05-02")
    edit(shop, "src/pay.py", "= 3\n\n\ndef charge_card", "= 5\n\n\ndef collect")
    shop.commit("2026-06-02")
    edit(shop, "AGENTS.md", "= 3", "= 5", "2026-06-03")
    assert shop.rules() == {"dead-symbol": "warning"}
