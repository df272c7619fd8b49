"""The failures that a user is told about."""


class Error(Exception):
    """Pi-memlint could not run. The message names the cause, and holds no secret."""


class UserError(Exception):
    """The work cannot be done. Its message names the cause, and is not masked yet."""


class UnreadableError(Exception):
    """One file cannot be read. The run goes on and reports it."""

    def __init__(self, reason: str, advice: str, *, doubtful: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.advice = advice
        self.doubtful = doubtful


def cause_of(error: Exception) -> str:
    """What to tell of a failure, before masking. A foreign message may quote a file, so none is."""
    if isinstance(error, Error | UserError):
        return str(error)
    if isinstance(error, OSError):
        subject = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or type(error).__name__}{subject}."
    ours = (frame for frame in reversed(frames_of(error)) if frame.startswith("pi_memlint"))
    return (
        f"internal error: {type(error).__name__} in {next(ours, 'an unknown place')}. "
        "Please report this with the output of PI_MEMLINT_DEBUG=1."
    )


def frames_of(error: Exception) -> list[str]:
    """Where each call stood, outermost first. No values: they may be a file's text."""
    frames, frame = [], error.__traceback__
    while frame:
        module, function = frame.tb_frame.f_globals.get("__name__"), frame.tb_frame.f_code.co_name
        frames.append(f"{module}.{function}, line {frame.tb_lineno}")
        frame = frame.tb_next
    return frames
