"""Wherever a secret is planted, nothing that is printed or stored holds it."""

import json
import random

import pytest

from pi_memlint.report import FORMATS
from samples import change_profile, index_of, node, write_index
from support import CONFIG, HANDBOOK, LOCAL, PROFILE, STORE, entry, token


def in_notes(project, secret):
    pad = "word " * random.Random(secret()).randrange(1, 14)
    notes = [
        entry(f"{pad}{secret()}", recorded="2020-01-01"),
        entry("Text", f"{pad}令牌{secret()}。[a](gone.md) {pad}{secret()} \u202e"),
        entry("Fields", recorded=None, Recorded=secret(), TTL=secret(), Category=secret()),
        entry("Binding", Applies_To=f"branch {secret()}"),
        entry("Link", f"[{secret()}](docs/{secret()}.md) and `src/{secret()}.py`"),
        entry("Comment", f"<!-- pi-memlint: ignore {secret()} -- {secret()} -->"),
        entry("Allowed", f"[a](gone.md) {secret()} <!-- pragma: allowlist secret -->"),
        entry(twice := f"Twice {secret()}") + entry(twice),
    ]
    project.append(HANDBOOK, "".join(notes))


def in_names(project, secret):
    topic = secret()
    names = [f"{topic}--a,b.md", f"{topic}--c.md", f"db--{secret()},e.md", f"x {secret()}.md"]
    for name in (*names, f"{secret()}/note.md", f"{secret()}.db", f"daily/{secret()}.md"):
        project.write(f"{STORE}/{name}", "Undated.\n")
    project.write(HANDBOOK, index_of(f"{secret()}--gone.md", names[0]))
    project.write(f".pi/sessions/{secret()}.jsonl", "{}\n")
    project.write(f".claude/agent-memory/{secret()}/MEMORY.md", "Undated.\n")
    project.set_up_piagent(folder := secret())
    project.write(f"{folder}/.pi/.gitignore", "")


def in_json(project, secret):
    memory = {"mode": secret(), secret(): 1, "externalPackages": [secret()], "localDir": secret()}
    change_profile(project, extends=secret(), memory=memory, contextIndex={"maxNodes": secret()})
    twice = json.dumps(secret())
    project.write(PROFILE, project.read(PROFILE).replace("{", f"{{{twice}: 1, {twice}: 2,", 1))
    edge = {"from": secret(), "to": f"a\n{secret()}", "kind": secret()}
    nodes = [node(secret(), path=f"../{secret()}", citations=[]), node(path=f"src/{secret()}.ts")]
    write_index(project, nodes=nodes, edges=[edge], updatedAt=secret())
    project.write(f"{LOCAL}/facts.jsonl", json.dumps({secret(): secret()}))


def in_configuration(project, secret):
    project.write(
        CONFIG,
        f'stores = ["{secret()}"]\nexclude = ["{secret()}"]\n[ttl]\n{secret()} = "1y"\n'
        f'[secrets]\nallow = ["{(allowed := secret())}"]\npatterns = {{ a = "{secret()}" }}\n',
    )
    project.append(HANDBOOK, entry(allowed, recorded="2020-01-01"))


class Secrets:
    """Hands out new secrets, and knows any telling piece of them again."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._pieces = set()

    def __call__(self):
        value = token(self._random.random())
        self._pieces |= {value[start : start + 8].lower() for start in range(4, len(value) - 7, 4)}
        return value

    def found_in(self, text):
        lowered = text.lower()
        return [line for line in lowered.split("\n") if any(p in line for p in self._pieces)]


def stored(project):
    files = (path for path in (project.root / ".git/pi-memlint").rglob("*") if path.is_file())
    return "\n".join(f"{path.name}\n{path.read_bytes().decode('latin-1')}" for path in files)


@pytest.mark.parametrize("plant", [in_notes, in_names, in_json, in_configuration])
def test_no_report_or_stored_file_holds_a_secret(piagent, plant):
    secrets = Secrets(plant.__name__)
    plant(piagent, secrets)
    piagent.write("off.toml", '[rules]\nsecret = "off"\n')
    runs = [["--format", name] for name in FORMATS]
    runs += [["--ignore", "secret"], ["--config", "off.toml", "--format", "json"]]
    results = [piagent.run("check", *run) for run in runs]
    assert secrets.found_in(stored(piagent)) == []
    piagent.git("add", "--all", "--force")
    results.append(piagent.run("check", "--staged"))
    piagent.commit()
    results += [piagent.run("check", "--history"), piagent.run("check", "--ref", "HEAD")]
    assert all(result.status != 2 for result in results) and results[0].stdout
    assert secrets.found_in("\n".join([*(r.output for r in results), stored(piagent)])) == []


def test_nor_does_the_message_of_a_run_that_fails(repo):
    secret = Secrets("failures")
    results = [repo.run("check", *given, secret()) for given in ([], ["--ref"], ["--select"])]
    for text in (
        "{0} = 1",
        "[rules]\n{0} = 'off'",
        "[ttl]\n{0} = '{0}'",
        "[{0}]\n[{0}]",
        "a = {0}",
    ):
        repo.write(CONFIG, text.format(secret()))
        results.append(repo.run("check"))
    assert {result.status for result in results} == {2}
    assert secret.found_in("".join(result.output for result in results)) == []


def test_a_password_is_masked_where_it_is_repeated_without_its_cue(piagent):
    password = "Kx7" + "vq2Lm9"
    piagent.append(HANDBOOK, entry("Login", f"The staging password is {password}"))
    for padding in range(44, 60, 3):
        note = entry(f"{'字' * padding}{password}字字", recorded="2020-01-01")
        piagent.write(f"{LOCAL}/{padding}.md", note)
    piagent.write(f"{LOCAL}/{password}.md", entry(password, recorded="2020-01-01"))
    for name in ("text", "json"):
        assert password[:4] not in piagent.run("check", "--format", name).output


@pytest.mark.parametrize("source", ["a configured pattern", "another note"])
def test_every_command_masks_what_check_masks(piagent, source):
    value = "shop-" + "4471902263" if source == "a configured pattern" else "Kx7" + "vq2Lm9"
    piagent.write(CONFIG, '[secrets]\npatterns = { shop = "shop-[0-9]{10}" }\n')
    piagent.append(HANDBOOK, entry("Login", "The staging password is " + "Kx7" + "vq2Lm9"))
    path = f"{LOCAL}/about {value}.md"
    piagent.write(path, entry("Old", recorded="2020-01-01") + entry("Other"))
    commands = [
        *(["renew", f"{path}:2"], ["undo"], ["archive", f"{path}:2"], ["undo"], ["baseline"]),
        *(["status"], ["status", "--format", "json"], ["share", path, "--yes"], ["unshare", path]),
        *(["renew", f"{path}:999"], ["split", path], ["check", f"{path}.absent"], ["undo", value]),
        *(["check", f"--{value}"], ["explain", value], ["fix", "--unsafe", "--diff"]),
    ]
    assert [command for command in commands if value in piagent.run(*command).output] == []


def test_a_token_that_only_git_knows_is_masked(piagent):
    piagent.write("src/old.py", "".join(f"value_{n} = {n}\n" for n in range(9)))
    piagent.commit("2026-05-01")
    piagent.append(HANDBOOK, entry("Code", "See `src/old.py`.", recorded="2026-05-02"))
    piagent.git("mv", "src/old.py", f"src/{token()}.py")
    piagent.commit("2026-05-03")
    shown = piagent.run("check").output
    assert "was renamed" in shown and token() not in shown
