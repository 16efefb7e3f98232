"""Loads the Python files and modules that dashgen.yaml names."""

import importlib
import runpy
import sys
import sysconfig
import traceback
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import dashgen
from dashgen.dsl.errors import DashgenError, DeclarationError, UsageError
from dashgen.dsl.extension import Extension
from dashgen.dsl.origin import Origin

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_NOT_THE_USERS = ("<", str(Path(dashgen.__file__).parent))
_BESIDE_SETTINGS: dict[str, ModuleType] = {}  # users' modules, which are kept out of sys.modules


def modules_in(folders: Collection[str]) -> list[ModuleType]:
    """The loaded modules whose source lies in one of these folders, built in or a user's."""
    resolved = {Path(folder).resolve() for folder in folders}
    modules = (*_BESIDE_SETTINGS.values(), *sys.modules.values())
    files = {module: getattr(module, "__file__", None) for module in modules}
    return [module for module, file in files.items() if file and Path(file).parent.resolve() in resolved]


class ExtensionLoader:
    """Each file runs once, and imports the modules beside it, even if another folder has some of the same name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[Path, dict[str, ModuleType]] = defaultdict(dict)

    def load(self, name: str, place: str, folder: Path | None = None) -> Extension:
        """`name` is a file, relative to `folder` or else the loader's, or an importable module."""
        is_file = name.endswith(".py")
        folder = folder or self._folder
        path = folder / name
        if is_file:
            _require_readable(path, place)
        no_module = UsageError(f"{place}: there is no module {name!r}. Install it, or name a .py file.")
        if name.startswith(".") and not is_file:
            raise no_module
        try:
            with self._importing_from((path.parent if is_file else folder).resolve()):
                names = _run(path) if is_file else vars(importlib.import_module(name))
        except DashgenError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, ModuleNotFoundError) and not is_file and f"{name}.".startswith(f"{error.name}."):
                raise no_module from error
            raise at_users_line(error, Origin(str(path), 1)) from error
        extension = names.get("EXTENSION")
        if not isinstance(extension, Extension):
            fix = "End it with EXTENSION = dashgen.Extension(...)."
            raise DashgenError(f"{place}: {name!r} defines no extension. {fix}")
        return extension

    @contextmanager
    def _importing_from(self, folder: Path) -> Iterator[None]:
        """The folder comes before installed packages, and after the standard library, which dashgen still needs."""
        before = set(sys.modules)
        standard = [index for index, entry in enumerate(sys.path) if _is_standard(entry)]
        sys.path.insert(max(standard, default=-1) + 1, str(folder))
        sys.modules.update(self._modules[folder])
        try:
            yield
        finally:
            sys.path.remove(str(folder))
            new = set(sys.modules) - before
            beside = {name for name in new if "." not in name and _lies_in(folder, sys.modules[name])}
            self._modules[folder] = {name: sys.modules.pop(name) for name in new if name.partition(".")[0] in beside}
            _BESIDE_SETTINGS.update(self._modules[folder])


def _require_readable(path: Path, place: str) -> None:
    try:
        if not path.is_file():
            raise UsageError(f"{place}: there is no file {str(path)!r}. Paths are relative to the settings file.")
        path.open("rb").close()
    except OSError as error:
        raise UsageError(f"{place}: cannot read {str(path)!r}: {error.strerror}.") from None


def _run(path: Path) -> Mapping[str, object]:
    """A file that its neighbour imports must give the same catalogs both times."""
    imported = sys.modules.get(path.stem)
    if imported and _lies_in(path.parent.resolve(), imported):
        return vars(imported)
    names = runpy.run_path(str(path))
    if not imported and path.stem not in sys.stdlib_module_names:
        sys.modules[path.stem] = module = ModuleType(path.stem)
        vars(module).update(names, __name__=path.stem, __file__=str(path.parent.resolve() / path.name))
    return names


def _lies_in(folder: Path, module: ModuleType) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return any(place and Path(place).parent == folder for place in places)


def _is_standard(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) and "-packages" not in path


def at_users_line(error: BaseException, otherwise: Origin) -> DeclarationError:
    """The last line that ran of the named file, or of a helper, but never a line of a library that it called."""
    if isinstance(error, SyntaxError):
        origin = Origin(error.filename or otherwise.file, error.lineno or 1)
        return DeclarationError(f"SyntaxError: {error.msg}", origin)
    frames = traceback.extract_tb(error.__traceback__)
    outside = [f for f in frames if not f.filename.startswith(_NOT_THE_USERS) and not _is_standard(f.filename)]
    # Of installed code, only what a module runs as it loads can be the user's.
    own = [frame for frame in outside if "-packages" not in frame.filename or frame.name == "<module>"]
    origin = Origin(own[-1].filename, own[-1].lineno or 1) if own else otherwise
    return DeclarationError(f"{type(error).__name__}: {error}", origin)
