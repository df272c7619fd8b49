from samples import paths_of, write_stale
from support import HANDBOOK, LOCAL, STORE, Project

STALE = "stale-entry"


def test_paths_are_from_the_root_of_the_repository(repo):
    write_stale(repo, HANDBOOK, f"web/{HANDBOOK}")
    assert paths_of(repo, STALE, cwd="web/.pi") == [HANDBOOK, f"web/{HANDBOOK}"]


def test_outside_git_they_are_from_the_working_directory(plain):
    write_stale(plain.set_up_piagent(), HANDBOOK, "src/a.md")
    assert plain.rules() == {STALE: "warning"}
    assert paths_of(plain, STALE, cwd="src") == [f"../{HANDBOOK}"]


def test_arguments_narrow_the_report(repo):
    write_stale(repo, HANDBOOK, mine := f"{LOCAL}/mine.md", web := f"web/{HANDBOOK}", "notes/a.md")
    assert paths_of(repo, STALE, "web") == paths_of(repo, STALE, ".", cwd="web") == [web]
    assert paths_of(repo, STALE, STORE) == [HANDBOOK, mine]
    assert paths_of(repo, STALE, str(repo.root / mine), web) == [mine, web]
    assert paths_of(repo, STALE, "notes") == ["notes/a.md"]
    assert paths_of(repo, STALE, "work/web", cwd="..") == [web]


def test_a_run_that_finds_no_memory_says_so(repo):
    for arguments in ([], ["README.md"], ["--global"], ["--ref", "HEAD"], ["--history"]):
        result = repo.run("check", *arguments)
        assert (result.status, result.stdout) == (0, "") and "no memory" in result.stderr
    result = repo.run("check", "missing.md")
    assert result.status == 2 and "missing.md" in result.stderr


def test_global_memory(repo):
    home = Project(repo.home, repo.home)
    write_stale(repo, HANDBOOK)
    write_stale(home, ".pi/agent/MEMORY.md", ".pi/agent/memory/a.md", "brain/b.md")
    home.write(".pi/agent/AGENTS.md", "Text.\n" * 11)
    found = repo.findings("--global", env={"PI_MEMORY_DIR": "~/brain"})
    assert [(f["path"], f["rule"]) for f in found] == [
        ("~/.pi/agent/AGENTS.md", "long-instructions"),
        ("~/.pi/agent/MEMORY.md", STALE),
        ("~/.pi/agent/memory/a.md", STALE),
        ("~/brain/b.md", STALE),
    ]
    assert repo.run("check", "--global", "--staged").status == 2


def test_global_memory_outside_the_home_folder(plain):
    write_stale(plain, "brain/a.md")
    variables = {"PI_MEMORY_DIR": str(plain.root / "brain")}
    assert paths_of(plain, STALE, "--global", env=variables) == [
        f"{plain.root.as_posix()}/brain/a.md"
    ]
