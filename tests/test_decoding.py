import unicodedata

import pytest

from pi_memlint.decoding import decode
from support import HANDBOOK, entry, token

CHINESE = "# 部署\n\n只走流水线，不要手动发布。\n"


@pytest.mark.parametrize(
    ("text", "saved_as", "encoding", "certain"),
    [
        (CHINESE, "utf-8", "utf-8", True),
        (CHINESE, "utf-8-sig", "utf-8", True),
        (CHINESE, "utf-16", "utf-16-le", True),
        (CHINESE, "utf-32", "utf-32-le", True),
        ("# Notes\n\nNo mark.\n", "utf-16-be", "utf-16-be", True),
        (CHINESE, "gbk", "gb18030", True),
        ("# 部署\n\n請不要手動發布這個專案。\n", "cp950", "big5hkscs", True),
        ("デプロイの前にマイグレーションを実行する。\n", "cp932", "cp932", True),
        ("배포 전에 마이그레이션을 실행한다.\n", "cp949", "cp949", True),
        ("Перед выкладкой запусти миграции.\n", "cp1251", "cp1251", False),
        ("Lưu y\u0301: đươ\u0323c\n", "cp1258", "cp1258", False),
        ("It’s a café — déjà vu.\n", "cp1252", "cp1252", False),
    ],
)
def test_encodings(text, saved_as, encoding, certain):
    data = text.encode(saved_as)
    source = decode(data)
    assert (source.text, source.encoding, source.certain) == (text, encoding, certain)
    assert source.encode(source.raw) == data


@pytest.mark.parametrize(
    ("data", "newline", "second"),
    [(b"a\r\nb\r\nc", "\r\n", "b\r\n"), (b"a\rb\rc", "\r", "b\r"), (b"a\r\nb\nc", "\n", "b\n")],
)
def test_line_ends(data, newline, second):
    source = decode(data)
    assert (source.text, source.newline, source.original((2, 4))) == ("a\nb\nc", newline, second)


def test_a_damaged_byte_is_kept_for_writing():
    data = CHINESE.encode() + b"\xff"
    source = decode(data)
    assert (source.text, source.is_utf8) == (CHINESE + "\ufffd", False)
    assert source.encode(source.raw) == data


def test_binary_data_is_no_text_but_a_stray_nul_is():
    assert decode(bytes(range(256)) * 4) is None
    assert decode(b"some\0 text").text == "some text"


def test_utf16_keeps_its_byte_order():
    data = ("\ufeff" + CHINESE).encode("utf-16-be")
    assert decode(data).text == CHINESE and decode(data).restores(data)


@pytest.mark.parametrize(
    "encodings",
    [("utf-16", "utf-8"), ("utf-8", "utf-16-le"), ("utf-8", "utf-16"), ("gbk", "utf-8")],
)
def test_fix_does_not_convert_a_file_of_two_encodings(repo, encodings):
    parts = (entry("部署", NOTES), "- Appended by another program: 记得备份\n\n")
    repo.write(HANDBOOK, data := b"".join(map(str.encode, parts, encodings)))
    repo.run("fix", "--select", "encoding")
    assert repo.files()[HANDBOOK] == data and repo.rules()["encoding"] == "warning"
    assert "undated-entry" not in repo.rules()


@pytest.mark.parametrize(
    "saved",
    [
        "Ask 张伟 about it.".encode("gbk"),
        "voilà, ¿sí? año".encode("cp1252"),
        "好的".encode() + b"\xff",
    ],
)
def test_a_lost_note_in_an_uncertain_encoding_comes_back_byte_for_byte(piagent, saved):
    piagent.append(HANDBOOK, entry("Deploys", f"Use {token()}."))
    piagent.write(HANDBOOK, piagent.files()[HANDBOOK] + saved + b"\n")
    piagent.run("check")
    piagent.run("restore")
    assert sum(saved in data for data in piagent.files().values()) == 1
    (piagent.root / HANDBOOK).unlink()
    piagent.run("restore")
    (restored,) = (data for data in piagent.files().values() if saved in data)
    assert b"Use [REDACTED_SECRET]." in restored and "lost-notes" not in piagent.rules()


def test_a_secret_that_cannot_be_redacted_is_not_called_fixable(repo):
    repo.write(HANDBOOK, entry("Note").encode() + f"key {token()}\r\n".encode("utf-16"))
    assert [found["fixable"] for found in repo.findings(rule="secret")] == [False]


def test_lines_that_end_in_cr_have_a_past(repo):
    repo.write("src/old.py", "print(1)\n")
    repo.write(HANDBOOK, "# Memory\r\r## Paths\r\rSee `src/old.py`.\r")
    repo.commit("2026-05-01")
    repo.git("rm", "src/old.py")
    repo.commit()
    assert "dead-reference" in repo.rules()


def test_text_in_a_guessed_encoding_is_edited_in_place_but_never_moved(piagent):
    note = entry("Déploiement", "Le café est fermé après l’été.")
    piagent.write(HANDBOOK, data := f"## Entries\n{note}{entry('Other')}".encode("cp1252"))
    result = piagent.run("archive", f"{HANDBOOK}:3")
    assert result.status == 2 and "not certain" in result.stderr
    assert piagent.files()[HANDBOOK] == data
    assert piagent.run("renew", f"{HANDBOOK}:3").status == 0
    assert "après l’été".encode("cp1252") in piagent.files()[HANDBOOK]


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "gb18030": lambda text: text.encode("gb18030"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "spaces at line ends": lambda text: text.replace("\n", " \t\n").encode(),
    "plus bullets": lambda text: text.replace("\n- ", "\n+ ").encode(),
    "no-break spaces": lambda text: text.replace("# ", "#\xa0").replace("- ", "-\xa0").encode(),
    "wide spaces": lambda text: text.replace("# ", "#\u3000").replace("- ", "-\u3000").encode(),
}
NOTES = "旧的发布流程已经停用，请改用新的流水线，并且通知值班的同事。"
FILES = {
    HANDBOOK: "## Entries\n"
    + entry("发布", NOTES, recorded="2026-01-01")
    + entry("Thử", recorded=None)
    + entry("Freeze", TTL="1w"),
    ".pi/memory/发布--流水线.md": "# 发布\n\n关键词：流水线\n"
    f"- Cập nhật: 2026-01-01\n\n{NOTES * 2}\n",
    ".pi/memory.md": f"{NOTES}\n§\n2026-01-01: 先看监控。\n§\n- TTL: 5m\n",
    ".claude/memory/a.md": f"---\nname: a\nexpires: 2026-01-01\n---\n\n{NOTES}\n",
    ".claude/memory/MEMORY.md": f"# 索引\n\n- a.md\n- [乙](b.md) — {NOTES}\n- `c.md`\n",
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_the_findings_do_not_depend_on_how_files_were_saved(plain, save):
    def findings(encode):
        for path, text in FILES.items():
            plain.write(path, encode(text))
        found = plain.findings("--ignore", "encoding")
        return [(f["path"], f["line"], f["rule"], f["severity"]) for f in found]

    clean = findings(str.encode)
    assert {path for path, *_ in clean} == FILES.keys()
    assert findings(save) == clean
