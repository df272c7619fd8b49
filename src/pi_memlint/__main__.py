"""`python -m pi_memlint`."""

from pi_memlint.cli.main import run

run()
