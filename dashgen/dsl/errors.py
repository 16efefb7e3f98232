"""Errors that reach the user as a message, never as a traceback."""

from dashgen.dsl.origin import Origin, here


class DashgenError(Exception):
    """A failed operation. The message names the place, the cause and the fix."""

    exit_status = 1


class UsageError(DashgenError):
    """Bad arguments or bad settings."""

    exit_status = 2


class DeclarationError(DashgenError):
    """A metric, query, alert or panel that cannot be built, reported at the line that declares it."""

    def __init__(self, reason: str, origin: Origin | None = None) -> None:
        self.origin = origin or here()
        self.reason = reason
        super().__init__(f"{self.origin}: {reason}")


def defaults_refused(found: str) -> str:
    """Why the default settings may not replace what was `found`, which came from a settings file."""
    return (
        f"{found}, and there is no dashgen.yaml here. Nothing was written. "
        "Name the settings with -c, or pass --force to replace them with the defaults."
    )


def printable(text: str) -> str:
    """Text from a file or a server, unable to move the cursor or to start a line of its own in a CI log."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
