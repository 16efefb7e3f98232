"""Why a query could not be read."""


class PromqlError(ValueError):
    """`certain` is false when the query may be fine: it is past our limits, or a variable hides its shape."""

    def __init__(self, reason: str, certain: bool = True) -> None:
        super().__init__(reason)
        self.reason = reason
        self.certain = certain


def excerpt(text: str, width: int = 40) -> str:
    return repr(text if len(text) <= width else text[:width] + "...")
