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
    "fence": "```sh\njust build",
}
SOUND = [
    r"Split on `\n\n- `, then on `\n## ` and `\n`.",
    r"The tool is in C:\new\notes\nightly.",
    "A feed has <content>text</content>\n",
    "(The other notes say why.)",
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
    ],
    ids=["open front matter", "blank front matter", "pasted into itself"],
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
