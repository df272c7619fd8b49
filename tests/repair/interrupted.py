"""Runs pi-memlint, and makes something happen just before its Nth change to the file system.

python interrupted.py crash|full-disk|append N ARGUMENT...
"""

import errno
import os
import sys

from pi_memlint.cli.main import main

NOTE = "\n### Written meanwhile\n\n- Recorded: 2026-06-15\n\nThe agent did not wait.\n"
CRASHED = 77
NEVER_REACHED = 78


def interrupt(kind, remaining):
    def hook(event, arguments):
        creates = event == "open" and isinstance(arguments[0], str) and arguments[2] & os.O_EXCL
        if not (creates or event in ("os.rename", "os.link", "os.remove")) or "pycache" in str(
            arguments[0]
        ):
            return
        remaining[0] -= 1
        if kind == "crash" and remaining[0] == 0:
            os._exit(CRASHED)
        if kind == "full-disk" and remaining[0] <= 0 and event != "os.remove":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if kind == "append" and remaining[0] == 0:
            with open(".pi/memory/MEMORY.md", "ab") as handbook:
                handbook.write(NOTE.encode())

    sys.addaudithook(hook)


if __name__ == "__main__":
    countdown = [int(sys.argv[2])]
    interrupt(sys.argv[1], countdown)
    status = main(sys.argv[3:])
    sys.exit(NEVER_REACHED if countdown[0] > 0 else status)
