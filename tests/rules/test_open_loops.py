import pytest

from support import CONFIG, HANDBOOK, STORE, entry

ISSUES = "# Notes\n\n## Style\n\nTabs.\n\n## {}\n\n{}\n"


def loops(project):
    return [(f["line"], f["severity"]) for f in project.findings(rule="open-loop")]


def test_a_wait_is_open_until_it_has_a_lifetime(repo):
    repo.write(HANDBOOK, entry("Review", recorded="2026-05-15", Category="open-loop"))
    assert loops(repo) == [(2, "warning")]
    assert repo.findings("--today", "2026-06-14", rule="open-loop") == []
    repo.write(CONFIG, '[ttl]\nopen-loop = "6mo"\n')
    assert loops(repo) == []


def test_a_heading_alone_is_info_until_many_commits_follow(repo):
    repo.write(HANDBOOK, ISSUES.format("🐛 Known issues (two)", "- Slow search\n- TODO: export"))
    repo.commit("2026-04-01")
    assert loops(repo) == [(7, "info")]
    for _ in range(50):
        repo.commit("2026-05-01")
    assert loops(repo) == [(7, "warning")]
    repo.run("renew", f"{HANDBOOK}:7")
    assert loops(repo) == []
    repo.write(HANDBOOK, ISSUES.format("Backlog", "- Slow search"))
    repo.commit("2026-04-01")
    assert loops(repo) == [(7, "info")]


@pytest.mark.parametrize(
    ("heading", "body", "is_open"),
    [
        ("待办", "- 导出", True),
        ("Việc cần làm", "- Xuất dữ liệu", True),
        ("Export", "Status: blocked", True),
        ("How we track known issues", "- In the tracker", False),
        ("Next steps", "- [x] Export\n- ~~Import~~", False),
        ("Known issues", "None.", False),
        ("Form", "- status: `pending` | `applied`", False),
    ],
)
def test_what_is_open(repo, heading, body, is_open):
    for path in (HANDBOOK, f"{STORE}/daily/a.md", f"{STORE}/2026-04-01.md"):
        repo.write(path, ISSUES.format(heading, body))
    repo.commit("2026-04-01")
    assert [f["path"] for f in repo.findings(rule="open-loop")] == [HANDBOOK] * is_open


def test_a_pull_request_is_open_until_its_merge_is_in_the_log(repo):
    repo.write(HANDBOOK, entry("Export", "PR #7 is still open. PR #8 is open. PR #9 added it."))
    repo.commit()
    for subject in ("Fix what #8 broke", "Add it (#9)", "Merge pull request #7 from a/b"):
        assert loops(repo) == []
        repo.git("commit", "--allow-empty", "--message", subject)
    assert "PR #7" in repo.findings(rule="open-loop")[0]["message"] and len(loops(repo)) == 1


@pytest.mark.parametrize(
    ("body", "has_lapsed"),
    [
        ("Do not deploy until 2026-06-10.", True),
        ("2026-06-10 之前不要发布。", True),
        ("Do not deploy until 2026-06-15.", False),
        ("Deploys were frozen until 2026-06-10.", False),
    ],
)
def test_an_order_until_a_day(repo, body, has_lapsed):
    repo.write(HANDBOOK, entry("Freeze", body))
    assert repo.rules().get("expired-entry") == ("warning" if has_lapsed else None)


def test_a_list_is_counted_and_renewing_it_promises_no_silence(repo):
    items = "Updated: 2026-04-01\n\n- TODO: export\n- TODO: import\n- TODO: search"
    items += "\n- PR #8 is open"
    repo.write(HANDBOOK, ISSUES.format("Shop", items))
    (finding,) = repo.findings(rule="open-loop")
    assert "(and 2 more in its list) was last known to be open on 2026-04-01" in finding["message"]
    assert "goes stale after" in repo.run("renew", f"{HANDBOOK}:{finding['line']}").output
