from samples import paths_of, severities, write_topic
from support import CONFIG, HANDBOOK, LOCAL, entry

RULE = "unreviewed-share"


def test_the_three_policies(piagent):
    topic = write_topic(piagent, "db--pool")
    piagent.write(f"{LOCAL}/mine.md", entry("Mine"))
    piagent.git("add", "--force", HANDBOOK, LOCAL)
    piagent.commit()
    for policy, expected in (
        ("reviewed", [HANDBOOK]),
        ("open", []),
        ("private", [HANDBOOK, topic]),
    ):
        piagent.write(CONFIG, f'sharing = "{policy}"\n')
        assert paths_of(piagent, RULE) == expected


def test_in_a_piagent_project_every_added_file_needs_a_review(piagent):
    moved = write_topic(piagent, "db--pool")
    piagent.commit()
    piagent.git("mv", moved, moved.replace("pool", "size"))
    piagent.git("add", added := write_topic(piagent, "api--rest"))
    assert paths_of(piagent, RULE, "--staged") == [added]


def test_elsewhere_only_the_first_commit_of_a_store_does(repo):
    repo.git("add", write_topic(repo, "db--pool"))
    assert severities(repo, RULE, "--staged") == ["error"]
    repo.commit()
    repo.git("add", write_topic(repo, "api--rest"))
    assert severities(repo, RULE, "--staged") == []


def test_adding_to_what_is_wrongly_tracked_blocks_the_commit(piagent):
    piagent.git("add", "--force", HANDBOOK)
    for policy in ("reviewed", "private"):
        piagent.write(CONFIG, f'sharing = "{policy}"\n')
        piagent.commit()
        piagent.append(HANDBOOK, entry(policy))
        piagent.git("add", "--update")
        assert severities(piagent, RULE, "--staged") == ["error"]


def test_an_overwritten_handbook_is_shown_by_the_hook_too(piagent):
    template = piagent.read(HANDBOOK)
    piagent.append(HANDBOOK, entry("Mine"))
    piagent.run("check")
    piagent.write(HANDBOOK, template + entry("Theirs"))
    piagent.git("add", "--force", HANDBOOK)
    piagent.commit()
    piagent.write("app.py", "")
    piagent.git("add", "app.py")
    result = piagent.run("check", "--staged")
    assert result.status == 0 and "warning[overwritten-memory]" in result.stdout
    piagent.write(f"{LOCAL}/mine.md", entry("Mine"))
    assert severities(piagent, "overwritten-memory") == []
