"""A linter for agent memory. `Linter` and `Error` are public; every other module is private."""

from pi_memlint.errors import Error

TYPE_CHECKING = False  # Importing `typing` would add a tenth to the guard's wait on other work.
if TYPE_CHECKING:
    from pi_memlint.api import Linter
else:

    def __getattr__(name: str) -> object:
        # Every command imports this package, and the guard lets most calls pass without the linter.
        if name != "Linter":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pi_memlint.api import Linter

        return Linter


__all__ = ["Error", "Linter", "__version__"]
__version__ = "0.2.0"
