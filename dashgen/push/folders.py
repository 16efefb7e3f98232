"""Find the folder that the settings name, and create the missing part of its path."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from dashgen.push.errors import PushError
from dashgen.push.grafana import ROOT, Grafana, ListedItem, same_title


@dataclass(frozen=True)
class Destination:
    path: str
    uid: str  # of the folder, even if it is yet to be created
    missing: tuple[ListedItem, ...] = ()  # outermost first
    notes: tuple[str, ...] = ()


def find_destination(grafana: Grafana, path: str, in_use: Collection[str]) -> Destination:
    """Of two folders with one name, the one in `in_use`, which already holds our dashboards, is chosen."""
    titles = [title.strip() for title in path.split("/") if title.strip()]
    if titles and same_title(titles[0], "General"):  # Grafana's name for the root
        del titles[0]
    uid = ROOT
    missing: list[ListedItem] = []
    notes = []
    for title in titles:
        wanted = ListedItem(_derived_uid(uid, title), title, uid)
        found = None if missing else _find(grafana, wanted, in_use)
        if not found:
            missing.append(wanted)
        elif not same_title(found.title, title):
            notes.append(f'folder "{title}" was renamed to "{found.title}" in Grafana, and is still used')
        uid = (found or wanted).uid
    return Destination("/".join(titles) or "General", uid, tuple(missing), tuple(notes))


def create_destination(grafana: Grafana, destination: Destination) -> str:
    """Returns its uid, which is not the planned one if someone has just made a folder of that name."""
    if not destination.missing:
        return destination.uid
    uid = destination.missing[0].folder_uid
    for planned in destination.missing:
        wanted = ListedItem(_derived_uid(uid, planned.title), planned.title, uid)
        folder = grafana.create_folder(wanted) or _find(grafana, wanted, ())
        if not folder:
            raise PushError(
                f'cannot create folder "{wanted.title}": its name is taken by something that this account cannot '
                "see as a folder: give the account access to it, or change grafana.folder"
            )
        uid = _nested(folder, wanted).uid
    return uid


def _find(grafana: Grafana, wanted: ListedItem, in_use: Collection[str]) -> ListedItem | None:
    siblings = grafana.folders(wanted.folder_uid)
    if any(folder.uid == wanted.folder_uid for folder in siblings):  # parentUid was ignored
        raise _no_nesting(wanted)
    if namesakes := [folder for folder in siblings if same_title(folder.title, wanted.title)]:
        return min(namesakes, key=lambda f: (f.uid not in in_use, f.uid != wanted.uid, f.title != wanted.title, f.uid))
    ours = grafana.folder(wanted.uid)
    return ours and _nested(ours, wanted)


def _nested(folder: ListedItem, wanted: ListedItem) -> ListedItem:
    if wanted.folder_uid and not folder.folder_uid:
        raise _no_nesting(wanted)
    return folder


def _no_nesting(wanted: ListedItem) -> PushError:
    return PushError(
        f'Grafana does not keep folder "{wanted.title}" inside its parent: turn on nested folders (the nestedFolders '
        "toggle in Grafana 10), move the folder back if it was moved, or name a single folder in grafana.folder"
    )


def _derived_uid(parent_uid: str, title: str) -> str:
    """Deterministic, so that concurrent pushes make one folder. Grafana stores these uids: never change the formula."""
    return "folder-" + hashlib.sha256(f"{parent_uid}/{title}".encode(errors="replace")).hexdigest()[:20]
