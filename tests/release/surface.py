"""What a program can rely on: names, arguments, command flags, and the names of what a build makes.

At a release, `python -m tests.release.surface FOLDER` writes the lists that later versions are held to.
"""

import ast
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import dashgen
import dashgen.metrics
from dashgen.dsl.site import Site
from tests.support.site import build, rule_groups

OPERATORS = re.compile(r"__(r?(add|sub|mul|truediv|floordiv|mod|pow|and|or)|neg|[lg][te]|call|getitem|iter|len)__")


def exported():
    """Each name as `module:attribute.attribute`."""
    catalogs = [found.name for found in pkgutil.walk_packages(dashgen.metrics.__path__, "dashgen.metrics.")]
    for module in ["dashgen", *catalogs]:
        for name in _public_names(importlib.import_module(module)):
            yield f"{module}:{name}"
            value = pkgutil.resolve_name(f"{module}:{name}")
            if inspect.isclass(value):
                yield from (f"{module}:{name}.{member}" for member in _public_members(value))
    yield from (f"dashgen:units.{name}" for name in _public_names(dashgen.units))


def _public_names(module):
    """A module without `__all__` exports what it defines, and not what it imports."""
    if hasattr(module, "__all__"):
        return sorted(module.__all__)
    imports = [
        node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    imported = {alias.asname or alias.name for node in imports for alias in node.names}
    return sorted(name for name in vars(module) if not name.startswith("_") and name not in imported)


def _public_members(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("dashgen.")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith("_") or OPERATORS.fullmatch(name))


def describe(name):
    """The name, and its parameters if it is a function or a class. LookupError if there is no such name."""
    module, _, path = name.partition(":")
    *parents, last = path.split(".")
    try:
        owner = pkgutil.resolve_name(f"{module}:{'.'.join(parents)}")
        if inspect.isclass(owner) and last not in _public_members(owner):
            raise AttributeError(last)
        # A field without a default is no attribute of its class.
        value = getattr(owner, last, None) if inspect.isclass(owner) else getattr(owner, last)
    except (ImportError, AttributeError):
        raise LookupError(name) from None
    if isinstance(value, cached_property) or not (inspect.isclass(value) or inspect.isroutine(value)):
        return name
    return name + bare_signature(value)


def bare_signature(function):
    """Without annotations, and with 0 for every default."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters))


def flags():
    """Each command, and each of its flags, as they are typed."""
    for command in re.findall(r"^    (\w+) ", _help(), re.MULTILINE):
        yield command
        usage = _help(command).split("options:")[1]
        for spellings in re.findall(r"^  (-.*?)(?:  |$)", usage, re.MULTILINE):
            yield from (f"{command} {flag}" for flag in re.findall(r"(?:^|, )(--?[\w-]+)", spellings))
    yield from re.findall(r"^  (--[\w-]+)", _help(), re.MULTILINE)


def _help(*command):
    return subprocess.check_output([sys.executable, "-m", "dashgen", *command, "--help"], text=True)


def built_names():
    documents = build(Site(recording_rules=True))
    rules = [rule for group in rule_groups(documents) for rule in group["rules"]]
    yield from sorted({f"{kind} {rule[kind]}" for rule in rules for kind in ("alert", "record") if kind in rule})
    yield from sorted(f"dashboard {page.uid}" for page in documents.dashboards)


if __name__ == "__main__":
    for title, lines in {"python": map(describe, exported()), "flags": flags(), "built": built_names()}.items():
        Path(sys.argv[1], f"{title}.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
