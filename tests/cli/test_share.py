"""`share`, `unshare`, the record, and the recovery of an overwritten handbook."""

import re

import pytest

from support import CONFIG, HANDBOOK, IGNORE, LOCAL, RECORD, STORE, SUMMARY, entry, token


@pytest.fixture
def shared(piagent):
    piagent.append(HANDBOOK, entry("First") + entry("Second") + entry("Third"))
    assert piagent.run("share", "--yes").status == 0
    piagent.commit()
    return piagent


def on_commit(project):
    project.git("add", "--all")
    return project.rules("--staged")


def visible(project):
    return set(project.git("ls-files", "--cached", "--others", "--exclude-standard").split("\n"))


@pytest.mark.parametrize(
    ("ignore_file", "rules"),
    [
        (".gitignore", ".pi/\n"),
        (".gitignore", "/.pi/memory/\n"),
        (".gitignore", "*\n!.gitignore\n"),
        (".gitignore", ".*\n!.gitignore\n"),
        (IGNORE, "*\n"),
        (".git/info/exclude", ".pi\n"),
    ],
)
def test_exactly_the_handbook_becomes_visible_whatever_ignores_it(repo, ignore_file, rules):
    repo.set_up_piagent().write(ignore_file, rules)
    repo.write(f"{LOCAL}/mine.md", "- 2026-06-01: Mine.\n")
    before = visible(repo)
    assert repo.run("share", "--yes").status == 0
    assert visible(repo) - before - {IGNORE, ".gitignore"} == {HANDBOOK, RECORD, ".gitattributes"}
    assert "memory/MEMORY.md" in repo.read(IGNORE).split("\n"), "or piagent would add it again"
    repo.commit()
    assert "unreviewed-share" not in repo.clone().rules()


def test_share_stops_if_a_dormant_exception_would_wake(repo):
    repo.set_up_piagent().write(".gitignore", ".pi/\n")
    repo.append(IGNORE, "!plans.txt\n")
    repo.write(".pi/plans.txt", "Not for the team.\n")
    before = repo.files()
    result = repo.run("share", "--yes")
    assert result.status == 2 and "plans.txt" in result.stderr and repo.files() == before


def test_two_branches_that_each_share_a_note_merge(shared):
    for branch, anchor in (("one", "\n### First"), ("two", "\n### Third")):
        shared.git("switch", "--quiet", "--create", branch, "main")
        # Many notes, so that some of the two branches' lines are neighbours in the record.
        notes = "".join(entry(f"{branch} {letter}") for letter in "abcdefgh")
        shared.write(HANDBOOK, shared.read(HANDBOOK).replace(anchor, notes + anchor))
        shared.run("share", "--yes")
        shared.commit()
    shared.git("merge", "--no-edit", "one")
    assert shared.rules() == {}


def test_the_record_is_sorted_versioned_and_tells_no_text(shared):
    header, *items = shared.read(RECORD).splitlines()
    assert header == "# pi-memlint review record, format 1" and items == sorted(items)
    assert all(re.fullmatch(rf"{HANDBOOK} [0-9a-f]{{32}}", item) for item in items)


def test_a_record_of_format_1_still_opens(piagent):
    piagent.write(HANDBOOK, "# Handbook\n\n## Entries\n" + entry("Kept", "As it was written."))
    piagent.write(RECORD, FORMAT_1_RECORD)
    piagent.append(IGNORE, "!memory/MEMORY.md\n")
    assert on_commit(piagent) == {}


FORMAT_1_RECORD = """\
# pi-memlint review record, format 1
.pi/memory/MEMORY.md 00000000000000000000000000000000
.pi/memory/MEMORY.md 58f6a1c9e21db5f286e349a2f95f9cd1
.pi/memory/MEMORY.md 8de6655bc40fb055f310f22434dc1afa
.pi/memory/MEMORY.md bd9e12823f7d9b580af826059e9ae974
"""


@pytest.mark.parametrize(
    ("content", "cause"),
    [("<<<<<<< HEAD\n", "conflict marker"), ("# pi-memlint review record, format 9\n", "upgrade")],
)
def test_an_unusable_record_is_named(shared, content, cause):
    shared.write(RECORD, content)
    result = shared.run("check")
    assert result.status == 2 and RECORD in result.stderr and cause in result.stderr


def test_taking_words_out_of_an_entry_needs_a_review(shared):
    shared.write(HANDBOOK, shared.read(HANDBOOK).replace("- Category: lesson\n", "", 1))
    assert on_commit(shared) == {"unreviewed-share": "error"}


@pytest.mark.parametrize("command", ["renew", "archive"])
def test_our_edits_approve_nothing_that_was_not_reviewed(shared, command):
    shared.append(HANDBOOK, entry("Unread") + entry("Also unread"))
    for title in ("Second", "Unread"):
        shared.run(command, f"{HANDBOOK}:{shared.line_of(HANDBOOK, '### ' + title)}")
    flagged = [f["message"].split('"')[1] for f in shared.findings(rule="unreviewed-share")]
    assert flagged == ["Unread", "Also unread"][command == "archive" :]


@pytest.mark.parametrize("text", [f"Push with {token()}.", "Looks\u202e plain."])
def test_neither_configuration_nor_a_private_baseline_lets_unsafe_text_out(piagent, text):
    piagent.append(HANDBOOK, entry("Risk", text))
    piagent.run("baseline")
    piagent.write(CONFIG, '[rules]\nsecret = "off"\nhidden-characters = "info"\n')
    before = piagent.files()
    result = piagent.run("share", "--yes")
    assert result.status == 1 and token() not in result.output and piagent.files() == before


def test_the_screen_shows_personal_data_and_keeps_markup_as_text(piagent):
    piagent.append(
        HANDBOOK, entry("[bold]Paths[/x] :smile:", "Logs are in /home/lan/logs \x1b[2J.")
    )
    shown = piagent.run("share", "--yes").stdout
    assert "[bold]Paths[/x] :smile:" in shown and "personal-data" in shown and "\x1b" not in shown


def test_a_folder_shares_all_but_what_is_always_private(piagent):
    piagent.write(f"{LOCAL}/mine.md", "- 2026-06-01: Mine.\n")
    piagent.write(f"{STORE}/state.sqlite", b"SQLite format 3\0")
    assert piagent.run("share", "--yes", STORE).status == 0
    assert {path for path in visible(piagent) if path.startswith(STORE)} == {HANDBOOK, SUMMARY}


def test_the_private_policy_refuses(piagent):
    piagent.write(CONFIG, 'sharing = "private"\n')
    assert piagent.run("share", "--yes").status == 1


def test_a_monorepo_takes_the_handbook_of_the_folder_we_are_in(repo):
    repo.set_up_piagent("web").set_up_piagent("api")
    assert "several handbooks" in repo.run("share", "--yes").stderr
    assert repo.run("share", "--yes", cwd="api").status == 0
    assert f"api/{HANDBOOK}" in visible(repo) and f"web/{HANDBOOK}" not in visible(repo)


def test_share_and_unshare_can_be_undone(piagent):
    private = piagent.files()
    piagent.run("share", "--yes")
    assert piagent.run("undo").status == 0 and piagent.files() == private
    piagent.run("share", "--yes")
    piagent.commit()
    published = piagent.files()
    said = piagent.run("unshare").stderr
    assert "history" in said and "deletes their copies" in said
    assert piagent.read(IGNORE).encode() == private[IGNORE] and HANDBOOK not in visible(piagent)
    assert piagent.run("undo").status == 0 and piagent.files() == published
    assert piagent.git("status", "--porcelain") == ""


@pytest.fixture
def teammate(piagent):
    clone = piagent.clone()
    clone.write(
        HANDBOOK, piagent.read(HANDBOOK) + entry("Mine", f"My key is {token()}, for the queue.")
    )
    clone.findings()
    return clone


def test_overwritten_notes_come_back_without_their_secrets(piagent, teammate):
    piagent.append(HANDBOOK, entry("Ours"))
    piagent.run("share", "--yes")
    piagent.commit()
    teammate.git("pull", "--quiet")
    teammate.run("baseline")
    assert "overwritten-memory" in teammate.run("check", "--staged").stdout
    teammate.run("fix")
    recovered = teammate.read(f"{LOCAL}/recovered-memory.md")
    assert "My key is [REDACTED_SECRET], for the queue." in recovered and "Ours" not in recovered
    assert teammate.rules() == {}
    teammate.run("undo")
    assert teammate.rules() == {"overwritten-memory": "warning"}


def test_the_command_that_share_gives_teammates_works(piagent, teammate):
    command = next(
        line for line in piagent.run("share", "--yes").stderr.split("\n") if "mv -n" in line
    )
    piagent.commit()
    assert teammate.spawn("sh", "-c", command).status == 0
    teammate.git("pull", "--quiet")
    assert "for the queue" in teammate.read(f"{LOCAL}/my-memory.md")
    assert "overwritten-memory" not in teammate.rules()


def test_deleting_a_note_before_sharing_is_not_a_loss(piagent):
    template = piagent.read(HANDBOOK)
    piagent.append(HANDBOOK, entry("Not for the team"))
    piagent.findings()
    piagent.write(HANDBOOK, template)
    piagent.run("share", "--yes")
    assert on_commit(piagent) == {}


def test_lost_notes_outlast_a_handbook_begun_afresh(piagent, teammate):
    piagent.run("share", "--yes")
    piagent.commit()
    teammate.git("pull", "--quiet")
    teammate.git("switch", "--quiet", "--detach", "HEAD~1")
    assert not (teammate.root / HANDBOOK).exists()
    assert "overwritten-memory" in teammate.run("check", "--staged").stdout
    teammate.write(HANDBOOK, "# Handbook\n\n## Entries\n" + entry("Newer"))
    teammate.findings()
    teammate.git("switch", "--quiet", "main")
    teammate.run("fix")
    recovered = "".join(path.read_text() for path in (teammate.root / LOCAL).iterdir())
    assert "for the queue" in recovered and "Newer" in recovered and teammate.rules() == {}


def test_what_its_author_deletes_is_not_a_loss(piagent):
    template = piagent.read(HANDBOOK)
    for is_added in (False, True):
        piagent.append(HANDBOOK, entry("Passing thought"))
        piagent.findings()
        piagent.write(HANDBOOK, template)
        if is_added:
            piagent.git("add", "--force", HANDBOOK)
        assert "overwritten-memory" not in piagent.rules()


def test_a_password_from_another_note_is_not_published(piagent):
    password = "Lantern" + "-58-Fjord"
    piagent.write(f"{LOCAL}/db.md", f"- 2026-06-01: The db password is {password}.\n")
    piagent.append(HANDBOOK, entry("Staging", f"{password} works there too."))
    refused = piagent.run("share", "--yes")
    assert refused.status == 1 and password not in refused.output
    assert piagent.run("share", "--yes", "--redact").status == 0
    assert "[REDACTED_SECRET] works there too." in piagent.read(HANDBOOK)


def test_conflict_markers_are_not_approved(shared):
    shared.append(HANDBOOK, "\n<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> other\n")
    assert shared.run("share", "--yes").status == 1


def test_renaming_a_shared_file_does_not_end_its_review(shared):
    shared.git("mv", HANDBOOK, f"{STORE}/team--rules,habits.md")
    assert on_commit(shared)["unreviewed-share"] == "error"


def test_share_and_unshare_name_the_parts_that_they_leave_as_they_are(piagent):
    piagent.append(
        HANDBOOK, "".join(entry(f"Fact {letter}") for letter in "abcdefghijklmnopqrstuvwxyz")
    )
    piagent.run("split", HANDBOOK)
    assert f"stay private: {LOCAL}/memory-2.md" in piagent.run("share", "--yes").stdout
    piagent.append(
        HANDBOOK, "".join(entry(f"More {letter}") for letter in "abcdefghijklmnopqrstuvwxyz")
    )
    piagent.run("share", "--yes")
    piagent.run("split", HANDBOOK)
    piagent.commit()
    assert f"unshare {STORE}/parts/memory-2.md" in piagent.run("unshare").stderr


def test_a_mended_file_that_is_not_staged_again_is_pointed_out(shared):
    shared.append(HANDBOOK, entry("Key", f"Push with {token()}."))
    shared.git("add", "--all")
    assert f"git add {HANDBOOK}" in shared.run("fix", "--unsafe").stderr
    assert "staged copy" in shared.findings("--staged", rule="secret")[0]["help"]


def test_a_held_entry_stays_private_with_its_secret_and_its_links(piagent):
    piagent.write("docs/pay.md", "# Pay\n")
    piagent.append(HANDBOOK, entry("Open") + entry("Mine", f"[Pay](../../docs/pay.md), {token()}"))
    before, place = piagent.files(), f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Mine')}"
    assert piagent.run("share", "--yes", "--hold", f"{HANDBOOK}:1").status == 2
    assert piagent.run("share", "--yes", "--hold", place).status == 0
    piagent.git("add", "--all")
    assert "Open" in (staged := piagent.git("diff", "--cached")) and "Mine" not in staged
    assert "(../../../docs/pay.md)" in piagent.read(".pi/memory/local/held-from-memory.md")
    assert piagent.run("undo").status == 0 and piagent.files() == before


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (entry("Mine", "Private.\n\n### Pay\n\nBand C.") + entry("Open"), "### Pay\n\nBand C."),
        ("\nNever run:\n\n- Mine [m]\n- Open\n\n[m]: https://m.example\n", "Never run:\n\n- Mine"),
    ],
)
def test_a_note_is_held_whole(piagent, text, held):
    piagent.append(HANDBOOK, text)
    piagent.run("share", "--yes", "--hold", f"{HANDBOOK}:{piagent.line_of(HANDBOOK, 'Mine')}")
    assert held in piagent.read(".pi/memory/local/held-from-memory.md")
    assert "Open" in piagent.read(HANDBOOK) and "Band" not in piagent.read(HANDBOOK)


@pytest.mark.parametrize("is_committed", [False, True])
def test_unshare_warns_of_history_only_if_there_is_some(piagent, is_committed):
    piagent.commit()
    piagent.run("share", "--yes")
    piagent.git("add", "--all")
    if is_committed:
        piagent.commit()
    assert ("history still holds" in piagent.run("unshare").output) == is_committed


def test_unshare_warns_of_history_under_a_former_name(repo):
    repo.write(".pi/memory/team/a.md", entry("Deploys"))
    repo.commit()
    repo.git("mv", ".pi/memory/team/a.md", ".pi/memory/team/b.md")
    assert "history still holds" in repo.run("unshare", ".pi/memory/team/b.md").output
