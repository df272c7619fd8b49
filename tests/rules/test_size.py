from samples import change_profile, index_of, severities, write_topic
from support import CONFIG, HANDBOOK, STORE, SUMMARY, entry, sentence


def test_two_hundred_lines_pass(repo):
    repo.write(HANDBOOK, "Text.\n" * 200)
    repo.write(f"{STORE}/daily/2026-06-01.md", "Text.\n" * 300)
    assert severities(repo, "file-too-long") == []
    repo.append(HANDBOOK, "More.")
    assert [f["line"] for f in repo.findings(rule="file-too-long")] == [201]
    repo.write(CONFIG, "[limits]\nmax-lines = 201\n")
    assert severities(repo, "file-too-long") == []


def test_a_topic_file_is_also_measured_in_bytes(repo):
    write_topic(repo, "库--a", "库" * 17_000)
    repo.write(f"{STORE}/sub/note.md", "库" * 17_000)
    assert severities(repo, "file-too-long") == ["error"]


def test_an_index_names_the_files_that_are_not_loaded(repo):
    names = [f"note{number}.md" for number in range(200)]
    for name in names:
        repo.write(f".claude/memory/{name}", "")
    repo.write(".claude/memory/MEMORY.md", index_of(*names))
    (found,) = repo.findings("--select", "over-budget")
    assert found["line"] == 201
    assert found["message"].endswith("Not loaded: note198.md, note199.md")


def test_stamped_blocks_lose_their_middle(repo):
    blocks = (f"<!-- 2026-06-01 10:00:00 -->\nBlock{n} {sentence(n) * 20}\n\n" for n in range(5))
    repo.write(HANDBOOK, "".join(blocks))
    (found,) = repo.findings(rule="over-budget")
    assert "Block2" in found["message"]
    assert "Block0" not in found["message"] and "Block4" not in found["message"]


def test_piagent_budgets_are_advice(piagent):
    piagent.append(HANDBOOK, entry("First") + entry("Second"))
    guide = {"fieldGuide": {"maxLines": 14}}
    change_profile(piagent, memory={"maxInjectedChars": 10}, orchestration=guide)
    found = {f["path"]: f for f in piagent.findings(rule="over-budget")}
    assert (found[SUMMARY]["severity"], found[HANDBOOK]["severity"]) == ("warning", "info")
    assert all("advises" in f["message"] for f in found.values())
    assert "Second" in found[HANDBOOK]["message"]


def test_instructions_count_only_in_a_pi_project(repo):
    repo.write("AGENTS.md", "Text.\n" * 51)
    assert repo.rules() == {}
    repo.set_up_piagent()
    assert repo.rules() == {"long-instructions": "info"}
    repo.write("AGENTS.md", "Text.\n" * 50)
    assert repo.rules() == {}
