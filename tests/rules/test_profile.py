from samples import change_profile, severities
from support import PROFILE


def test_schema_faults_point_at_their_line(piagent):
    change_profile(piagent, memory={"mode": "manuel", "handbookFil": "a.md"})
    mode, key = piagent.findings(rule="profile-schema")
    assert mode["line"] == piagent.line_of(PROFILE, "manuel") and '"assisted"' in mode["help"]
    assert key["line"] == mode["line"] + 1 and "`handbookFile`" in key["help"]


def test_documents_of_any_shape(piagent):
    valid = piagent.read(PROFILE)
    for text in ("", "null", "[]", "[" * 5000, valid.replace("\n}", ",\n}")):
        piagent.write(PROFILE, text)
        assert piagent.rules() == {"profile-schema": "error"}
    piagent.write(PROFILE, valid.replace("{", '{"projectId": "old",'))
    assert piagent.rules() == {"profile-schema": "warning"}


def test_policy(piagent):
    external = {"mode": "external-package"}
    pinned = ["npm:pi-memory@1.2.3", "npm:@pi/memory@1.2.3", "git:github.com/a/b@v1.0.0"]
    for memory, expected in (
        (external, ["warning"]),
        (external | {"externalPackages": pinned}, []),
        (
            external | {"externalPackages": ["npm:a", "npm:b@latest", "npm:c@^1.0.0"]},
            ["warning"] * 3,
        ),
        ({"mode": "manual", "externalPackages": pinned}, ["warning"]),
        ({"writePolicy": "task-trace"}, ["warning"]),
        ({"handbookFile": "../a.md", "localDir": "C:\\a", "summaryFile": "~/a.md"}, ["error"] * 3),
    ):
        change_profile(piagent, memory=memory)
        assert severities(piagent, "profile-policy") == expected, memory


def test_a_leftover_profile(piagent):
    piagent.write(".pi/company-profile.json", "{}")
    assert piagent.rules() == {"profile-policy": "warning"}
