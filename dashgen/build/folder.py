"""Brings an output folder up to date without touching anything that dashgen did not write."""

import contextlib
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dashgen.build import manifest
from dashgen.build.manifest import BuiltFrom, Entry, Manifest
from dashgen.dsl.errors import DashgenError, defaults_refused, printable

STAGING = ".dashgen-staging"
_MAX_READ = 64 << 20  # far above any file of ours


@dataclass(frozen=True)
class Change:
    path: str
    old: bytes | None  # None: the file is new
    new: bytes | None  # None: the file is removed


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)  # the manifest's comes last
    obstacles: list[str] = field(default_factory=list)  # other people's files at our paths
    notes: list[str] = field(default_factory=list)
    owned: set[Entry] = field(default_factory=set)  # before the changes and after them
    before: Manifest = field(default_factory=lambda: Manifest(set(), None, 0))


def compare(folder: Path, files: Mapping[str, str], settings: Path | None = None) -> Plan:
    """What writing would do. It changes nothing."""
    with _os_errors("read", folder):
        return _plan(folder, files, _built_from(folder, settings), checking=True)


def write(folder: Path, files: Mapping[str, str], settings: Path | None = None, force: bool = False) -> Plan:
    """`settings` is the file that `files` come from. Only with `force` do the defaults replace a configured site."""
    with _os_errors("write", folder):
        _refuse_non_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            built_from = _built_from(folder, settings)
            plan = _plan(folder, files, built_from)
            if settings is None and plan.before.had_settings and _replaced(plan) and not force:
                previous = _shown(folder, plan.before.built_from)
                raise DashgenError(defaults_refused(f"{folder} was built from {previous}"))
            if plan.obstacles:
                fix = "Nothing was written. Move or delete what is in the way, or choose another folder with -o."
                raise DashgenError("\n".join([*plan.obstacles, fix]))
            shutil.rmtree(folder / STAGING, ignore_errors=True)  # left by a build that was killed
            if plan.changes:
                _apply(folder, plan, built_from)
            return plan


def _built_from(folder: Path, settings: Path | None) -> BuiltFrom:
    if settings is None:
        return BuiltFrom()
    try:
        return BuiltFrom(Path(os.path.relpath(settings, folder)).as_posix())
    except ValueError:  # another drive
        return BuiltFrom(settings.absolute().as_posix())


def _shown(folder: Path, built_from: BuiltFrom | None) -> str:
    if built_from is None:
        return "a settings file"
    return printable(os.path.normpath(folder / built_from.settings)) if built_from.settings else "the default settings"


def _replaced(plan: Plan) -> list[Change]:
    return [change for change in plan.changes if change.old is not None and change.path != manifest.NAME]


def _previous_build_notes(folder: Path, plan: Plan, built_from: BuiltFrom) -> Iterator[str]:
    before = plan.before.built_from
    if before and before.release != built_from.release:
        yield f"{folder} was built by dashgen {printable(before.release)}, and this is {built_from.release}"
    if before and before.settings not in ("", built_from.settings) and (replaced := _replaced(plan)):
        removed = sum(change.new is None for change in replaced)
        yield (
            f"{folder} was built from {_shown(folder, before)}; a build from {_shown(folder, built_from)} removes "
            f"{removed} of those files and replaces {len(replaced) - removed}. Two sites need a folder each"
        )


def _plan(folder: Path, files: Mapping[str, str], built_from: BuiltFrom, checking: bool = False) -> Plan:
    _refuse_non_folder(folder)
    _refuse_unsafe_paths(files)
    plan = Plan()
    if obstacle := _obstacle(folder, manifest.NAME):
        return Plan(obstacles=[obstacle])
    old_manifest = _read(folder / manifest.NAME)
    plan.before = manifest.parse_manifest(old_manifest or b"", str(folder / manifest.NAME))
    written, before, damaged = plan.before
    if damaged:
        plan.notes.append(f"{folder / manifest.NAME}: ignored {damaged} damaged line(s)")
    written_paths = {entry.path for entry in written}

    wanted = {path: _unix_lines(text.encode()) for path, text in sorted(files.items())}
    for path, new in wanted.items():
        if obstacle := _obstacle(folder, path):
            plan.obstacles.append(obstacle)
        elif (old := _read(folder / path)) == new:
            continue
        elif old is not None and path not in written_paths:
            plan.obstacles.append(f"{folder / path}: {manifest.NAME} does not list this file as written by dashgen")
        else:
            plan.changes.append(Change(path, old, new))
            if old is not None and Entry(path, manifest.digest(old)) not in written:
                plan.notes.append(f"{folder / path} was edited after dashgen wrote it; a build undoes such edits")
    plan.obstacles = list(dict.fromkeys(plan.obstacles))
    plan.changes.sort(key=lambda change: "/" not in change.path)  # the kustomization follows what it lists

    for path in sorted(written_paths - wanted.keys()):
        if _obstacle(folder, path) or (old := _read(folder / path)) is None or _respelt(folder, path, wanted):
            continue
        if Entry(path, manifest.digest(old)) in written:
            plan.changes.append(Change(path, old, None))
        else:
            plan.notes.append(f"{folder / path} is no longer made, but is kept because someone changed it")

    entries = {Entry(path, manifest.digest(content)) for path, content in wanted.items()}
    plan.owned = written | entries
    plan.notes += _previous_build_notes(folder, plan, built_from)
    if checking and before:  # a copy of the folder, or of the settings, is as up to date as the original
        built_from = built_from._replace(settings=before.settings)
    new_manifest = manifest.manifest_text(entries, built_from).encode()
    if plan.changes or new_manifest != old_manifest:
        plan.changes.append(Change(manifest.NAME, old_manifest, new_manifest))
    return plan


def _apply(folder: Path, plan: Plan, built_from: BuiltFrom) -> None:
    """Everything that can run out of room happens first. Then whole files are renamed into place."""
    staging = folder / STAGING
    staging.mkdir()
    try:
        # Until the end the manifest lists old and new files, so a killed build disowns neither.
        both = manifest.manifest_text(plan.owned, plan.before.built_from if plan.before.had_settings else built_from)
        steps = [Change(manifest.NAME, None, both.encode()), *plan.changes]
        for number, change in enumerate(steps):
            parent = (folder / change.path).parent
            parent.mkdir(parents=True, exist_ok=True)
            if not os.access(parent, os.W_OK | os.X_OK):
                raise DashgenError(f"{parent}: no permission to write here; nothing was written")
            if change.new is not None:
                (staging / str(number)).write_bytes(change.new)
        with _uninterrupted():
            for number, change in enumerate(steps):
                if change.new is None:
                    _remove(folder, change.path)
                else:
                    os.replace(staging / str(number), folder / change.path)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # a folder that still holds something stays
        for parent in PurePosixPath(path).parents[:-1]:
            (folder / parent).rmdir()


def _obstacle(folder: Path, path: str) -> str:
    """Why this path cannot be a plain file inside the folder, if there is a reason."""
    place = folder
    names = path.split("/")
    for depth, name in enumerate(names, start=1):
        place /= name
        try:
            mode = place.lstat().st_mode
        except FileNotFoundError:
            break
        if stat.S_ISLNK(mode):
            return f"{place}: this is a symbolic link, which dashgen neither follows nor replaces"
        if depth < len(names) and not stat.S_ISDIR(mode):
            return f"{place}: dashgen needs a folder here"
        if depth == len(names) and not stat.S_ISREG(mode):
            return f"{place}: dashgen needs to write a file here"
    return ""


def _respelt(folder: Path, path: str, wanted: Mapping[str, bytes]) -> bool:
    """Whether a file system that ignores case takes this old path for one that is still made."""
    twins = (folder / other for other in wanted if other.casefold() == path.casefold())
    return any(twin.exists() and twin.samefile(folder / path) for twin in twins)


def _read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return _unix_lines(file.read(min(path.stat().st_size, _MAX_READ)))
    except FileNotFoundError:
        return None


def _unix_lines(content: bytes) -> bytes:
    """Git may check the folder out with CRLF, which is no change."""
    return content.replace(b"\r\n", b"\n")


def _refuse_non_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise DashgenError(f"{folder}: not a folder; choose another with -o")


def _refuse_unsafe_paths(files: Mapping[str, str]) -> None:
    seen: dict[str, str] = {}
    for path in files:
        if not manifest.is_safe(path):
            raise DashgenError(f"{path!r} is no portable file name; rename the alert, dashboard or catalog")
        if (twin := seen.setdefault(path.casefold(), path)) != path:
            raise DashgenError(f"{twin} and {path} are one file on macOS and Windows; rename one")


@contextlib.contextmanager
def _os_errors(action: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = error.filename2 or error.filename or folder
        raise DashgenError(f"{place}: cannot {action} the output: {error.strerror}") from None


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A second build of the same folder waits its turn."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            with contextlib.suppress(OSError):  # some network file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and a cancelled CI job take effect after the renames, not between them."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
