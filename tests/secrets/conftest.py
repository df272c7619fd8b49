import marshal

import pytest

from pi_memlint.secrets.rulebook import load_rulebook
from pi_memlint.secrets.scanner import Scanner


@pytest.fixture(scope="session")
def rulebook():
    """As the scanner gets it in use: back from the cache."""
    return marshal.loads(marshal.dumps(load_rulebook()))


@pytest.fixture(scope="session")
def scanner(rulebook):
    return Scanner(rulebook)
