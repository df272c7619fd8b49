"""`pi-memlint schema`."""

from argparse import ArgumentParser, Namespace

from pi_memlint.cli import console
from pi_memlint.config.schema import json_schema

EXAMPLES = """
  pi-memlint schema > .pi-memlint.schema.json
"""


def configure(_parser: ArgumentParser) -> None:
    """It has no options."""


def execute(_options: Namespace) -> int:
    console.show_json(json_schema())
    return 0
