from pi_memlint.stores import search
from samples import paths_of, write_stale
from support import HANDBOOK, Project, token

STALE = "stale-entry"


def test_every_kind_of_store_in_a_monorepo_whatever_git_makes_of_it(plain):
    names = (".pi/memory.md", ".pi/agent/memory/a.md", ".claude/memory/a.md", HANDBOOK)
    stores = sorted([*(f"apps/网店/{name}" for name in names), ".claude/agent-memory/qa/a.md"])
    foreign = ("node_modules/a", ".pi/npm/a", ".pi/git/host/a", "env/lib/a", "web/node_modules/a")
    write_stale(plain, *stores, *(f"{folder}/{HANDBOOK}" for folder in foreign))
    plain.write("env/pyvenv.cfg", "")
    assert paths_of(plain, STALE) == stores
    assert paths_of(plain.init(), STALE) == stores
    plain.write(".git/info/exclude", "apps/\n.claude\n")
    assert paths_of(plain, STALE) == paths_of(plain, STALE, "--staged") == stores
    plain.git("add", "--force", ".")
    assert paths_of(plain, STALE, "--ref", plain.commit()) == stores


def test_a_huge_ignored_tree_is_searched_only_near_its_top(repo, monkeypatch):
    monkeypatch.setattr(search, "IGNORED_BUDGET", 200)
    for number in range(30):
        repo.write(f"out/{number}/a", "")
    write_stale(repo, near := f"out/shop/{HANDBOOK}", deep := f"out/9/a1/b/{HANDBOOK}")
    assert paths_of(repo, STALE) == [deep, near]
    repo.write(".gitignore", "out/\n")
    assert paths_of(repo, STALE) == [near]
    assert paths_of(repo, STALE, "out/9/a1/b") == [deep]


def test_a_tree_that_is_not_ignored_is_never_given_up_in_silence(repo, monkeypatch):
    monkeypatch.setattr(search, "IGNORED_BUDGET", 10)
    monkeypatch.setattr(search, "UNTRACKED_BUDGET", 20)
    repo.write("out/a/b/c/d/e/f/g", "")
    assert "out is too large" in repo.run().stderr


def test_another_repository_is_checked_on_its_own(repo):
    inner = Project(repo.root.parent / "library", repo.home).init()
    write_stale(inner, HANDBOOK)
    inner.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root.as_uri(), "lib")
    repo.git("clone", inner.root.as_uri(), "scratch")
    assert repo.rules() == repo.rules("--staged") == {}
    assert paths_of(repo, STALE, "lib") == paths_of(repo, STALE, cwd="lib") == [HANDBOOK]


def test_an_ignored_vendor_folder_is_someone_elses(repo):
    for folder in ("vendor/acme", "api/vendor/acme"):
        repo.write(f"{folder}/.claude/memory/a.md", token())
    assert len(repo.findings(rule="secret")) == 2
    repo.write(".gitignore", "vendor/\n")
    assert repo.rules() == {}
