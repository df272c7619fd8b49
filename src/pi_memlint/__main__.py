"""The `pi-memlint` command, and `python -m pi_memlint`."""

import gc
import os
import sys


def run() -> None:
    # Collecting garbage while importing, and tearing down at exit, would add a tenth to the hook.
    gc.set_threshold(200_000, 20, 100)
    from pi_memlint.cli import console
    from pi_memlint.cli.main import main

    console.prepare_streams()
    status = main(sys.argv[1:])

    os._exit(status)


if __name__ == "__main__":
    run()
