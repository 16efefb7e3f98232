"""The DSL's signatures as Markdown, for docs/dsl-reference.md."""

import inspect
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

import dashgen
from dashgen.rules import common

# How the compiler works on a query. They keep working, and no declaration needs them.
_PLUMBING = ("derive", "lower", "print", "render", "aggregate", "selector")


def signatures() -> str:
    exported = {name: getattr(dashgen, name) for name in dashgen.__all__}
    classes = {name: each for name, each in exported.items() if inspect.isclass(each)}
    made_for_you = ("Query", "Selectable", "Metric", "HelperSeries", "Accumulated")
    sections = {
        "Declarations": [_entry(name, each) for name, each in classes.items() if name not in made_for_you],
        "Functions": _functions(dashgen),
        "Methods of `Metrics`": _functions(dashgen.Metrics),
        "Methods of a metric": _functions(dashgen.Selectable),
        "Methods of a query": _functions(dashgen.Query),
        "Further methods of a helper series": _functions(dashgen.HelperSeries),
        "Methods of what `accumulated` returns": _functions(dashgen.Accumulated),
        "Methods of `DeviceInventory`": _functions(dashgen.DeviceInventory),
        "Methods of `Fleet`": _functions(dashgen.Fleet),
        "Standard alerts, in `dashgen.rules.common`": _functions(common),
    }
    return "\n\n".join(f"## {title}\n\n" + "\n".join(entries) for title, entries in sections.items())


def _functions(owner: ModuleType | type) -> list[str]:
    members = {name: inspect.unwrap(each) for name, each in vars(owner).items() if callable(each)}
    public = {name: each for name, each in members.items() if name[0] != "_" and name not in _PLUMBING}
    return [_entry(name, each) for name, each in public.items() if inspect.isfunction(each)]


def _entry(name: str, target: Callable[..., Any]) -> str:
    signature = inspect.signature(target)
    shown = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name not in ("self", "origin")
    ]
    arguments = str(signature.replace(parameters=shown, return_annotation=signature.empty)).replace("<factory>", "...")
    about = vars(target).get("__doc__") if inspect.isclass(target) else target.__doc__
    # A dataclass without a docstring is given its signature as one.
    summary = "" if not about or about.startswith(f"{name}(") else re.split(r"\n\s*\n", about)[0]
    return f"- `{name}{arguments}`" + (f": {' '.join(summary.split())}" if summary else "")
