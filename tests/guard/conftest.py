import pytest


@pytest.fixture
def guarded(piagent):
    assert piagent.spawn("pi-memlint", "init", "--hook", "none", "--agent", "pi").status == 0
    return piagent
