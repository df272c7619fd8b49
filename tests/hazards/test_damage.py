import pytest

from support import HANDBOOK, entry, sentence

NOTE = ".pi/memory/team/note.md"
DAMAGED = {
    "placeholder": "[... existing notes unchanged ...]",
    "comment": "<!-- rest of the file omitted for brevity -->",
    "ellipsis": "... (previous entries remain the same)",
    "chinese": "（其余内容保持不变）",
    "escapes": r"Steps:\n\n- Build\n- Push",
    "markup": "It retries.</content>",
    "decoding": "CafÃ© menu â€” closed",
    "cut by Pi": "[Showing lines 1-40 of 260. Use offset=41 to continue.]",
    "cut at a limit": "[220 more lines in file. Use offset=41 to continue.]",
    "cut in the middle": "... [1234 lines truncated] ...",
    "reasoning": "<think>\nThey want a summary.\n</think>\n\nDeploy from the tag.",
    "reasoning on a line": "<thinking>They want a summary.</thinking> Deploy from the tag.",
    "reasoning in brackets": "[THINK]They want a summary.[/THINK] Deploy from the tag.",
    "reminder": "<system-reminder>This file was read in part.</system-reminder>",
    "end of reasoning": "</think>",
    "read as GBK": "发布之后需要手动清理缓存。".encode().decode("gbk", "replace"),
    "numbered": "    12\t## Steps\n    13\t\n    14\t- Build",
    "numbered with arrows": "1→- Build\n2→- Push\n3→- Tag",
    "numbered with bars": "1 | # Steps\n2 |\n3 | Build it",
    "fence": "```sh\njust build",
}
SOUND = [
    r"Split on `\n\n- `, then on `\n## ` and `\n`.",
    r"The tool is in C:\new\notes\nightly.",
    "A feed has <content>text</content>\n",
    "(The other notes say why.)",
    "Strip <think> blocks, as in <think>…</think>",
    "<think> tags come first in its replies.",
    "The reader ends with [Showing lines 1-40 of 260.] when it cuts.",
    "1 | - | none\n2 | - | none\n3 | # | hash",
    "1\tweb\n2\tdatabase\n3\tcache",
    "```\n1\t# Steps\n2\t\n3\t- Build\n```",
    "錯誤鍵值會鎖定緩存，發佈之後需要手動清理。缓存的有效时间是十分钟。",
    "Âm thanh đã TẮT; NÃO é “bom”… voilà…",
    "```\n# ... rest of the file unchanged ...\n```",
    "- Run:\n  ```sh\n  just build\n  ```",
]


@pytest.mark.parametrize("text", DAMAGED.values(), ids=DAMAGED)
def test_damage_is_one_warning(piagent, text):
    piagent.append(HANDBOOK, entry("First", text) + entry("Second"))
    assert [(f["rule"], f["line"]) for f in piagent.findings()] == [
        ("damaged-note", piagent.line_of(HANDBOOK, text))
    ]


@pytest.mark.parametrize("text", SOUND)
def test_text_that_only_looks_damaged(piagent, text):
    piagent.append(HANDBOOK, entry("Note", text))
    assert piagent.findings() == []


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: deploys\ntype: project\n\nFrom the tag.\n",
        '---\nname: ""\ndescription:\ntype: project\n---\n\nFrom the tag.\n',
        "# Notes\n" + "".join(map(entry, "ab")) + "# Notes\n" + "".join(map(entry, "abc")),
        "# Notes\n\nWhat we have learned.\n\n## A\n\nOne.\n\n" * 2 + "## B\n\nTwo.\n",
    ],
    ids=["open front matter", "blank front matter", "pasted into itself", "pasted head"],
)
def test_damage_to_a_whole_file(plain, text):
    plain.write(NOTE, text)
    assert len(plain.findings(rule="damaged-note")) == 1


def test_fix_mends_only_what_is_certain(plain):
    misread = "Triển khai — 部署脚本".encode().decode("cp1252", "ignore")
    lossy = "数据库连接".encode().decode("cp1252", "ignore")
    plain.write(NOTE, entry("A", f"{misread}</content>") + entry("B", r"Steps:\n\n- Build\n- Push"))
    plain.append(NOTE, entry("C", f"{sentence(1)} {lossy}"))
    plain.run("fix")
    mended = plain.read(NOTE)
    assert "Triển khai — 部署脚本\n" in mended and "Steps:\n\n- Build\n- Push\n" in mended
    assert lossy in mended and len(plain.findings()) == 1


@pytest.mark.parametrize("damage", ["numbers", "GBK"])
def test_fix_takes_out_line_numbers_and_reads_gbk_again(plain, damage):
    meant = "# Steps\n\nUpdated: 2026-06-01\n\n- Build\n- 数据库连接池\n"
    lines = enumerate(meant.splitlines(keepends=True), 1)
    numbered = "".join(f"{number:6}\t{line}" for number, line in lines)
    plain.write(NOTE, numbered if damage == "numbers" else meant.encode().decode("gbk"))
    plain.run("fix")
    assert plain.read(NOTE) == meant
