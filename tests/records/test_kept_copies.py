"""Private memory has a history: the copies, `lost-notes` and `restore`."""

import json
import random
import shutil

import pytest

from pi_memlint.records import keeping
from pi_memlint.text import digest
from support import CONFIG, HANDBOOK, LOCAL, STORE, entry, sentence, token

CLAUDE = ".claude/memory"
PASSWORD = "Kx7" + "vq2Lm9"


def card(name):
    return f"---\nname: {name}\ntype: project\n---\n\n{sentence(name)}\n"


def lost(project, *arguments, **options):
    return [found["path"] for found in project.findings(*arguments, rule="lost-notes", **options)]


def holders(project, text):
    return [path for path, data in project.files().items() if text.encode() in data]


def kept(project):
    return "".join(path.read_text() for path in project.root.glob(".git/pi-memlint/kept/*"))


@pytest.fixture
def six(piagent):
    piagent.append(HANDBOOK, "".join(entry(f"Note {n}") for n in range(6)))
    piagent.findings()
    return piagent


def test_a_wipe_is_shown_on_every_run_until_it_is_restored(six):
    for text in (entry("Only"), entry("Only") + entry("Next")):
        six.write(HANDBOOK, text)
        assert lost(six) == [HANDBOOK] and "lost-notes" in six.run("check", "--staged").stdout
    six.run("baseline")
    assert lost(six) == [HANDBOOK] and "Note 5" in six.run("restore", "--list").stdout
    assert "Put back 6 notes" in six.run("restore").stderr and six.rules() == {}
    assert holders(six, sentence("Note 5")) == [f"{LOCAL}/recovered-memory.md"]
    six.write(
        f"{LOCAL}/recovered-memory.md", "".join(entry(f"Note {n}", "Better.") for n in range(5))
    )
    assert lost(six) == []


def test_undoing_a_restore_brings_the_warning_back_once(six):
    six.write(HANDBOOK, entry("Only"))
    six.run("restore")
    six.run("undo")
    assert lost(six) == [HANDBOOK]


@pytest.mark.parametrize(("removed", "fires"), [(2, False), (3, True)])
def test_it_takes_three_entries_and_half(six, removed, fires):
    six.write(HANDBOOK, "".join(entry(f"Note {n}") for n in range(removed, 6)))
    assert bool(lost(six)) == fires
    six.run("restore")
    assert holders(six, sentence("Note 0"))


@pytest.mark.parametrize("change", ["moved", "retitled", "reworded", "store moved", "excluded"])
def test_these_lose_nothing(six, change):
    text = six.read(HANDBOOK)
    if change == "moved":
        six.write(f"{LOCAL}/mine.md", text)
        six.write(HANDBOOK, "# Handbook\n")
    elif change == "retitled":
        six.write(HANDBOOK, text.replace("### Note", "### Fact"))
    elif change == "reworded":
        six.write(HANDBOOK, "".join(entry(f"Note {n}", sentence(n)) for n in range(6)))
    elif change == "store moved":
        shutil.move(six.root / ".pi", six.root / "app/.pi")
    else:
        six.write(CONFIG, 'exclude = [".pi"]\n')
    assert lost(six) == [] and "No note is lost" in six.run("restore").stderr


def test_an_earlier_wording_comes_back_on_request(six):
    six.write(HANDBOOK, six.read(HANDBOOK).replace(sentence("Note 1"), "Something else."))
    six.run("restore", "--all")
    assert holders(six, sentence("Note 1"))


@pytest.mark.parametrize("name", ["SCRATCHPAD.md", "daily/2026-06-01.md", "memory_summary.md"])
def test_passing_notes_are_kept_without_a_warning(piagent, name):
    piagent.write(f"{STORE}/{name}", "".join(f"- {sentence(n)}\n" for n in range(6)))
    piagent.findings()
    (piagent.root / STORE / name).unlink()
    assert lost(piagent) == []
    piagent.run("restore")
    assert holders(piagent, sentence(5))


@pytest.mark.parametrize("in_git", [True, False])
def test_a_store_that_is_gone_is_one_finding_and_comes_back_by_name(plain, in_git):
    if in_git:
        plain.init()
    plain.write(".pi-memlint.toml", "")
    for name in "abc":
        plain.write(f"{CLAUDE}/{name}.md", card(name))
    plain.findings()
    shutil.rmtree(plain.root / ".claude")
    assert lost(plain) == [CLAUDE]
    plain.run("restore")
    assert plain.read(f"{CLAUDE}/local/b.md") == card("b") and "local/" in plain.read(".gitignore")


def test_the_unstaged_text_of_a_shared_file_is_kept_by_the_hook(six):
    six.run("share", "--yes")
    six.commit()
    six.findings()
    assert "Note 1" not in kept(six), "a commit holds it now"
    six.append(HANDBOOK, "".join(entry(f"Later {n}") for n in range(9)))
    six.findings("--staged")
    six.git("reset", "--quiet", "--hard")
    assert six.rules() == {}
    six.run("restore")
    assert holders(six, sentence("Later 8")) and len(holders(six, sentence("Note 1"))) == 1


def test_a_copy_lasts_keep_days_and_a_trial_date_deletes_nothing(six):
    six.write(HANDBOOK, "")
    assert lost(six) and not lost(six, "--today", "2027-01-01")
    assert lost(six, env={"PI_MEMLINT_TODAY": "2026-07-15"})
    assert not lost(six, env={"PI_MEMLINT_TODAY": "2026-07-16"}) and "Note 1" not in kept(six)


def test_keeping_for_no_days_deletes_all(six):
    six.write(CONFIG, "keep-days = 0\n")
    six.findings()
    assert kept(six) == "" and six.run("restore").status == 2


def test_dismissing_deletes_the_text(six):
    (six.root / HANDBOOK).unlink()
    assert "6 notes" in six.run("restore", "--dismiss").stderr
    assert lost(six) == [] and "Note 1" not in kept(six)


def test_past_the_limit_the_oldest_go_first(six, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_BYTES", 4000)
    for day in range(1, 6):
        six.write(HANDBOOK, "".join(entry(f"Day {day}.{n}") for n in range(5)))
        six.findings(env={"PI_MEMLINT_TODAY": f"2026-06-0{day}"})
    assert "Day 4.0" in kept(six) and "Day 1.0" not in kept(six)


def test_secrets_are_never_kept_even_those_that_are_known_only_later(six):
    six.write(f"{LOCAL}/a.md", entry("Login", f"Type {PASSWORD} and {token()}.") + entry("B"))
    six.findings()
    six.write(f"{LOCAL}/a.md", entry("B", f"Or {PASSWORD}."))
    six.findings()
    six.append(HANDBOOK, entry("Staging", f"The staging password is {PASSWORD}"))
    said = six.run("restore").stderr
    assert PASSWORD not in kept(six) and token() not in kept(six) and "masked on line" in said
    assert {path.stat().st_mode & 0o77 for path in six.root.glob(".git/pi-memlint/**/*")} == {0}


@pytest.mark.parametrize("command", [["fix", "--diff"], ["check", "--ref", "HEAD"]])
def test_some_commands_keep_nothing(piagent, command):
    piagent.run(*command)
    assert kept(piagent) == ""


def test_a_damaged_index_loses_no_copy(six):
    six.write(HANDBOOK, "")
    six.write(".git/pi-memlint/kept/index", "{")
    six.run("restore")
    assert holders(six, sentence("Note 3"))


def test_the_copies_of_format_1_still_open(piagent):
    stem = f".git/pi-memlint/copies/{digest(HANDBOOK)}"
    piagent.write(f"{stem}.lost.json", json.dumps([entry("Pulled over").strip()]))
    piagent.write(f"{stem}.md", entry("Copied"))
    assert "overwritten-memory" in piagent.rules()
    piagent.run("restore")
    assert holders(piagent, sentence("Pulled over")) and holders(piagent, sentence("Copied"))
    assert not (piagent.root / ".git/pi-memlint/copies").exists()


@pytest.mark.parametrize("seed", range(4))
def test_every_note_that_a_check_saw_is_on_disk_in_a_commit_or_restorable(piagent, seed):
    rng, mine, seen, written = random.Random(seed), piagent.clone(), set(), []
    mine.set_up_piagent()
    places = [HANDBOOK, HANDBOOK, f"{LOCAL}/a.md", f"{STORE}/team/b.md", f"{CLAUDE}/c.md"]

    def new_notes():
        written.extend(titles := [f"Fact {len(written) + n}" for n in range(rng.randint(1, 4))])
        return "".join(map(entry, titles))

    def append():
        path = mine.root / rng.choice(places)
        mine.write(path, (path.read_text() if path.exists() else "") + new_notes())

    def pull():
        piagent.write(path := rng.choice(places), entry(f"Theirs {rng.random()}"))
        piagent.git("add", "--force", path)
        piagent.commit()
        mine.spawn("git", "pull", "--quiet", "--no-rebase", "--no-edit", "-X", "theirs")
        mine.spawn("git", "merge", "--abort")

    def ours():
        place = f"{rng.choice(places)}:{rng.randint(2, 14)}"
        commands = [["archive", place], ["renew", place], ["share", "--yes"], ["unshare"], ["undo"]]
        mine.run(*rng.choice([*commands, ["fix", "--unsafe"], ["restore"]]))

    events = [
        *(append, append, append, ours, ours, pull, mine.commit),
        lambda: mine.write(rng.choice(places), new_notes()),
        lambda: mine.git("clean", "-q", rng.choice(["-fd", "-fdx"])),
        lambda: mine.spawn("git", "reset", "-q", "--hard", rng.choice(["HEAD", "HEAD~1"])),
        lambda: mine.spawn("git", "checkout", "-qf", rng.choice([".", "origin/main", "main"])),
    ]
    for _ in range(30):
        rng.choice(events)()
        if rng.random() < 0.7 and mine.run("check", *rng.choice([[], ["--staged"]])).status < 2:
            on_disk = b"".join(mine.files().values()).decode()
            seen |= {title for title in written if sentence(title) in on_disk}
    assert mine.run("restore").status == 0
    everywhere = b"".join(mine.files().values()).decode() + mine.git(
        "log", "--all", "--reflog", "-p", "-m"
    )
    assert len(seen) > 5 and [title for title in seen if sentence(title) not in everywhere] == []
