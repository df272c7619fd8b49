"""The failures that a user is told about."""


class UserError(Exception):
    """The command cannot run. The message names the cause and the exit status is 2."""


class UnreadableError(Exception):
    """One file cannot be read. The run goes on and reports it."""

    def __init__(self, reason: str, advice: str, *, doubtful: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.advice = advice
        self.doubtful = doubtful
