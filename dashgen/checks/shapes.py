"""Reading documents that may hold anything anywhere."""

from dashgen.dsl.document import Json


def mapping(holder: Json, *keys: str) -> Json:
    for key in keys:
        value = holder.get(key)
        holder = value if isinstance(value, dict) else {}
    return holder


def mappings(holder: Json, key: str) -> list[Json]:
    value = holder.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(holder: Json, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def named(kind: str, name: str) -> str:
    return f'{kind} "{name[:80]}"' if name else kind
