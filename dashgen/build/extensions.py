"""Loads the Python files and modules that dashgen.yaml names."""

import importlib
import runpy
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from pathlib import Path

import dashgen
from dashgen.dsl.errors import DashgenError, DeclarationError, UsageError
from dashgen.dsl.extension import Extension
from dashgen.dsl.origin import Origin

_NOT_THE_USERS = ("<", str(Path(dashgen.__file__).parent), sysconfig.get_path("stdlib"))


def load_extension(name: str, place: str, folder: Path) -> Extension:
    """`name` is a file, relative to the settings' folder, or an importable module."""
    is_file = name.endswith(".py")
    path = folder / name
    if is_file and not path.is_file():
        raise UsageError(f"{place}: there is no file {str(path)!r}. Paths are relative to the settings file.")
    # As for a script, the modules beside it can be imported.
    search = str((path.parent if is_file else folder).resolve())
    sys.path.append(search)
    try:
        names: Mapping[str, object] = runpy.run_path(str(path)) if is_file else vars(importlib.import_module(name))
    except DashgenError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and not is_file and f"{name}.".startswith(f"{error.name}."):
            raise UsageError(f"{place}: there is no module {name!r}. Install it, or name a .py file.") from error
        raise _at_users_line(error, path) from error
    finally:
        sys.path.remove(search)
    extension = names.get("EXTENSION")
    if not isinstance(extension, Extension):
        raise DashgenError(f"{place}: {name!r} defines no extension. End it with EXTENSION = dashgen.Extension(...).")
    return extension


def _at_users_line(error: BaseException, path: Path) -> DeclarationError:
    if isinstance(error, SyntaxError):
        return DeclarationError(f"SyntaxError: {error.msg}", Origin(error.filename or str(path), error.lineno or 1))
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == str(path)]
    outside = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_USERS)]
    frame = (outside or own or frames)[-1]
    return DeclarationError(f"{type(error).__name__}: {error}", Origin(frame.filename, frame.lineno or 1))
