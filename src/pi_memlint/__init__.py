"""A linter for agent memory. The command line is the interface; these modules are private."""

__version__ = "0.2.0"
