"""What Grafana would refuse, found before the first request."""

import re
from collections.abc import Sequence

from dashgen.dsl.document import Json
from dashgen.push.errors import PushError

MAX_TAG_BYTES = 50
MAX_TITLE_BYTES = 5000


def check_limits(models: Sequence[Json]) -> None:
    seen = set()
    for model in models:
        uid, title = str(model.get("uid", "")), str(model.get("title", ""))
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", uid):
            raise PushError(
                f'dashboard uid "{uid}" is not 1 to 40 letters, digits, - and _: change grafana.uid_prefix or its name'
            )
        if uid in seen:
            raise PushError(f"two dashboards have the uid {uid}: rename one")
        seen.add(uid)
        if not 0 < _size(title.strip()) <= MAX_TITLE_BYTES:
            raise PushError(f"{uid}: give it a title of 1 to {MAX_TITLE_BYTES} bytes")
        for tag in model.get("tags") or ():
            if _size(tag) > MAX_TAG_BYTES:
                raise PushError(f'{uid}: tag "{tag}" has {_size(tag)} bytes: shorten it to {MAX_TAG_BYTES}')


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
