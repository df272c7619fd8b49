from samples import paths_of, write_index
from support import CONTEXT_INDEX, HANDBOOK, LOCAL, STORE, entry, sentence


def test_context_files_and_logs_are_covered(piagent):
    write_index(piagent, summary="A shop.\u202e")
    for path in (".pi/project-context.md", f"{STORE}/daily/2026-06-01.md"):
        piagent.write(path, "A shop.\u202e\n")
    assert len(found := paths_of(piagent, "hidden-characters")) == 3 and CONTEXT_INDEX in found


def test_personal_data_matters_only_once_tracked(piagent):
    piagent.append(HANDBOOK, entry("Setup", "Ask mai.tran@gmail.com about 192.168.7.21."))
    assert paths_of(piagent, "personal-data") == []
    piagent.git("add", "--force", HANDBOOK)
    assert paths_of(piagent, "personal-data") == [HANDBOOK] * 2


def test_conflict_markers_in_code_are_an_example(piagent):
    conflict = f"{'<' * 7} HEAD\na\n{'=' * 7}\nb\n{'>' * 7} other\n"
    piagent.append(HANDBOOK, entry("Merging", f"```\n{conflict}```"))
    piagent.write(f"{LOCAL}/mine.md", conflict)
    assert paths_of(piagent, "merge-conflict") == [f"{LOCAL}/mine.md"]


def test_one_address_is_one_finding_and_one_mark(repo):
    repo.write(HANDBOOK, "- 2026-06-01: Hosts 10.4.7.21, 10.4.7.22 and again 10.4.7.21.\n")
    repo.commit()
    assert len(repo.findings()) == 2
    repo.run("fix", "--unsafe", "--select", "personal-data")
    assert "[REDACTED_IP], [REDACTED_IP_2] and again [REDACTED_IP]." in repo.read(HANDBOOK)


def test_an_address_is_a_warning_to_the_change_that_brings_it_in(repo):
    first, second = ".serena/memories/lab.md", ".serena/memories/racks.md"

    def levels(*options):
        return [(f["path"], f["severity"]) for f in repo.findings(*options, rule="personal-data")]

    repo.write(first, "# Lab\n\nThe printer is 10.9.8.71.\n")
    repo.git("add", "--all")
    assert levels("--staged") == levels() == [(first, "warning")]
    base = repo.commit()
    repo.write(second, "# Racks\n\nPrint on 10.9.8.71.\n\nScan on 10.9.8.7.\n")
    repo.git("add", "--all")
    assert levels("--staged") == [(first, "info"), (second, "info"), (second, "warning")]
    repo.commit()
    assert {level for _, level in levels() + levels("--ref", "HEAD")} == {"info"}
    assert levels("--since", base) == [(second, "info"), (second, "warning")]


def test_a_committed_e_mail_address_is_info_only_in_a_log(repo):
    talk = "".join(f"user: {sentence(n)}\nassistant: {sentence(-n)}\n" for n in range(1, 6))
    for name in ("people", "2026-05-30"):
        repo.write(f".serena/memories/{name}.md", f"# Notes\n\nAsk ana.roth@gmail.com.\n\n{talk}")
    repo.commit()
    found = repo.findings("--select", "personal-data,raw-transcript")
    assert [(f["rule"], f["severity"]) for f in found] == [
        ("personal-data", "info"),
        ("personal-data", "warning"),
        ("raw-transcript", "warning"),
    ]
