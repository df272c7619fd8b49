import re

from support import ROOT


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for path, heading in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", prose):
            target = page.parent / path
            assert target.exists(), f"{page.name}: {path}"
            wanted = f"# {heading.replace('-', ' ')}\n"
            assert not heading or wanted in target.read_text(encoding="utf-8").lower()
