import unicodedata

import pytest

from support import HANDBOOK, PROFILE, entry, token

SAVINGS = {
    "crlf": (lambda text: text.replace("\n", "\r\n").encode(), False),
    "bom": (lambda text: text.encode("utf-8-sig"), False),
    "nfd": (lambda text: unicodedata.normalize("NFD", text).encode(), False),
    "utf-16": (lambda text: text.encode("utf-16"), True),
    "gbk": (lambda text: text.encode("gbk"), True),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_has_the_same_findings_however_it_was_saved(piagent, saving):
    def places(found):
        return [(f["rule"], f["line"], f["fingerprint"]) for f in found if f["rule"] != "encoding"]

    piagent.append(HANDBOOK, entry("数据库连接 café", f"连接池 {token()}", "2020-01-01"))
    clean, (save, is_foreign) = piagent.findings(), SAVINGS[saving]
    piagent.write(HANDBOOK, save(piagent.read(HANDBOOK)))
    found = piagent.findings()
    assert places(found) == places(clean) != []
    assert [f["severity"] for f in found if f["rule"] == "encoding"] == ["warning"] * is_foreign


def test_a_byte_order_mark_is_an_error_in_the_profile(piagent):
    piagent.write(PROFILE, piagent.read(PROFILE).encode("utf-8-sig"))
    assert piagent.rules() == {"encoding": "error"}


def test_binary_markdown_is_not_passed_in_silence(piagent):
    piagent.write(HANDBOOK, bytes(range(256)) * 4)
    assert piagent.rules() == {"unreadable-file": "error"}
