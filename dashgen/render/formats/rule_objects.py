"""Rule groups as Kubernetes objects, split where one object would be too large to apply."""

from collections.abc import Callable, Iterable, Iterator

from dashgen.dsl.document import Json, RuleDocument
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import fits_apply, resource


def rule_objects(
    api_version: str, kind: str, documents: Iterable[RuleDocument], site: Site, *, namespaced: bool = True
) -> Files:
    def wrap(name: str, groups: list[Json]) -> Json:
        body = {"spec": {"groups": groups}}
        return resource(api_version, kind, site.uid(name), site, body, namespace="" if namespaced else None)

    def fits(groups: list[Json]) -> bool:
        return fits_apply(wrap("", groups))

    files = Files()
    for document in documents:
        parts = [document.groups] if fits(document.groups) else _parts(document.groups, fits)
        for number, groups in enumerate(parts, start=1):
            name = document.name if number == 1 else f"{document.name}-part{number}"
            files.objects[f"{name}.yaml"] = wrap(name, groups)
    return files


def _parts(groups: list[Json], fits: Callable[[list[Json]], bool]) -> list[list[Json]]:
    parts: list[list[Json]] = []
    for group in (piece for whole in groups for piece in _pieces(whole, fits)):
        if parts and fits([*parts[-1], group]):
            parts[-1].append(group)
        else:
            parts.append([group])
    return parts


def _pieces(group: Json, fits: Callable[[list[Json]], bool]) -> Iterator[Json]:
    rules = group["rules"]
    if len(rules) < 2 or fits([group]):
        yield group
        return
    middle = len(rules) // 2
    for suffix, half in (("a", rules[:middle]), ("b", rules[middle:])):
        yield from _pieces(group | {"name": f"{group['name']}.{suffix}", "rules": half}, fits)
