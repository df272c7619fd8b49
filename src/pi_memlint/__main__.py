"""The `pi-memlint` command, and `python -m pi_memlint`."""

import gc
import os
import sys

_CLAUDE_HOOK = ["guard", "claude"]


def run() -> None:
    # Collecting garbage while importing, and tearing down at exit, would add a fifth to the hook.
    gc.set_threshold(200_000, 20, 100)
    event = sys.stdin.buffer.read() if sys.argv[1:] == _CLAUDE_HOOK and not os.isatty(0) else None
    if event is not None and _passes_as_other_work(event):
        os._exit(0)
    from pi_memlint.cli import console
    from pi_memlint.cli.main import main

    console.prepare_streams()
    if event is not None:
        from pi_memlint.cli.plumbing import answer_claude

        os._exit(answer_claude(event))
    os._exit(main(sys.argv[1:]))


def _passes_as_other_work(event: bytes) -> bool:
    """Claude Code starts us twice for every call, and nearly all need nothing more loaded."""
    import json

    from pi_memlint.guard.claude import Event

    try:
        return Event(json.loads(event)).pass_if_other_work()
    except Exception:
        return False  # The full answer meets the same fault, and tells of it.


if __name__ == "__main__":
    run()
