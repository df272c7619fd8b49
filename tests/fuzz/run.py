"""Fuzzes one parser: `pip install atheris`, then `python tests/fuzz/run.py TARGET [-option=...]`.

Options are libFuzzer's. An input that fails is saved in the temporary folder; make it a test.
"""

import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

with atheris.instrument_imports(include=["pi_memlint"]):
    from fuzz.invariants import TARGETS
    from fuzz.seeds import SEEDS


def main(program, target="", *options):
    if target not in TARGETS:
        sys.exit(f"usage: {program} {'|'.join(TARGETS)} [-option=...]")
    corpus = Path(tempfile.mkdtemp(prefix=f"fuzz-{target}-"))
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    defaults = ["-max_total_time=180", "-max_len=2048", "-timeout=2", f"-artifact_prefix={corpus}-"]
    atheris.Setup([program, *defaults, *options, str(corpus)], TARGETS[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv)
