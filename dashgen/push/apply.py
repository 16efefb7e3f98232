"""Carry out a plan. Each write stands alone, so a push that is killed leaves nothing to repair."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError
from dashgen.push import marker
from dashgen.push.backup import save_copy
from dashgen.push.errors import Refused
from dashgen.push.folders import create_destination
from dashgen.push.grafana import Grafana, Saved, Stored, same_title
from dashgen.push.steps import WRITES, Listener, Plan, Report, Step

_OVERTAKEN = "it changed in Grafana while this push ran, and was left alone; push again"


@dataclass
class Applier:
    grafana: Grafana
    plan: Plan
    backup_folder: Path
    listener: Listener
    _folder_uid: str | None = None
    _backups: list[Path] = field(default_factory=list)  # of the step in hand

    def apply(self) -> Report:
        ended: list[Step] = []
        error = ""
        for number, step in enumerate(sorted(self.plan.steps, key=self._turn), 1):
            self._backups = []
            if step.action in WRITES and error:
                step = replace(step, action="skipped", reason="")
            elif step.action in WRITES:
                self.listener.working(f"{step.action} {step.uid}", number, len(self.plan.steps))
                try:
                    step = self._write(step)
                except DashgenError as failure:
                    error = str(failure)
                    step = replace(step, action="failed", reason="the push stopped here")
            ended.append(replace(step, backups=tuple(self._backups)))
            self.listener.finished(ended[-1])
        return Report(self.plan, tuple(ended), error)

    def _turn(self, step: Step) -> int:
        """Free titles before they are needed; otherwise delete last, when the replacements are in place."""
        if step.action == "delete":
            needed = any(other.model and same_title(other.title, step.title) for other in self.plan.steps)
            return 0 if needed else 3
        return 2 if step.action == "create" else 1

    def _write(self, step: Step) -> Step:
        if step.model and self._folder_uid is None:  # outside the try: without a folder nothing can be saved
            self._folder_uid = create_destination(self.grafana, self.plan.destination)
        try:
            if step.model:
                return self._save(step, step.model, self._folder_uid or "")
            if step.stored and self._delete(step.stored):
                return step
            return replace(step, action="conflict", reason=_OVERTAKEN)
        except Refused as error:
            return replace(step, action="failed", reason=str(error))

    def _save(self, step: Step, model: Json, folder_uid: str) -> Step:
        version = step.stored.version if step.stored else 0
        if step.stored and step.forced:
            self._backups.append(save_copy(step.stored, self.backup_folder))
        saved = self.grafana.save(model, folder_uid, version)
        if saved is Saved.TITLE_TAKEN and step.rivals:
            for rival in step.rivals:
                self._backups.append(save_copy(rival, self.backup_folder))
                if not self._delete(rival):
                    return replace(step, action="conflict", reason=f"{rival.uid} has this title, but {_OVERTAKEN}")
            saved = self.grafana.save(model, folder_uid, version)

        # The stored state decides: a conflict may come from our own lost try, or from a twin of this push.
        now = self.grafana.dashboard(step.uid)
        intact = now and marker.ownership(now.model, now.uid, self.plan.site) is marker.Ownership.UNEDITED
        if now and intact and now.model[marker.KEY] == model[marker.KEY] and now.folder_uid == folder_uid:
            return step
        if saved is Saved.TITLE_TAKEN:
            reason = "another dashboard in the folder has this title; rename or move it, or push again with --force"
            return replace(step, action="conflict", reason=reason)
        if not now:
            raise Refused(f"Grafana does not return {step.uid} after the save: check its log, and push again")
        if saved is Saved.VERSION_DIFFERS:
            return replace(step, action="conflict", reason=_OVERTAKEN)
        if now.version > version + 1:
            return replace(step, reason="saved, and already changed again by someone else")
        if now.folder_uid != folder_uid:
            raise Refused(f'Grafana put {step.uid} in folder "{now.folder_title}": check the access to grafana.folder')
        raise Refused(f"Grafana altered {step.uid} while saving it, so it will look edited: --dry-run shows how")

    def _delete(self, planned: Stored) -> bool:
        """Grafana has no conditional delete, so look again at the last moment."""
        now = self.grafana.dashboard(planned.uid)
        if now and now.model != planned.model:
            return False
        if now:
            self.grafana.delete(planned.uid)
        return True
