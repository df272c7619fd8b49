"""Each kind of claim in the forms that notes give it, and the changes that leave it true."""

import json

import pytest

from support import CONFIG

NOTE = ".serena/memories/shop.md"
TRUTH = "dead-symbol,changed-value,moved-line,dead-reference"
CODE = "".join(f"step_{number} = {number}\n" for number in range(10))


def packages(**listed):
    return json.dumps({"devDependencies": listed})


def python_needs(requirement):
    return f"[project]\ndependencies = ['{requirement}']\n"


def change(repo, body, files, path=NOTE):
    """Commit a note, then a change. `files` gives each file before and after; None is no file."""
    repo.write(path, f"# Shop\n\n{body}\n")
    for side, day in enumerate(("2026-05-01", "2026-05-20")):
        for name, texts in files.items():
            if texts[side] is None:
                (repo.root / name).unlink(missing_ok=True)
            else:
                repo.write(name, texts[side])
        repo.commit(day)
    repo.git("clean", "-d", "--force")
    return said(repo)


def said(repo, *options):
    cold, warm = (repo.findings("--select", TRUTH, *options) for _ in range(2))
    assert warm == cold
    return [f"{finding['severity']}: {finding['message']}" for finding in warm]


def gone(path):
    return {path: (CODE, None)}


def moved(old, new):
    return {old: (CODE, None), new: (None, CODE)}


def kept(path, text):
    return {path: (text, text)}


PAY = {"pay.ts": ("export function chargeCard() {}\n", "export {};\n")}
JEST = {"package.json": (packages(jest="^29.1.0"), packages(vitest="^3.0.0"))}
REACT_19 = kept("package.json", packages(react="^19.1.0", next="15.0.3", uuid="^9.0.0"))

WARNED = [
    (
        "It uses Vue v2.",
        {"package.json": (packages(vue="^2.7.0"), packages(vue="^3.5.0"))},
        "`Vue` is 3 now",
    ),
    (
        "Uses Flask 2.",
        {"requirements/base.txt": ("flask==2.3.1", "flask==3.0.0")},
        "`Flask` is 3 now",
    ),
    (
        "```sh\nrm -r out && docker run --rm app tools/seed.js\n```",
        gone("tools/seed.js"),
        "was deleted",
    ),
    ("Run `make -j4 V=1 smoke`.", {"Makefile": ("smoke:\n", "all:\n")}, "the target `smoke`"),
    ("```sh\nnode ./tools/seed.js; ls\n```", gone("tools/seed.js"), "`tools/seed.js` was deleted"),
    ("See **web/theme/** first.", gone("web/theme/a.css"), "`web/theme/` was deleted"),
    ("- /web/site.config.js", gone("web/site.config.js"), "`web/site.config.js` was deleted"),
    (
        "```\nshop/\n  jobs/\n    mail.py  # Daily\n```",
        moved("jobs/mail.py", "mail.py") | kept("jobs/a.py", "1"),
        "`jobs/mail.py` was moved to `mail.py`",
    ),
    (
        "```\n└── jobs/\n    ├── a.py\n    └── b.py\n```",
        gone("jobs/a.py") | gone("jobs/b.py"),
        "`jobs/` was deleted",
    ),
    ("```ts\nawait chargeCard(order);\nchargeCard(tip);\n```", PAY, "`chargeCard` was removed"),
    (
        "Use `chargeCard`.",
        {"pay.ts": (PAY["pay.ts"][0], "/* No chargeCard. */\n")},
        "`chargeCard` was removed",
    ),
    (
        "```js\nconst pageSize = 20;\n```",
        {"a.js": ("const pageSize = 20;", "const pageSize = 5;")},
        "is 5 now",
    ),
    (
        "| Vue | 3.4 |",
        {"package.json": (packages(vue="^3.4.1"), packages(vue="^3.5.0"))},
        "is 3.5 now, not 3.4",
    ),
    (
        '```json\n{"vue": "^2.7.0"}\n```',
        {"package.json": (packages(vue="^2.7.0"), packages(vue="^3.5.1"))},
        "is 3.5.1 now",
    ),
    (
        "Pinned: `httpx==0.27.0`",
        {"pyproject.toml": (python_needs("httpx==0.27.0"), python_needs("httpx (==0.27.2)"))},
        "is 0.27.2 now",
    ),
    (
        "```\nFROM node:20-alpine\n```",
        {"Dockerfile": ("FROM node:20-alpine", "FROM node:22-alpine")},
        "is 22 now",
    ),
    (
        "It runs on Python 3.11.",
        {"environment.yml": ("dependencies: [python=3.11]", "dependencies: [python=3.12]")},
        "is 3.12 now",
    ),
    (
        "It is a React 18 app.",
        {"pnpm-workspace.yaml": ("catalog: {react: ^18.3.1}", "catalog: {react: ^19.0.0}")}
        | kept("package.json", packages(react="catalog:")),
        "is 19 now",
    ),
    ("It is a React 17 app.", REACT_19, "package.json allows none that is older"),
    (
        "Jest runs the tests.",
        JEST | kept("web/package.json", packages(**{"@testing-library/jest-dom": "6"})),
        "no longer uses `jest`",
    ),
    (
        "Install with `poetry install`.",
        {"poetry.lock": ("", None), "uv.lock": (None, "")} | kept(".gitignore", "poetry.toml"),
        "poetry.lock was deleted",
    ),
    (
        "Run `make smoke`.",
        {"Makefile": ("smoke:\n", None), "justfile": (None, "smoke:\n")}
        | kept("docs/Makefile", "%: Makefile\n"),
        "justfile has one",
    ),
    (
        "Run `uv run shop-seed`.",
        {"pyproject.toml": ("[project.scripts]\nshop-seed = 'a:b'", "")},
        "the script `shop-seed`",
    ),
]

LIKELY = [
    ("Refunds reuse chargeCard too.", PAY, "`chargeCard` was removed"),
    (
        "Pass `--dry-run` first.",
        {"cli.py": ("add('--dry-run')", "add('--plan')")},
        "`dry-run` was removed",
    ),
    (
        "Run `./release.sh`.\n\nThen `bash ./release.sh` again.",
        kept("a.py", CODE),
        "no commit has had the script `release.sh`",
    ),
    ("Each job has a `task.md`.", gone("a/task.md") | gone("b/task.md"), "`task.md` was deleted"),
    ("New ones go in `jobs/<name>.py`.", gone("jobs/a.py"), "`jobs/` was deleted"),
    (
        "It is on Vue 3.4.1.",
        {"package.json": (packages(vue="3.4.1"), packages(vue="3.4.2"))},
        "is 3.4.2 now",
    ),
]

SILENT = [
    ("Since React 18, updates are batched. It works with React 18 and 19.", REACT_19),
    ("It is a React 18 app.", REACT_19 | kept("admin/package.json", '{"react": "^18",')),
    ("The cache is Redis 6.", kept("requirements.txt", "redis==7.0.0")),
    ("Use a black background.", {"requirements.txt": ("black", "ruff")}),
    ("Run `yarn install`.", {"yarn.lock": ("", None), ".gitignore": (None, "*.lock")}),
    ("Run `make smoke`.", {"Makefile": ("smoke:\n", ".DEFAULT:\n\tjust $@\n")}),
    ("```sh\nMAX_SIZE=5 python a.py\n```", {"a.py": ("MAX_SIZE = 5", "MAX_SIZE = 9")}),
    ("```sh\nrm -f tools/seed.js\n```", gone("tools/seed.js")),
    ("```diff\n-chargeCard()\n```", PAY),
    (
        "```js\nconst cartTotal = 1;\n```",
        {"a.js": ("function f() {\n  const cartTotal = 2;\n}", "")},
    ),
    ("```js\nfakeOrder()\n```", {"tests/a.js": ("function fakeOrder() {}", "")}),
    ("Use `chargeCard`.", {"pay.ts": (PAY["pay.ts"][0], "call('//', chargeCard);\n")}),
    (
        "Pass `--dry-run`.",
        {"cli.py": ("add('--dry-run')", ""), "run.sh": (None, "cli --dry-run=1")},
    ),
    ("`pay.py` is split, see `cards.py`.", moved("pay.py", "cards.py")),
    ("It is on Vue 3.4.", {"package.json": (packages(vue="~3.4.1"), packages(vue="^3.2.0"))}),
    ("It is on Vue 2.", {"package.json": (packages(vue="^2.7.0"), '{"vue": "^3",')}),
    (
        "It runs on Node 20.",
        {".nvmrc": ("20", "22")} | kept("package.json", '{"engines": {"node": ">=18"}}'),
    ),
    ("It is on Postgres 14.", kept("compose.yml", "services: {db: {image: 'postgres:16'}}")),
    ("Ids are uuid v4. Take the next 5 steps. Next 2: tidy up.", REACT_19),
    ("It is on React 19.0.", REACT_19),
    ("A host's React 18 sits beside our React 19.", REACT_19),
    ("Jest runs the tests.", JEST | kept("ci.sh", "npx jest")),
    ("Never run Jest here.", JEST),
    ("Run `npm install`.", {"package-lock.json": ("{}", None), "yarn.lock": (None, "")}),
    (
        "Run `npm run seed`.",
        {"package.json": ('{"scripts": {"seed": "x"}}', '{"scripts": {"seed": "x",')},
    ),
    ("Run `make smoke`.", {"Makefile": ("smoke:\n", "SUITES = unit smoke\n$(SUITES):\n")}),
    ("Run `python scripts/mine.py`.", kept(".gitignore", "scripts/mine.py")),
    ("Run `python scripts/seed.py`.", kept("api/scripts/seed.py", CODE)),
]


@pytest.mark.parametrize(
    ("severity", "body", "files", "words"),
    [*(("warning", *case) for case in WARNED), *(("info", *case) for case in LIKELY)],
)
def test_what_is_untrue(repo, severity, body, files, words):
    (message,) = change(repo, body, files)
    assert message.startswith(severity) and words in message


@pytest.mark.parametrize(("body", "files"), SILENT)
def test_what_needs_nothing_done(repo, body, files):
    assert change(repo, body, files) == []


def test_the_dead_names_of_a_block_are_one_finding_that_gives_them_all(repo):
    code = "export function chargeCard() {}\nexport function refundCard() {}\n"
    (message,) = change(repo, "```\nchargeCard()\n\nrefundCard()\n```", {"a.ts": (code, "")})
    (finding,) = repo.findings(rule="dead-symbol")
    assert "`refundCard`" in message and (finding["line"], finding["end_line"]) == (4, 6)
    repo.run("baseline")
    assert said(repo) == []


def test_a_nested_file_speaks_of_its_own_manifests(repo):
    files = kept("old/package.json", packages(vue="^2.7.0"))
    files["web/package.json"] = packages(vue="^2.7.0"), packages(vue="^3.5.0")
    assert len(change(repo, "It is on Vue 2.", files, "web/AGENTS.md")) == 1


def test_a_plan_is_info_whatever_the_configuration_says(repo):
    repo.write(CONFIG, '[rules]\ndead-symbol = "error"\n')
    (message,) = change(repo, "Edit `chargeCard`.", PAY, ".serena/memories/refund-plan.md")
    assert message.startswith("info")


@pytest.mark.parametrize("is_private", [False, True])
@pytest.mark.parametrize("body", ["It is a React 17 app.", "Run `sh scripts/up.sh`."])
def test_renewing_settles_what_never_was_right(repo, body, is_private):
    repo.write(".gitignore", ".serena/" if is_private else "")
    assert len(change(repo, f"## Stack\n\n{body}", REACT_19)) == 1
    repo.run("renew", f"{NOTE}:3")
    assert said(repo) == said(repo, "--today", "2026-07-20") == []


def test_a_script_on_another_branch_has_been_written(repo):
    assert len(change(repo, "Run `sh scripts/up.sh`.", {})) == 1
    repo.git("switch", "--create", "up")
    repo.write("scripts/up.sh", "true\n")
    repo.commit()
    repo.git("switch", "main")
    assert said(repo) == said(repo, "--no-cache") == []


def test_a_new_version_is_written_as_the_note_had_it(repo):
    change(repo, "On Vue 2.7.x.", {"package.json": (packages(vue="~2.7.1"), packages(vue="^3"))})
    repo.run("fix", "--unsafe")
    assert "On Vue 3.0.x." in repo.read(NOTE)


def test_a_likely_fault_comes_before_every_hint_and_stays_out_of_the_brief(repo):
    repo.write(".serena/memories/a.md", "# A\n\nUpdated: 2024-01-01\n\nFor now, 12 tests.\n")
    change(repo, "Refunds reuse chargeCard too.", PAY)
    assert json.loads(repo.run("review", "--format", "json").stdout)["items"][0]["path"] == NOTE
    assert repo.run("brief").stdout == ""


def test_the_brief_gives_every_fault_of_a_note(repo):
    names = [f"POOL_{letter}_SIZE" for letter in "ABCDE"]
    before, after = ("".join(f"{name} = {size}\n" for name in names) for size in (1, 2))
    change(repo, f"```\n{before}```", {"pools.py": (before, after)})
    brief = repo.run("brief").stdout
    assert all(f"`{name}` is 2 now" in brief for name in names) and "correct" in brief


def test_no_fix_breaks_a_command(repo):
    body = "```sh\ncd jobs && python mail.py\n```"
    assert len(change(repo, body, moved("jobs/mail.py", "notify/email.py"))) == 1
    repo.run("fix", "--unsafe")
    assert body in repo.read(NOTE)
