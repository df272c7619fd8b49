"""Parses and scans half of a large store in a second process."""

import marshal
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from pi_memlint.analysis import Analyser, Hazard
from pi_memlint.memory.file import MemoryFile


def analyse_in_two(files: Sequence[MemoryFile], analyser: Analyser) -> None:
    """Fill the cache for these files. If anything fails, they are only analysed later, as usual."""
    # Elsewhere, forking is missing or not safe.
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        return
    _analyse(files[:1])  # Both processes then have the libraries loaded.
    with suppress(OSError, ValueError, EOFError):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                _analyse(files[1::2])
                with open(writing, "wb") as pipe:
                    pipe.write(marshal.dumps(analyser.cache.results))
            finally:
                os._exit(0)
        os.close(writing)
        try:
            with open(reading, "rb") as answer:
                _analyse(files[2::2])
                analyser.cache.add(marshal.loads(answer.read()))
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _analyse(files: Sequence[MemoryFile]) -> None:
    for file in files:
        _ = file.document, file.secrets, file.secrets_in_name
        for hazard in get_args(Hazard):
            if file.tracked or hazard != "personal":
                file.hazards(hazard)
