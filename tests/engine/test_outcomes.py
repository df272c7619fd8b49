from samples import severities
from support import CONFIG, HANDBOOK, entry, token


def fingerprints(project, text):
    project.write(HANDBOOK, text)
    return [found["fingerprint"] for found in project.findings()]


def test_a_fingerprint_follows_content_and_not_position(plain):
    old = entry("Old", recorded="2020-01-01")
    assert fingerprints(plain, old) == fingerprints(plain, entry("Above") + old) != []
    assert fingerprints(plain, old) != fingerprints(plain, f"{old}More.\n")
    assert len(set(fingerprints(plain, old + old))) == 3


def test_only_a_strong_secret_is_part_of_a_fingerprint(plain):
    def note(value):
        return entry("Login", f"The staging password is {value}", "2020-01-01")

    weak = fingerprints(plain, note("Kx7" + "vq2Lm9"))
    assert len(weak) == 2 and weak == fingerprints(plain, note("Zr4" + "tw8Np31x"))
    assert set(fingerprints(plain, note(token(1)))).isdisjoint(fingerprints(plain, note(token(2))))


def test_configured_levels_selection_and_exit_status(plain):
    plain.write(HANDBOOK, entry("Old", recorded="2020-01-01"))
    assert plain.run().status == 0
    assert plain.run("--fail-on", "warning").status == 1
    plain.write(CONFIG, '[rules]\nstale-entry = "error"\n')
    assert plain.run().status == 1
    assert (
        plain.run("--fail-on", "never").status == plain.run("--ignore", "stale-entry").status == 0
    )
    plain.write(CONFIG, '[rules]\nstale-entry = "off"\n')
    assert plain.rules() == {}
    assert plain.rules("--select", "secret,stale-entry") == {"stale-entry": "warning"}


def test_a_doubtful_case_is_never_raised(plain):
    plain.write(HANDBOOK, entry("Cookie", "It needs care.\n\nExpires: 2026-01-01"))
    for level, expected in (("error", "warning"), ("info", "info")):
        plain.write(CONFIG, f'[rules]\nexpired-entry = "{level}"\n')
        assert severities(plain, "expired-entry") == [expected]
