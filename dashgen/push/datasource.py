"""Make dashboards open on the data source that the settings name."""

import copy
import re
from collections.abc import Iterable

from dashgen.dsl.document import Json
from dashgen.dsl.suggest import suggest
from dashgen.push.errors import PushError
from dashgen.push.grafana import Grafana

# Grafana's picker offers Amazon's and Azure's plugins too, such as grafana-amazonprometheus-datasource.
_PROMETHEUS_TYPE = re.compile(r"prometheus|grafana-[0-9a-z]+prometheus-datasource")


def find_uid(grafana: Grafana, name: str, stored: Iterable[Json]) -> str | None:
    """None if the account may not read data sources and no stored dashboard has the answer."""
    sources = grafana.datasources(name)
    if sources is None:
        # Reuse the uid of an earlier push, or tokens with and without that permission would undo each other's.
        for model in stored:
            match _variable(model):
                case {"current": {"text": text, "value": str(uid)}} if text == name != uid:
                    return uid
        return None
    for source in sources:
        if source.get("name") == name:
            if not _is_prometheus(source):
                raise PushError(
                    f'grafana.datasource: "{name}" is of type {source.get("type")}, '
                    "but the dashboards list only data sources of type prometheus: name one of those"
                )
            return str(source.get("uid"))
    names = sorted(str(source.get("name")) for source in sources if _is_prometheus(source))
    fix = suggest(name, names) if names else "add it in Grafana, or remove the setting"
    raise PushError(f'grafana.datasource: {grafana.url} has no data source named "{name}": {fix}')


def _is_prometheus(source: Json) -> bool:
    return bool(_PROMETHEUS_TYPE.fullmatch(str(source.get("type"))))


def opening_on(model: Json, name: str, uid: str) -> Json:
    changed = copy.deepcopy(model)
    if variable := _variable(changed):
        variable["current"] = {"text": name, "value": uid}
    return changed


def _variable(model: Json) -> Json | None:
    match model:
        case {"templating": {"list": list(variables)}}:
            return next((v for v in variables if isinstance(v, dict) and v.get("name") == "datasource"), None)
    return None
