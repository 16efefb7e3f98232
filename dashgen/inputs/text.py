"""The text of a user's file."""

import json


def decode_text(data: bytes) -> str:
    """Bytes that cannot be decoded become U+FFFD, so that they do no harm in a comment. Lines end in \\n."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
