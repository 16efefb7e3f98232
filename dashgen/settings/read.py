"""Reading dashgen.yaml takes two steps, because its extensions add names that the rest may use."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.errors import UsageError
from dashgen.dsl.site import Site
from dashgen.inputs.tree import Node
from dashgen.settings.convert import SiteBuilder
from dashgen.settings.doubts import warnings
from dashgen.settings.known import KnownNames
from dashgen.settings.problems import Problems

DEFAULT_PATH = Path("dashgen.yaml")


@dataclass(frozen=True)
class ExtensionEntry:
    name: str  # a Python file or a module, as typed
    place: str
    folder: Path  # of the settings file that names it


@dataclass(frozen=True)
class Settings:
    path: Path | None = None  # None: there is no file
    extensions: tuple[ExtensionEntry, ...] = ()
    _root: Node | None = None
    _data: Json = field(default_factory=dict)

    def site(self, known: KnownNames) -> Site:
        if self.path is None or self._root is None:
            return Site()
        problems = Problems(self._root)
        site = SiteBuilder(self._data, self._root, known, problems).site()
        problems.raise_any()
        return site

    def warnings(self, site: Site, known: KnownNames) -> tuple[str, ...]:
        return tuple(warnings(site, self._root, known)) if self._root else ()


def read_settings(path: Path | None) -> Settings:
    if path is None:
        if not os.path.lexists(DEFAULT_PATH):
            if os.path.lexists(near := DEFAULT_PATH.with_suffix(".yml")):
                raise UsageError(f"{near} would be ignored; rename it to {DEFAULT_PATH}, or pass -c {near}")
            return Settings()
        path = DEFAULT_PATH
    return parse_settings(_read(path), path)


def parse_settings(content: bytes, path: Path) -> Settings:
    """Settings from the bytes of a file that need not exist yet."""
    from dashgen.settings.extends import with_bases  # slow imports, which a build without settings skips
    from dashgen.settings.parse import parse
    from dashgen.settings.validate import validated

    root = with_bases(parse(content, str(path)))
    data = validated(root)
    extensions: dict[str, ExtensionEntry] = {}
    for index, name in enumerate(data.get("extensions", [])):
        position = root.find(("extensions", index)).position
        extensions.setdefault(name, ExtensionEntry(name, str(position), Path(position.file).parent))
    return Settings(path, tuple(extensions.values()), root, data)


def _read(path: Path) -> bytes:
    from dashgen.settings.parse import read_file

    try:
        return read_file(path)
    except OSError as error:
        raise UsageError(f"{path}: cannot read the settings: {error.strerror}") from None
