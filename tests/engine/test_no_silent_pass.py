"""Runs that could look clean without having looked."""

import pytest

from support import CONFIG, HANDBOOK, LOCAL, STORE, Project, entry, needs, token

TOO_BIG = f"{STORE}/dump.txt"


@pytest.fixture
def oversized(repo):
    repo.write(TOO_BIG, b"some words\n" * 1_000_000)
    repo.commit()
    return repo


@pytest.mark.parametrize("mode", [[], ["--history"]])
def test_selecting_a_rule_does_not_hide_an_unread_file(oversized, mode):
    assert oversized.rules("--select", "secret", *mode) == {"unreadable-file": "error"}


def test_changing_an_unread_file_blocks_the_commit(oversized):
    oversized.append(TOO_BIG, token())
    oversized.git("add", "--all")
    assert oversized.rules("--staged") == {"unreadable-file": "error"}


def test_history_covers_a_store_that_is_no_longer_configured(repo):
    repo.write(CONFIG, 'stores = ["notes"]\n')
    repo.write("notes/a.md", f"- Push with {token()}.\n")
    repo.commit()
    repo.git("rm", "--quiet", CONFIG, "notes/a.md")
    repo.commit()
    assert [finding["path"] for finding in repo.findings("--history")] == ["notes/a.md"]


def test_history_says_when_it_had_nothing_to_look_at(repo):
    repo.write(HANDBOOK, f"- Push with {token()}.\n")
    repo.commit()
    assert "no memory" in repo.run("check", "--history", ".pi/memroy").stderr
    assert repo.run("check", "--history", "--select", "stale-entry").status == 2


@pytest.mark.parametrize(("root", "inside"), [(".pi", "agent/"), (".pi/agent", "")])
@pytest.mark.parametrize("mode", [[], ["--staged"], ["--history"]])
def test_a_repository_that_is_pis_own_folder(tmp_path, root, inside, mode):
    dotfiles = Project(tmp_path / "home" / root, tmp_path / "home").init()
    dotfiles.write(f"{inside}auth.json", "{}\n")
    dotfiles.write(f"{inside}MEMORY.md", f"- 2026-06-01: Push with {token()}.\n")
    dotfiles.commit()
    assert dotfiles.rules(*mode) == {"private-file-tracked": "error", "secret": "error"}


def test_a_note_that_opens_with_a_link_is_no_row_of_an_index(repo):
    repo.write(HANDBOOK, "## Freeze\n\nExpires: 2026-01-01\n\n[The runbook](runbook.md) says so.\n")
    rules = repo.rules()
    assert (rules["expired-entry"], rules["broken-link"]) == ("error", "warning")


def test_a_little_chinese_in_gbk_is_enough_to_be_read(repo):
    chapters = "".join(f"\n## 第{n}节\n\nPlain English.\n" for n in range(20))
    repo.write(HANDBOOK, f"# 部署\n\n密码：{'Xk9m' + 'Pq2vLw'}\n{chapters}".encode("gbk"))
    assert repo.rules()["secret"] == "error"


@pytest.mark.parametrize(
    ("first", "second"), [("utf-8", "utf-16-le"), ("utf-8", "utf-16"), ("utf-16", "utf-8")]
)
@pytest.mark.parametrize("repeats", [1, 400])
@pytest.mark.parametrize("name", ["local/a.md", "local/a.txt"])
def test_text_appended_in_another_encoding_is_scanned(piagent, first, second, repeats, name):
    parts = (
        f"- 2026-06-01: 部署 uses {token(n)}\r\n" + "- More.\r\n" * (repeats * n) for n in (0, 1)
    )
    piagent.write(f"{STORE}/{name}", b"".join(map(str.encode, parts, (first, second))))
    assert len(piagent.findings("--staged", rule="secret")) == 2 and "encoding" in piagent.rules()


@pytest.mark.parametrize(
    "path",
    ["agent/mcp-auth.json", "oauth.json", "auth.json.migrated", "work/agent/sessions/a.jsonl"],
)
def test_each_of_pis_credential_files_and_state_folders(repo, path):
    repo.write(f".pi/{path}", "{}\n")
    repo.write(".pi/skills/sessions/auth.json", "{}\n")
    repo.commit()
    for mode in ([], ["--history"]):
        assert [found["path"] for found in repo.findings(*mode)] == [f".pi/{path}"]


def test_an_lfs_pointer_is_followed_or_reported(repo):
    needs("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.write(".gitattributes", "*.jsonl filter=lfs -text\n")
    repo.write(f"{STORE}/facts.jsonl", f'"{token()}"\n')
    repo.commit()
    assert repo.rules("--ref", "HEAD") == repo.rules("--history") == {"secret": "error"}
    assert repo.clone().rules() == {"unreadable-file": "error"}


def test_encrypted_memory_is_judged_from_the_working_copy(repo):
    repo.write(CONFIG, 'sharing = "open"\n')
    # What git-crypt does, but for the strength of its cipher.
    repo.git("config", "filter.crypt.clean", r"printf '\0GITCRYPT\0'; gzip -n")
    repo.git("config", "filter.crypt.smudge", "tail -c +11 | gunzip")
    repo.write(".gitattributes", "*.md filter=crypt\nREADME.md -filter\n")
    repo.write(HANDBOOK, entry("Fine"))
    repo.git("add", "--all")
    assert repo.rules("--staged") == {}
    repo.commit()
    repo.append(HANDBOOK, entry("Key", token()))
    repo.git("add", "--all")
    assert repo.rules("--staged") == {"secret": "error"}
    assert repo.clone().rules() == {"unreadable-file": "warning"}


def test_a_missing_object_costs_only_the_rule_that_needed_it(repo):
    repo.write("src/old.py", "x = 1\n")
    repo.write(HANDBOOK, entry("Code", "See `src/old.py`."))
    repo.commit()
    tree = repo.git("rev-parse", "HEAD:src")
    repo.git("rm", "--quiet", "src/old.py")
    repo.append(HANDBOOK, entry("Key", token()))
    repo.commit()
    (repo.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    result = repo.run("check")
    assert result.status == 1 and "error[secret]" in result.stdout and "lacks" in result.stderr


@pytest.mark.parametrize(
    "silencer",
    [
        '[rules]\nsecret = "off"',
        'exclude = [".pi"]',
        '[secrets]\nallow = ["^gh"]',
        "pragma",
        "baseline",
    ],
)
def test_a_commit_that_silences_a_secret_says_so_and_the_next_does_not(repo, silencer):
    pragma = " <!-- pragma: allowlist secret -->" * (silencer == "pragma")
    repo.write(HANDBOOK, entry("Key", token() + pragma))
    repo.write(CONFIG, 'sharing = "open"\n' + silencer * ("=" in silencer))
    repo.git("add", "--all")
    if silencer == "baseline":
        repo.run("baseline")
        repo.git("add", "--all")
    result = repo.run("check", "--staged")
    assert result.status == 0 and f"accepts 1 secret in {HANDBOOK}" in result.stderr
    repo.commit()
    repo.append(CONFIG, "\n# A remark.\n")
    repo.git("add", "--all")
    assert repo.run("check", "--staged").output == ""


def test_a_baseline_of_a_tokens_prefix_accepts_nothing_and_is_named(repo):
    repo.write(HANDBOOK, entry("Key", token()))
    repo.commit()
    repo.write(".secrets.baseline", repo.spawn("detect-secrets", "scan", "-n").stdout)
    (found,) = repo.findings(rule="secret")
    assert ".secrets.baseline lists only a part" in found["help"]


def test_a_password_repeated_without_its_cue_is_in_no_fingerprint(piagent):
    def fingerprints(password):
        piagent.write(f"{LOCAL}/a.md", entry("Login", f"The staging password is {password}"))
        piagent.write(f"{LOCAL}/b.md", entry("Smoke", f"Type {password}.", recorded="2020-01-01"))
        return [found["fingerprint"] for found in piagent.findings()]

    assert fingerprints("Kx7" + "vq2Lm9") == fingerprints("Zt4" + "nb8Rw2")


def test_a_baseline_holds_when_a_word_of_the_entry_turns_out_to_be_secret(piagent):
    piagent.write(f"{LOCAL}/b.md", entry("Smoke", "Type Kx7" + "vq2Lm9.", recorded="2020-01-01"))
    piagent.run("baseline")
    piagent.write(f"{LOCAL}/a.md", entry("Login", "The staging password is Kx7" + "vq2Lm9"))
    assert "stale-entry" not in piagent.rules()


def test_an_old_git_is_named(repo):
    repo.write("bin/git", "#!/bin/sh\necho git version 2.20.1\n")
    (repo.root / "bin/git").chmod(0o755)
    result = repo.run("check", env={"PATH": str(repo.root / "bin")})
    assert result.status == 2 and "git 2.29 or newer" in result.stderr
