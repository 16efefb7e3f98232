"""A stand-in for Grafana's storage and API rules, written from its documented behaviour."""

import base64
import copy
import itertools
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

TOKEN = "glsa_standin_7f3a9c"
USER, PASSWORD = "admin", "pä:ss/w@rd"


@dataclass(frozen=True)
class Release:
    version: str
    nested_folders: bool = True
    unique_titles: bool = False
    new_storage: bool = False  # lagging search, "general" for the root, no new version for equal content
    conflict_is_409: bool = False  # 13 also strips byte-order marks


RELEASES = {
    "10": Release("10.4.19", nested_folders=False, unique_titles=True),
    "11": Release("11.2.0", unique_titles=True),
    "12": Release("12.1.0-pre"),
    "13": Release("13.2.3", new_storage=True, conflict_is_409=True),
}


class Answer(Exception):
    def __init__(self, code, message, **fields):
        self.code, self.body = code, {"message": message, **fields}


@dataclass
class Board:
    model: dict
    folder_uid: str
    updated_by: str
    provisioned: bool = False


@dataclass
class Organisation:
    id: int
    folders: dict = field(default_factory=dict)
    boards: dict = field(default_factory=dict)


class StandIn:
    def __init__(self, release):
        self.release = release
        self.orgs = {1: Organisation(1), 2: Organisation(2)}
        self.org = self.orgs[1]  # of the request in hand
        self.login = ""
        self.denied = set()  # permissions that the account lacks
        self.hides_absence = False  # 403 in place of 404
        self.hides_version = False
        self.token_fault = ""
        self.search_index = None  # a frozen listing, to imitate lag
        self.on_store = lambda model: model
        self.datasources = [
            {"id": 1, "uid": "prom-main", "name": "Prometheus", "type": "prometheus", "isDefault": True},
            {"id": 2, "uid": "thanos-eu", "name": "Thanos EU/1", "type": "prometheus", "isDefault": False},
            {"id": 3, "uid": "loki", "name": "Logs", "type": "loki", "isDefault": False},
        ]
        self._ids = itertools.count(1)
        self._routes = {
            "GET /health": self._health,
            "GET /org": self._org,
            "GET /folders": self._list_folders,
            "POST /folders": self._create_folder,
            "GET /folders/{folder_uid}": self._get_folder,
            "DELETE /folders/{folder_uid}": self._delete_folder,
            "GET /search": self._search,
            "POST /dashboards/db": self._save,
            "GET /dashboards/uid/{uid}": self._get_board,
            "DELETE /dashboards/uid/{uid}": self._delete_board,
            "GET /datasources": self._list_datasources,
            "GET /datasources/name/{name}": self._get_datasource,
        }

    @property
    def boards(self):
        return self.orgs[1].boards

    @property
    def folders(self):
        return self.orgs[1].folders

    def answer(self, method, path, query, headers, body):
        """Returns the route as the API spec spells it, the status and the body."""
        for route, handler in self._routes.items():
            if found := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", route), f"{method} {path}"):
                try:
                    if path != "/health":
                        self._authenticate(headers)
                    arguments = [unquote(part) for part in found.groups()] or [body if method == "POST" else query]
                    return route, 200, copy.deepcopy(handler(*arguments))
                except Answer as answer:
                    return route, answer.code, answer.body
        return None, 404, {"message": "Not found"}

    def _authenticate(self, headers):
        given, org_id = headers.get("Authorization", ""), int(headers.get("X-Grafana-Org-Id", 1))
        if given.startswith("Bearer "):
            fault = self.token_fault or ("invalid" if given != f"Bearer {TOKEN}" else "")
            if fault := fault or ("organization-mismatch" if org_id != 1 else ""):
                raise Answer(401, "API key refused", messageId=f"api-key.{fault}")
            self.login = "sa-push"
        elif given == "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode() and org_id in self.orgs:
            self.login = USER
        else:
            raise Answer(401, "Invalid username or password" if given else "Unauthorized")
        self.org = self.orgs[org_id]

    def _need(self, permission):
        if permission in self.denied:
            raise Answer(403, f"Permissions needed: {permission}", accessErrorId="ACE1", title="Access denied")

    def _find(self, things, uid, message):
        if uid not in things:
            raise Answer(403, "Access denied") if self.hides_absence else Answer(404, message, status="not-found")
        return things[uid]

    def _health(self, _):
        return {"database": "ok"} | ({} if self.hides_version else {"version": self.release.version, "commit": "c0"})

    def _org(self, _):
        self._need("orgs:read")
        return {"id": self.org.id, "name": f"Org {self.org.id}"}

    def _list_folders(self, query):
        self._need("folders:read")
        parent = query.get("parentUid", "") if self.release.nested_folders else ""
        return _page([f for f in self.org.folders.values() if f.get("parentUid", "") == parent], query)

    def _get_folder(self, uid):
        return self._find(self.org.folders, uid, "folder not found")

    def _create_folder(self, body):
        self._need("folders:create")
        number = next(self._ids)
        uid = _valid_uid(body.get("uid") or f"f{number}")
        parent = body.get("parentUid", "") if self.release.nested_folders else ""
        if not body["title"].strip() or (parent and parent not in self.org.folders):
            raise Answer(400, "bad request data")
        if len(self._ancestry(parent)) >= 4:
            raise Answer(400, "Maximum nested folder depth reached")
        if uid in self.org.folders:
            if self.release.new_storage:
                raise Answer(409, "a folder with the same uid already exists")
            raise Answer(412, "the folder has been changed by someone else", status="version-mismatch")
        siblings = [f["title"] for f in self.org.folders.values() if f.get("parentUid", "") == parent]
        if self.release.unique_titles and body["title"] in siblings:
            raise Answer(409, "a folder with the same name already exists")
        folder = {"id": number, "uid": uid, "title": body["title"], "url": f"/dashboards/f/{uid}/", "version": 1}
        self.org.folders[uid] = folder | ({"parentUid": parent} if parent else {})
        return self.org.folders[uid]

    def _ancestry(self, uid):
        return [uid, *self._ancestry(self.org.folders[uid].get("parentUid"))] if uid else []

    def _delete_folder(self, uid):
        folder = self._get_folder(uid)
        doomed = {other for other in self.org.folders if uid in self._ancestry(other)}
        self.org.folders = {key: f for key, f in self.org.folders.items() if key not in doomed}
        self.org.boards = {key: b for key, b in self.org.boards.items() if b.folder_uid not in doomed}
        return {"id": folder["id"], "title": folder["title"], "message": "Folder deleted"}

    def hits(self):
        return [
            {"uid": uid, "title": b.model["title"], "type": "dash-db", "tags": b.model.get("tags", [])}
            | ({"folderUid": b.folder_uid} if b.folder_uid else {})
            for uid, b in self.org.boards.items()
        ]

    def _search(self, query):
        if int(query.get("limit", 0)) > 5000:
            raise Answer(422, "Limit is above maximum allowed (5000)")
        return _page(self.hits() if self.search_index is None else self.search_index, query)

    def _save(self, body):
        model, folder_uid = copy.deepcopy(body["dashboard"]), body.get("folderUid") or ""
        uid = _valid_uid(model.get("uid") or f"d{next(self._ids)}")
        old = self.org.boards.get(uid)
        self._need("dashboards:write" if old else "dashboards:create")
        if not model.get("title", "").strip():
            raise Answer(400, "Dashboard title cannot be empty", status="empty-name")
        if folder_uid and folder_uid not in self.org.folders:
            raise Answer(400, "folder not found")
        if model.get("id") and not (old and old.model["id"] == model["id"]):
            raise Answer(404, "Dashboard not found", status="not-found")
        if old and old.provisioned:
            raise Answer(400, "Cannot save provisioned dashboard")
        if old and not body.get("overwrite") and model.get("version") != old.model["version"]:
            if self.release.conflict_is_409:
                raise Answer(409, "Dashboard already exists. Use overwrite flag to update.")
            raise Answer(412, "The dashboard has been changed by someone else", status="version-mismatch")
        for other_uid, other in self.org.boards.items() if self.release.unique_titles else ():
            if other_uid != uid and (other.folder_uid, other.model["title"]) == (folder_uid, model["title"]):
                if not body.get("overwrite"):
                    message = "A dashboard with the same name in the folder already exists"
                    raise Answer(412, message, status="name-exists")
                uid, old = other_uid, other
        model = self.on_store(self._as_stored(model))
        model |= {"uid": uid, "id": old.model["id"] if old else next(self._ids)}
        model["version"] = old.model["version"] if old else 0
        if not (self.release.new_storage and old and old.model == model):
            model["version"] += 1
        self.org.boards[uid] = Board(model, folder_uid, self.login)
        reply = {"status": "success", "url": f"/d/{uid}/slug", "slug": "slug", "folderUid": folder_uid}
        return reply | {key: model[key] for key in ("id", "uid", "version")}

    def _as_stored(self, value):
        if isinstance(value, dict):
            return {key: self._as_stored(value[key]) for key in sorted(value)}
        if isinstance(value, list):
            return [self._as_stored(member) for member in value]
        if isinstance(value, float) and value.is_integer():  # as Go writes it
            return int(value)
        return value.replace("\ufeff", "") if isinstance(value, str) and self.release.conflict_is_409 else value

    def _get_board(self, uid):
        board = self._find(self.org.boards, uid, "Dashboard not found")
        meta = {
            "folderUid": board.folder_uid or ("general" if self.release.new_storage else ""),
            "folderTitle": self.org.folders[board.folder_uid]["title"] if board.folder_uid else "General",
            "version": board.model["version"],
            "provisioned": board.provisioned,
            "updatedBy": board.updated_by,
        }
        return {"dashboard": board.model, "meta": meta}

    def _delete_board(self, uid):
        self._need("dashboards:delete")
        board = self._find(self.org.boards, uid, "Dashboard not found")
        if board.provisioned:
            raise Answer(400, "provisioned dashboard cannot be deleted")
        del self.org.boards[uid]
        return {"uid": uid, "title": board.model["title"], "message": "Dashboard deleted"}

    def _list_datasources(self, _):
        self._need("datasources:read")
        self._need("datasources:read on all")
        return self.datasources

    def _get_datasource(self, name):
        self._need("datasources:read")
        return self._find({source["name"]: source for source in self.datasources}, name, "Data source not found")


def _valid_uid(uid):
    if not re.fullmatch(r"[A-Za-z0-9_-]+", uid):
        raise Answer(400, "uid contains illegal characters")
    if len(uid) > 40:
        raise Answer(400, "uid too long, max 40 characters")
    return uid


def _page(items, query):
    limit, page = int(query.get("limit", 1000)), int(query.get("page", 1))
    return items[(page - 1) * limit : page * limit]
