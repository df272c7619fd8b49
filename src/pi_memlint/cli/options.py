"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from textwrap import dedent, indent

from pi_memlint import catalog
from pi_memlint.cli import console
from pi_memlint.engine.core import Engine
from pi_memlint.engine.runner import Selection
from pi_memlint.location import locate
from pi_memlint.state import current_day, read_day


def add_common(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="read the configuration from FILE")
    parser.add_argument("--today", metavar="YYYY-MM-DD", help="judge dates as on this day")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_scope(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a project, a store or a file")
    add_global(parser)


def add_global(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--global", dest="is_global", action="store_true", help="use the memory in your home folder"
    )


def add_selection(parser: ArgumentParser) -> None:
    for name, meaning in (("select", "run only these rules"), ("ignore", "skip these rules")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="RULE,...", help=meaning
        )
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning", "never"),
        help="the lowest severity that exits with 1",
    )
    parser.add_argument("--no-baseline", action="store_true", help="include accepted findings")


def open_engine(
    options: Namespace, named: Sequence[str] = (), *, must_exist: bool = True
) -> Engine:
    """The engine for a command line. From here on, the console masks whatever it finds."""
    today = read_day(options.today, "--today") if options.today else current_day()
    location = locate(named, is_global=getattr(options, "is_global", False), must_exist=must_exist)
    engine = Engine(
        location,
        lambda: today,
        config=options.config,
        use_cache=not options.no_cache,
        stores_copies=not getattr(options, "diff", False),
    )
    console.use(engine.redactor)
    return engine


def selection(options: Namespace) -> Selection:
    select, ignore = (
        ",".join(given).replace(",", " ").split() for given in (options.select, options.ignore)
    )
    catalog.require_known([*select, *ignore])
    return Selection(select, ignore, not options.no_baseline, options.fail_on)


def add_examples(parser: ArgumentParser, examples: str) -> None:
    parser.epilog = "examples:\n" + indent(dedent(examples).strip(), "  ")
