"""`check --stdin-filename`."""

from support import HANDBOOK, LOCAL, entry, token


def proposing(project, path, text, **options):
    found = project.findings("--stdin-filename", path, stdin=text.encode(), **options)
    return [(finding["rule"], finding["path"]) for finding in found]


def test_the_text_stands_in_for_the_file_and_nothing_is_written(piagent):
    piagent.append(HANDBOOK, entry("Old", recorded="2020-01-01"))
    before = piagent.files()
    assert proposing(piagent, HANDBOOK, entry("Key", token())) == [("secret", HANDBOOK)]
    assert piagent.files() == before and not (piagent.root / ".git/pi-memlint").exists()


def test_it_is_judged_with_its_store_and_only_it_is_reported(piagent):
    piagent.append(HANDBOOK, entry("Ports") + entry("Old", recorded="2020-01-01"))
    path = f"{LOCAL}/new.md"
    assert proposing(piagent, path, entry("Ports")) == [("duplicate-entry", path)]


def test_it_may_start_a_project_from_a_subfolder(repo):
    repo.write("web/app.js", "")
    found = proposing(repo, ".claude/agent-memory/qa/MEMORY.md", entry("Key", token()), cwd="web")
    assert found == [("secret", "web/.claude/agent-memory/qa/MEMORY.md")]


def test_global_memory(plain):
    path = str(plain.home / ".pi/agent/memory/a--b.md")
    assert ("secret", "~/.pi/agent/memory/a--b.md") in proposing(plain, path, token())


def test_a_path_that_is_not_memory_passes_and_says_so(piagent):
    result = piagent.run("check", "--stdin-filename", "app.py", stdin=token().encode())
    assert result.status == 0 and "no memory found at app.py" in result.stderr


def test_a_folder_or_a_second_path_is_refused(piagent):
    assert "is a folder" in piagent.run("check", "--stdin-filename", ".pi/memory").stderr
    assert piagent.run("check", "--stdin-filename", HANDBOOK, HANDBOOK).status == 2
