"""Lets the user change a text in their editor."""

import os
import shlex
import subprocess
from contextlib import suppress

from pi_memlint.decoding import decode
from pi_memlint.errors import UserError
from pi_memlint.state import scratch_name, write_private


def edit_text(text: str, state_folder: str) -> str | None:
    """The text after the user has edited a private copy, or None if the editor failed."""
    is_windows = os.name == "nt"
    editor = (
        os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if is_windows else "vi")
    )
    path = scratch_name(state_folder, "md")
    write_private(path, f"{text}\n".encode())
    try:
        try:
            # Outside POSIX mode backslashes survive, but so do the quotes around a path.
            words = shlex.split(editor, posix=not is_windows)
            command = [word.strip('"') for word in words] if is_windows else words
            done = subprocess.run([*command, path], check=False)
        except (OSError, ValueError):
            raise UserError(
                f"cannot start the editor `{editor}`; set EDITOR to one that exists."
            ) from None
        with open(path, "rb") as file:
            source = decode(file.read())
        return source.text.rstrip("\n") if source and done.returncode == 0 else None
    finally:
        with suppress(OSError):
            os.unlink(path)
