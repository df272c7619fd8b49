from samples import change_profile
from support import CONFIG, HANDBOOK, LOCAL, STORE, entry, token

NULL = "0" * 40
OTHER = f"{STORE}/notes/other.md"


def leak(project, seed=1, path=HANDBOOK):
    """Commits a secret, and then its removal. Returns the first commit."""
    project.write(path, entry("Key", token(seed)))
    commit = project.commit()
    project.git("rm", path)
    project.commit()
    return commit


def found(project, *arguments, **options):
    return {(f["path"], f["commit"]) for f in project.findings(*arguments, **options)}


def test_a_secret_added_and_removed_inside_the_range(repo):
    leak(repo, 1)
    commit = leak(repo, 2)
    (finding,) = repo.findings("--range", "HEAD~2..HEAD")
    assert (finding["rule"], finding["commit"]) == ("secret", commit)
    assert finding["help"].startswith("Rotate")
    assert len(repo.findings("--history")) == len(repo.findings("--range", f"{NULL}..HEAD")) == 2
    assert repo.findings("--range", "HEAD~1..") == []


def test_edits_renames_and_moves_do_not_bring_it_in_again(repo):
    repo.write(HANDBOOK, entry("Key", token()))
    first = repo.commit()
    repo.write(HANDBOOK, entry("Above") + entry("Key", token()))
    repo.commit()
    repo.write(HANDBOOK, entry("Above"))
    repo.write(OTHER, entry("Key", token()))
    repo.commit()
    repo.git("mv", OTHER, f"{STORE}/renamed.md")
    repo.commit()
    assert found(repo, "--history") == {(HANDBOOK, first)}
    assert found(repo, "--range", f"{first}..HEAD") == set()


def test_a_merge_answers_only_for_what_it_adds(repo):
    repo.git("switch", "--create", "side")
    repo.write(HANDBOOK, entry("Key", token(1)))
    side = repo.commit()
    repo.git("switch", "main")
    repo.commit()
    repo.git("merge", "--no-commit", "side")
    repo.append(HANDBOOK, entry("Evil", token(2)))
    repo.write(f"{LOCAL}/mine.md", "Mine.\n")
    merge = repo.commit()
    assert len(repo.findings("--history")) == 3
    expected = {(HANDBOOK, side), (HANDBOOK, merge), (f"{LOCAL}/mine.md", merge)}
    assert found(repo, "--history") == expected


def test_private_files_of_projects_that_are_gone(repo):
    for path in ("old/.pi/auth.json", f"old/{STORE}/daily/2026-06-01.md", "old/.pi/settings.json"):
        repo.write(path, "{}\n")
    repo.commit()
    repo.git("rm", "-r", "old")
    repo.commit()
    assert [f["severity"] for f in repo.findings("--history")] == ["error", "warning"]


def test_memory_where_an_old_profile_kept_it(piagent):
    change_profile(piagent, memory={"handbookFile": "docs/book.md"})
    base = piagent.commit()
    commit = leak(piagent, path="docs/book.md")
    change_profile(piagent, memory={})
    piagent.commit()
    for arguments in (["--history"], ["--range", f"{base}.."], ["--range", f"{base}..HEAD~1"]):
        assert found(piagent, *arguments) == {("docs/book.md", commit)}


def test_configured_stores_and_exclusions(repo):
    commit = leak(repo, 1, "notes/a.md")
    leak(repo, 2, f"examples/{HANDBOOK}")
    leak(repo, 3, f"node_modules/a/{HANDBOOK}")
    repo.write(CONFIG, 'stores = ["notes"]\nexclude = ["examples/**"]\n')
    assert found(repo, "--history") == {("notes/a.md", commit)}


def test_a_push_of_several_refs_and_a_deletion(repo):
    leak(repo, 1)
    clone = repo.clone()
    base, lines, expected = (
        clone.git("rev-parse", "HEAD"),
        [f"(delete) {NULL} refs/a {NULL}"],
        set(),
    )
    for seed, theirs in ((2, base), (3, NULL), (4, "1" * 40)):
        clone.git("switch", "--create", f"b{seed}", "main")
        expected.add((HANDBOOK, leak(clone, seed)))
        lines.append(f"refs/heads/b{seed} {clone.git('rev-parse', 'HEAD')} refs/heads/b {theirs}")
    pushed = "\n".join(lines).encode()
    assert found(clone, "--pre-push", "origin", "address", stdin=pushed) == expected
    assert clone.run("check", "--pre-push", stdin=lines[0].encode()) == (0, "", "")
    assert clone.run("check", "--pre-push", stdin=b"nonsense").status == 2


def test_a_push_under_pre_commit(repo):
    first, second = leak(repo, 1), leak(repo, 2)
    for variables, commits in (
        ({"PRE_COMMIT_FROM_REF": first, "PRE_COMMIT_TO_REF": "HEAD"}, {second}),
        ({"PRE_COMMIT_LOCAL_BRANCH": "refs/heads/main"}, {first, second}),
        ({"PRE_COMMIT_FROM_REF": first, "PRE_COMMIT_TO_REF": NULL}, set()),
    ):
        assert {commit for _, commit in found(repo, "--pre-push", env=variables)} == commits


def test_a_shallow_clone_checks_what_is_there_and_warns(repo):
    leak(repo)
    result = repo.clone("--depth=2").run("check", "--history")
    assert result.status == 1 and "shallow" in result.stderr
    result = repo.clone("--depth=1", name="one").run("check", "--range", "HEAD~5..HEAD")
    assert result.status == 2 and "--unshallow" in result.stderr


def test_a_partial_clone_reports_what_it_lacks(repo):
    leak(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    assert repo.clone("--filter=blob:none").rules("--history") == {"unreadable-file": "error"}


def test_a_bare_repository_whose_head_names_no_branch(repo):
    commit = leak(repo)
    bare = repo.clone("--bare")
    bare.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    assert found(bare, "--history") == {(HANDBOOK, commit)}


def test_no_commits_and_no_range(plain):
    assert plain.init().run("check", "--history").status == 0
    for written in ("HEAD", "a..b", "--output=x..HEAD"):
        assert plain.run("check", f"--range={written}").status == 2
