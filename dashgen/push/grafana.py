"""The routes of Grafana's HTTP API that versions 10 to 13 share."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any
from urllib.parse import quote

from dashgen.dsl.document import Json
from dashgen.push.errors import ChangedSincePlan, GrafanaRefused, PushError
from dashgen.push.reply import Reply, refusal
from dashgen.push.transport import Transport

PAGE_SIZE = 1000
MAX_PAGES = 1000
ROOT = ""


@dataclass(frozen=True)
class ListedItem:
    """A folder or a dashboard in a listing."""

    uid: str
    title: str
    folder_uid: str  # of the folder that holds it


@dataclass(frozen=True)
class StoredDashboard:
    uid: str
    model: Json
    version: int
    folder_uid: str
    folder_title: str
    provisioned: bool
    updated_by: str


class SaveResult(Enum):
    DONE = auto()
    VERSION_DIFFERS = auto()
    TITLE_TAKEN = auto()


class Grafana:
    def __init__(self, transport: Transport) -> None:
        self._send = transport.send
        self.url = transport.access.url

    def check_access(self, org_id: int | None) -> None:
        reply = self._send("GET", "/org")
        if reply.status == 403:  # a token without orgs:read can still push
            return
        if reply.status >= 500:
            raise refusal(reply, "read the organisation", "orgs:read")
        if reply.status != 200 or not isinstance(reply.body, dict) or "id" not in reply.body:
            raise PushError(
                f"{self.url}/api/org is not Grafana's API ({reply}): "
                "give Grafana's base URL, with its sub-path if it has one and without /api or a page's path"
            )
        if org_id not in (None, reply.body["id"]):
            raise PushError(f"{self.url} ignored grafana.org_id {org_id}: use credentials of that organisation")

    @cached_property
    def has_unique_titles(self) -> bool:
        """False also when the server hides its version. A clash of titles then shows when saving."""
        found = re.match(r"(\d{1,4})\.(\d{1,4})", self._send("GET", "/health").field("version"))
        return bool(found and (int(found[1]), int(found[2])) < (11, 3))

    def folders(self, parent_uid: str) -> list[ListedItem]:
        hits = self._pages("/folders", {"parentUid": parent_uid or None}, "list folders", "folders:read")
        return [_item(hit, "parentUid") for hit in hits]

    def folder(self, uid: str) -> ListedItem | None:
        reply = self._send("GET", f"/folders/{_segment(uid)}")
        if reply.status in (403, 404):  # a token with few permissions may get 403 for what does not exist
            return None
        return _folder(reply, f"read folder {uid}", "folders:read")

    def create_folder(self, folder: ListedItem) -> ListedItem | None:
        """None if its uid or title is taken."""
        parent = {"parentUid": folder.folder_uid} if folder.folder_uid else {}
        reply = self._send("POST", "/folders", body={"uid": folder.uid, "title": folder.title, **parent})
        if reply.status in (409, 412):
            return None
        return _folder(reply, f'create folder "{folder.title}"', "folders:create, or the folder made beforehand")

    def dashboards(self) -> list[ListedItem]:
        """May lag behind writes: read by uid before acting on a hit."""
        hits = self._pages("/search", {"type": "dash-db"}, "list dashboards", "dashboards:read")
        return [_item(hit, "folderUid") for hit in hits]

    def dashboard(self, uid: str) -> StoredDashboard | None:
        reply = self._send("GET", f"/dashboards/uid/{_segment(uid)}")
        if reply.status == 404:
            return None
        if reply.status == 406:
            raise GrafanaRefused(
                f"cannot read {uid}: it was saved in Grafana in a newer schema ({reply}): "
                'keep it with "Save as" if it matters, delete it there, and push again'
            )
        match reply.status, reply.body:
            case 200, {"dashboard": dict(model), "meta": dict(meta)}:
                version = model.get("version", meta.get("version"))
                return StoredDashboard(
                    uid,
                    model,
                    version=version if isinstance(version, int) else 0,
                    folder_uid=_folder_uid(meta.get("folderUid")),
                    folder_title=str(meta.get("folderTitle") or "General"),
                    provisioned=bool(meta.get("provisioned")),
                    updated_by=str(meta.get("updatedBy") or ""),
                )
        raise refusal(reply, f"read {uid}", "dashboards:read")

    def save(self, model: Json, folder_uid: str, over_version: int) -> SaveResult:
        """Saves only over this version; 0 means create. `overwrite` would lose edits made since the plan."""
        dashboard = {**model, "id": None, "version": over_version}
        body = {"dashboard": dashboard, "folderUid": folder_uid, "overwrite": False, "message": "dashgen push"}
        reply = self._send("POST", "/dashboards/db", body=body)
        status = reply.field("status")
        if reply.status == 200 and status == "success" and reply.field("uid") == model["uid"]:
            return SaveResult.DONE
        if reply.status == 412 and status == "name-exists":
            return SaveResult.TITLE_TAKEN
        if reply.status in (409, 412) and status != "plugin-dashboard":
            return SaveResult.VERSION_DIFFERS
        raise refusal(reply, f"save {model['uid']}", "dashboards:create and dashboards:write in the folder")

    def delete(self, planned: StoredDashboard) -> None:
        """Grafana has no conditional delete, so look again before every try."""
        uid = planned.uid

        def still_there() -> bool:
            now = self.dashboard(uid)
            if now and now.model != planned.model:
                raise ChangedSincePlan
            return now is not None

        if not still_there():
            return
        reply = self._send("DELETE", f"/dashboards/uid/{_segment(uid)}", before_retry=still_there)
        if reply.status not in (200, 404):  # 404: already deleted, by an earlier try or another push
            raise refusal(reply, f"delete {uid}", "dashboards:delete")

    def datasources(self, name: str) -> list[Json] | None:
        """All data sources if the account may list them, else the named one, or None if it may read neither."""
        reply = self._send("GET", "/datasources")
        if reply.status != 403:
            return _objects(reply, "list data sources", "datasources:read")
        reply = self._send("GET", f"/datasources/name/{_segment(name)}")
        if reply.status == 200 and reply.field("uid"):
            return [reply.body]
        return [] if reply.status == 404 else None

    def _pages(self, path: str, query: Json, action: str, permission: str) -> list[Json]:
        found: dict[str, Json] = {}
        for page in range(1, MAX_PAGES + 1):
            reply = self._send("GET", path, {**query, "limit": PAGE_SIZE, "page": page})
            hits = _objects(reply, action, permission)
            known = len(found)
            found.update((str(hit.get("uid")), hit) for hit in hits)
            if len(hits) < PAGE_SIZE or len(found) == known:
                return list(found.values())
        raise PushError(f"cannot {action}: {self.url} has more than {MAX_PAGES * PAGE_SIZE:,}")


def same_title(one: object, other: object) -> bool:
    """Grafana trims titles, and on MySQL ignores their case."""
    return str(one).strip().casefold() == str(other).strip().casefold()


def _objects(reply: Reply, action: str, permission: str) -> list[Json]:
    if reply.status != 200 or not isinstance(reply.body, list):
        raise refusal(reply, action, permission)
    return [entry for entry in reply.body if isinstance(entry, dict)]


def _folder(reply: Reply, action: str, permission: str) -> ListedItem:
    if reply.status != 200 or not reply.field("uid"):
        raise refusal(reply, action, permission)
    return _item(reply.body, "parentUid")


def _item(hit: Json, folder_key: str) -> ListedItem:
    return ListedItem(str(hit.get("uid")), str(hit.get("title")), _folder_uid(hit.get(folder_key)))


def _folder_uid(value: Any) -> str:
    return ROOT if value in (None, "general") else str(value)


def _segment(text: str) -> str:
    return quote(text, safe="")
