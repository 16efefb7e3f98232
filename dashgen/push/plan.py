"""Decide what to do with each dashboard. Only reads."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dashgen.dsl.document import Json
from dashgen.dsl.errors import defaults_refused
from dashgen.dsl.site import GrafanaSettings
from dashgen.push import datasource, marker
from dashgen.push.diff import differences
from dashgen.push.errors import GrafanaRefused, PushError
from dashgen.push.folders import find_destination
from dashgen.push.grafana import Grafana, ListedItem, StoredDashboard, same_title
from dashgen.push.marker import Ownership
from dashgen.push.reply import PROVISIONED
from dashgen.push.steps import WRITES, Listener, PushPlan, PushStep

_NOT_OURS = {
    Ownership.UNMARKED: "it has no dashgen marker: it is someone else's, was imported, or was saved in Grafana",
    Ownership.COPY: "a copy of another dashboard has this uid",
    Ownership.OTHER_SITE: "a site with another grafana.uid_prefix pushed it",
    Ownership.UNKNOWN_FORMAT: "a newer dashgen pushed it, so upgrade this one",
}


@dataclass
class Planner:
    grafana: Grafana
    settings: GrafanaSettings
    force: bool
    prune: bool
    listener: Listener
    defaults: bool = False  # no settings file was read
    _notes: list[str] = field(default_factory=list)

    def plan(self, models: Sequence[Json]) -> PushPlan:
        uids = {model["uid"] for model in models}
        others = [hit for hit in self.grafana.dashboards() if hit.uid not in uids]
        looks = []
        for number, model in enumerate(models, 1):
            self.listener.working(f"reading {model['uid']}", number, len(models))
            looks.append(self._look(model))
        stored = [look.stored for look in looks if look.stored]
        destination = find_destination(self.grafana, self.settings.folder, {each.folder_uid for each in stored})
        wanted = self._with_datasource(models, stored)
        removals = self._removals(others)
        leaving = {step.uid for step in removals if step.action == "delete"}
        neighbours = [hit for hit in others if hit.folder_uid == destination.uid and hit.uid not in leaving]

        steps = []
        for look, built, model in zip(looks, models, wanted, strict=True):
            step = replace(look, model=marker.marked(model, self.settings.uid_prefix, self.defaults))
            if look.stored:
                step = self._compare(step, look.stored, built, model, destination.uid)
            if step.action == "create" or (step.action == "update" and _changes_place(step, destination.uid)):
                step = self._check_title(step, neighbours)
            steps.append(step)
        if self.defaults:
            self._protect_configured([*steps, *removals], destination.uid)
        return PushPlan(self.settings.uid_prefix, destination, (*steps, *removals), (*destination.notes, *self._notes))

    def _protect_configured(self, steps: Sequence[PushStep], folder_uid: str) -> None:
        """A push from the wrong folder finds no dashgen.yaml, and would undo the site's settings."""
        configured = [
            step.uid
            for step in steps
            if step.action in WRITES
            and (stored := step.stored)
            and self._ownership(stored) is Ownership.UNEDITED
            and not marker.says_defaults(stored.model)
            and not (marker.is_first_release_default(stored.model) and stored.folder_uid == folder_uid)
        ]
        if not configured:
            return
        found = f"{len(configured)} dashboard(s), such as {configured[0]}, were pushed from a settings file"
        if not self.force:
            raise PushError(defaults_refused(found))
        self._notes.append(f"forced: {found}, and the defaults replace them")

    def _look(self, model: Json) -> PushStep:
        step = PushStep(model["uid"], model["title"], "create")
        try:
            return replace(step, stored=self.grafana.dashboard(step.uid))
        except GrafanaRefused as error:
            if error.http_status == 403:  # may mean that it does not exist, and a create overwrites nothing
                return replace(step, reason="its look-up was denied, so it is saved only where the uid is free")
            return replace(step, action="failed", reason=str(error))

    def _with_datasource(self, models: Sequence[Json], stored: list[StoredDashboard]) -> Sequence[Json]:
        name = self.settings.datasource
        if not name:
            return models
        ours = (each.model for each in stored if self._ownership(each) is Ownership.UNEDITED)
        uid = datasource.find_uid(self.grafana, name, ours)
        if not uid:
            self._notes.append(
                f'this account may not read data sources, so "{name}" is saved by name and is not checked: '
                "grant datasources:read to have it resolved to its uid"
            )
        return [datasource.opening_on(model, name, uid or name) for model in models]

    def _compare(self, step: PushStep, stored: StoredDashboard, built: Json, wanted: Json, folder_uid: str) -> PushStep:
        if stored.provisioned:
            return replace(step, action="conflict", reason=PROVISIONED)
        owner = self._ownership(stored)
        digest = marker.content_hash(stored.model)
        current = digest == marker.content_hash(wanted)
        step = replace(step, action="update", differences=differences(stored.model, wanted))
        if owner is Ownership.UNEDITED:
            if stored.folder_uid != folder_uid:
                return replace(step, reason=f'moved from folder "{stored.folder_title}"')
            if current and marker.says_defaults(stored.model) and not self.defaults:
                return replace(step, reason="its marker now says that it comes from a settings file")
            return replace(step, action="unchanged") if current else step
        if owner in (Ownership.UNMARKED, Ownership.EDITED) and (current or digest == marker.content_hash(built)):
            return replace(step, reason="adopted: it already equals this build")
        why = _NOT_OURS.get(owner) or _edited(stored)
        if self.force:
            return replace(step, forced=True, reason=f"forced, keeping a copy: {why}")
        return replace(step, action="conflict", reason=f"{why}; --force saves a copy to a file and replaces it")

    def _check_title(self, step: PushStep, neighbours: list[ListedItem]) -> PushStep:
        try:
            found = [self.grafana.dashboard(hit.uid) for hit in neighbours if same_title(hit.title, step.title)]
        except GrafanaRefused as error:
            return replace(step, action="failed", reason=f"another dashboard has its title, and push {error}")
        title_holders = tuple(each for each in found if each and same_title(each.model.get("title"), step.title))
        if not title_holders:
            return step
        owners = {self._ownership(holder) for holder in title_holders}
        why = f"{', '.join(holder.uid for holder in title_holders)} in the same folder has this title"
        if self.force:
            fate = "deleted" if owners == {Ownership.UNEDITED} else "renamed"
            reason = f"forced: {why}, and is {fate} if Grafana needs unique titles"
            return replace(step, title_holders=title_holders, reason="; ".join(filter(None, (step.reason, reason))))
        if owners == {Ownership.OTHER_SITE}:
            if not self.grafana.has_unique_titles:
                return step
            fix = "it is another site's, so give each site its own grafana.folder"
        elif owners == {Ownership.UNEDITED}:
            fix = "this site no longer builds it, so --prune makes room"
        else:
            fix = "rename or move it, change grafana.folder, or use --force"
        return replace(step, action="conflict", reason=f"{why}; {fix}")

    def _removals(self, others: list[ListedItem]) -> list[PushStep]:
        steps = []
        for hit in sorted(others, key=lambda hit: hit.uid):
            if not hit.uid.startswith(f"{self.settings.uid_prefix}-"):
                continue
            if not self.prune:
                with suppress(GrafanaRefused):  # this only adds a note, so it must not fail the push
                    if (stored := self.grafana.dashboard(hit.uid)) and self._ownership(stored) is Ownership.UNEDITED:
                        self._notes.append(f"{hit.uid} is no longer built: --prune deletes it")
                continue
            try:
                if (stored := self.grafana.dashboard(hit.uid)) and (step := self._removal(hit, stored)):
                    steps.append(step)
            except GrafanaRefused as error:
                steps.append(PushStep(hit.uid, hit.title, "failed", str(error)))
        return steps

    def _removal(self, hit: ListedItem, stored: StoredDashboard) -> PushStep | None:
        owner = self._ownership(stored)
        if owner in (Ownership.UNMARKED, Ownership.UNKNOWN_FORMAT):
            self._notes.append(f"{hit.uid} is not pruned: {_NOT_OURS[owner]}")
        if owner not in (Ownership.UNEDITED, Ownership.EDITED):
            return None
        if stored.provisioned:
            return PushStep(hit.uid, hit.title, "conflict", f"no longer built, but {PROVISIONED}")
        if owner is Ownership.EDITED:
            reason = f'no longer built, but {_edited(stored)}; delete it there, after "Save as" if it matters'
            return PushStep(hit.uid, hit.title, "conflict", reason)
        return PushStep(hit.uid, hit.title, "delete", "no longer built", stored=stored)

    def _ownership(self, stored: StoredDashboard) -> Ownership:
        return marker.ownership(stored.model, stored.uid, self.settings.uid_prefix)


def _changes_place(step: PushStep, folder_uid: str) -> bool:
    stored = step.stored
    return not (stored and stored.folder_uid == folder_uid and same_title(stored.model.get("title"), step.title))


def _edited(stored: StoredDashboard) -> str:
    return "it was edited in Grafana" + (f" by {stored.updated_by}" if stored.updated_by else "")
