"""Carry out a plan. Each write stands alone, so a push that is killed leaves nothing to repair."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError
from dashgen.push import marker
from dashgen.push.backup import save_copy
from dashgen.push.errors import ChangedSincePlan, GrafanaRefused
from dashgen.push.folders import create_destination
from dashgen.push.grafana import Grafana, SaveResult, StoredDashboard, same_title
from dashgen.push.steps import WRITES, Listener, PushPlan, PushReport, PushStep

_CHANGED = "it changed in Grafana while this push ran, and was left alone; push again"
_KEPT = "no longer built, but kept, since a new dashboard that may replace it could not be created"


@dataclass
class Applier:
    grafana: Grafana
    plan: PushPlan
    backup_folder: Path
    listener: Listener
    _folder_uid: str | None = None
    _backups: list[Path] = field(default_factory=list)  # made for the current step
    _remarks: list[str] = field(default_factory=list)  # what the current step did to other dashboards

    def apply(self) -> PushReport:
        ended: list[PushStep] = []
        error = ""
        new = {step.uid for step in self.plan.steps if step.action == "create"}
        for number, step in enumerate(sorted(self.plan.steps, key=self._turn), 1):
            self._backups, self._remarks = [], []
            if step.action in WRITES and error:
                step = replace(step, action="skipped", reason="")
            elif step.action == "delete" and any(each.uid in new and each.action == "failed" for each in ended):
                step = replace(step, action="skipped", reason=_KEPT)
            elif step.action in WRITES:
                self.listener.working(f"{step.action} {step.uid}", number, len(self.plan.steps))
                try:
                    step = self._write(step)
                except DashgenError as failure:
                    error = str(failure)
                    step = replace(step, action="failed", reason="the push stopped here")
            reason = "; ".join(filter(None, (step.reason, *self._remarks)))
            ended.append(replace(step, reason=reason, backups=tuple(self._backups)))
            self.listener.finished(ended[-1])
        return PushReport(self.plan, tuple(ended), error)

    def _turn(self, step: PushStep) -> int:
        """Deletes go last, once the replacements exist, unless one frees a title that another dashboard needs."""
        if step.action == "delete":
            needed = any(other.model and same_title(other.title, step.title) for other in self.plan.steps)
            return 0 if needed else 3
        return 2 if step.action == "create" else 1

    def _write(self, step: PushStep) -> PushStep:
        if step.model and self._folder_uid is None:  # outside the try: without a folder nothing can be saved
            self._folder_uid = create_destination(self.grafana, self.plan.destination)
        try:
            if step.model:
                return self._save(step, step.model, self._folder_uid or "")
            if step.stored:
                self.grafana.delete(step.stored)
            return step
        except ChangedSincePlan:
            return replace(step, action="conflict", reason=_CHANGED)
        except GrafanaRefused as error:
            return replace(step, action="failed", reason=str(error))

    def _save(self, step: PushStep, model: Json, folder_uid: str) -> PushStep:
        version = step.stored.version if step.stored else 0
        if step.stored and step.forced:
            self._backups.append(save_copy(step.stored, self.backup_folder))
        saved = self.grafana.save(model, folder_uid, version)
        if saved is SaveResult.TITLE_TAKEN and step.title_holders:
            for holder in step.title_holders:
                self._backups.append(save_copy(holder, self.backup_folder))
                try:
                    self._free_title(holder)
                except ChangedSincePlan:
                    return replace(step, action="conflict", reason=f"{holder.uid} has this title, but {_CHANGED}")
            saved = self.grafana.save(model, folder_uid, version)

        # Read what is stored: an earlier try whose reply was lost, or an identical push, may have saved it.
        now = self.grafana.dashboard(step.uid)
        intact = now and marker.ownership(now.model, now.uid, self.plan.site) is marker.Ownership.UNEDITED
        if now and intact and now.model[marker.KEY] == model[marker.KEY] and now.folder_uid == folder_uid:
            return step
        if saved is SaveResult.TITLE_TAKEN:
            reason = "another dashboard in the folder has this title; rename or move it, or push again with --force"
            return replace(step, action="conflict", reason=reason)
        if not now and saved is SaveResult.VERSION_DIFFERS:
            raise GrafanaRefused(
                f"{step.uid} was not saved: Grafana says that the uid is taken, yet does not return that dashboard: "
                "check its log and the account's access to it, and push again"
            )
        if not now:
            raise GrafanaRefused(f"Grafana does not return {step.uid} after the save: check its log, and push again")
        if saved is SaveResult.VERSION_DIFFERS:
            return replace(step, action="conflict", reason=_CHANGED)
        if now.version > version + 1:
            return replace(step, reason="saved, and already changed again by someone else")
        if now.folder_uid != folder_uid:
            raise GrafanaRefused(
                f'Grafana put {step.uid} in folder "{now.folder_title}": check the access to grafana.folder'
            )
        raise GrafanaRefused(f"Grafana altered {step.uid} while saving it, so it will look edited: --dry-run shows how")

    def _free_title(self, holder: StoredDashboard) -> None:
        """A person's dashboard is renamed: a delete would also take its history, permissions and links."""
        if marker.ownership(holder.model, holder.uid, self.plan.site) is marker.Ownership.UNEDITED:
            self.grafana.delete(holder)
            self._remarks.append(f"{holder.uid}, which is no longer built, was deleted")
            return
        title = f"{holder.model.get('title')} ({holder.uid})"
        self.grafana.save(
            {**holder.model, "uid": holder.uid, "title": title},
            holder.folder_uid,
            holder.version,
        )
        now = self.grafana.dashboard(holder.uid)
        if now and not same_title(now.model.get("title"), title):
            raise ChangedSincePlan
        if now:
            self._remarks.append(f'{holder.uid} was renamed to "{title}"')
