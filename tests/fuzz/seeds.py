"""Sound inputs for each fuzz target to start from."""

import re
from pathlib import Path

_SAMPLES = sorted((Path(__file__).parent.parent / "markdown/samples").glob("*.txt"))
_FILES = [
    re.sub(r"⟦[^|]*\||⟧", "", sample)
    for file in _SAMPLES
    for sample in re.split(r"(?m)^=== .*\n", file.read_text("utf-8"))[1:]
]
_DATES = (
    "2026-03-04T05:06Z|2026年3月4日|ngày 4 tháng 3 năm 2026|March 4th, 2026|4 Mar 2026|3/4/2026"
)
_LIFETIMES = "30d|2-weeks|P1Y2M3D|3个月|30 ngày|never|5m|24h|three months (or so)"
_SAVED = {
    "缓存的键要带前缀。\r\n": ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030"),
    "café, déjà vu\r": ("utf-8", "cp1252", "utf-16-le"),
}

SEEDS = {
    "entries": [text.encode() for text in _FILES],
    "dates": [text.encode() for text in _DATES.split("|")],
    "lifetimes": [text.encode() for text in _LIFETIMES.split("|")],
    "decoding": [text.encode(name) for text, names in _SAVED.items() for name in names],
    "json_positions": [b'{"a": [1, 2.5e3, {"b": null}], "a": "\\u00e9\\"", "c": {"": true}}'],
    "records": [b"# pi-memlint shared, format 1\nnotes/a%20b.md " + b"0f" * 16 + b"\n"],
}
