"""The text of a user's file: decoding it, and quoting from it in a message."""

import json
import re

_MAX_QUOTED = 80
_URL_SECRETS = re.compile(r"(?<=://).*(?=@)|(?<=[?&])[\w-]+=\S*|^[^\s/:=]+:[^\s/]*(?=@(?!sha256:))")


def decode_text(data: bytes) -> str:
    """Bytes that cannot be decoded become U+FFFD, so that they do no harm in a comment. Lines end in \\n."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def quote(text: str) -> str:
    """Text for a message: short, on one line, and without the credentials that a URL may hold."""
    safe = _URL_SECRETS.sub("***", text[:2000])
    return repr(safe if len(safe) <= _MAX_QUOTED else safe[:_MAX_QUOTED] + "...")
