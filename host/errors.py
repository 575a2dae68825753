"""Errors that the user can mend. Each message is one line that names the cause."""


class AuricleError(Exception):
    """A request that cannot be carried out."""


class PictureError(AuricleError):
    """One picture cannot be used; the rest of its batch may still be."""


class FlawError(PictureError):
    """A picture was read, but shows no ear that can be enrolled. `flaw` is the reason alone."""

    def __init__(self, message: str, flaw: str = "") -> None:
        super().__init__(message)
        self.flaw = flaw
