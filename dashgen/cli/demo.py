"""dashgen demo"""

import argparse
import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dashgen.cli.options import add_config
from dashgen.cli.signals import signals_interrupt
from dashgen.demo.sim.exporters import EXPORTERS, fault_kinds
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import DashgenError, UsageError

if TYPE_CHECKING:
    from dashgen.build.load import Project
    from dashgen.demo.sim.fleet import SimulatedFleet
    from dashgen.dsl.document import Documents, Json
    from dashgen.dsl.site import GrafanaSettings
    from dashgen.net.access import Access

MOST_DEVICES = 16_384
MOST_WITH_ALL_FIELDS = 2048  # by default
USUAL_PORT = 19_090  # not 9090, where a packaged Prometheus already listens
UID_PREFIX, FOLDER = "dashgen-demo", "dashgen demo (simulated data)"
DATASOURCE, LOCAL_GRAFANA = "dashgen demo (simulated)", "http://127.0.0.1:3000"  # of the Grafana that it suggests


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    option = parser.add_argument
    option(
        "--devices", type=_between(1, MOST_DEVICES), default=160, metavar="N", help="the fleet's size (default: 160)"
    )
    option(
        "--exporter",
        action="append",
        type=_exporter,
        metavar="NAME[=VERSION,...]",
        help="simulate only this; may be repeated (default: every catalog of the site). "
        + "; ".join(f"{name}: {', '.join(each.versions) or 'no versions'}" for name, each in EXPORTERS.items()),
    )
    option(
        "--fields",
        choices=list(dict.fromkeys(name for each in EXPORTERS.values() for name in each.field_sets)),
        help=f"the field set of {', '.join(name for name, each in EXPORTERS.items() if each.field_sets)} "
        f"(default: all, up to {MOST_WITH_ALL_FIELDS} devices)",
    )
    option("--honor-labels", action="store_true", help="scrape with honorLabels")
    option("--seed", type=_between(0, 2**32), default=0, metavar="N", help="choose other jobs")
    option(
        "--fault",
        action="append",
        default=[],
        metavar="KIND[@PLACE]",
        help=f"start with this fault; may be repeated. PLACE is EXPORTER or NODE[:DEVICE]. "
        f"Kinds: {', '.join(fault_kinds())}",
    )
    option("--real-time", action="store_true", help="keep the alerts' own waits instead of shortening them")
    option("--port", type=_between(0, 65_535), metavar="N", help=f"Prometheus's (default: {USUAL_PORT}, or any free)")
    option("--grafana", metavar="URL", help=f"push the dashboards to this Grafana, into the folder {FOLDER!r}")
    parser.epilog = "All data is simulated. Grafana's credentials are read as for dashgen push."


def run(args: argparse.Namespace) -> int:
    with suppress(KeyboardInterrupt), signals_interrupt():
        _demo(args)
    with suppress(OSError):  # after a hangup there is no terminal to print to
        print("\nStopped. Nothing is left running, and the simulated data is deleted.", flush=True)
    return 0


def _demo(args: argparse.Namespace) -> None:
    import yaml

    from dashgen.build.load import load
    from dashgen.build.pipeline import checked_documents
    from dashgen.cli.demo_console import DemoConsole, say
    from dashgen.demo import rehearsal, servers, session
    from dashgen.render.formats.inhibition import inhibit_rules
    from dashgen.settings.read import read_settings

    access = None if args.grafana is None else _access(args.grafana)
    settings = read_settings(args.config).path
    real = load(args.config)
    project = _for_demo(real, access)
    fleet = rehearsal.labelled_for(_fleet(args, project), project.site)
    servers.PROMETHEUS.require()
    port = _port(args.port)
    say(f"dashgen demo: {fleet.devices} simulated devices. All data is simulated; no hardware is read.")
    for catalog, (label, op, value) in rehearsal.unmatched_selectors(fleet, project.site):
        say(f'warning: catalogs.{catalog}.selector needs {label}{op}"{value}", which no simulated target has')
    documents = checked_documents(project)
    if access:
        _push(documents, project, access)
    interval = session.scrape_interval(fleet.devices)
    groups = [group for document in documents.rules for group in document.groups]
    (inhibition,) = inhibit_rules(project.alerts, project.site).texts.values()
    setup = session.DemoSetup(
        fleet, groups, yaml.safe_load(inhibition)["inhibit_rules"], interval, port, args.real_time
    )
    with session.running(setup, lambda step: say(f"{step}...")) as running:
        console = DemoConsole(running)
        own_settings = running.folder / "dashgen-demo.yaml"
        servers.write_yaml(own_settings, _as_settings(project.site.grafana, real.site.grafana, settings))
        console.introduce(args.real_time, access.url if access else "", own_settings, DATASOURCE)
        console.attend()


def _access(url: str) -> "Access":
    from dashgen.push.access import find_access

    try:
        return find_access(url, os.environ)
    except UsageError as error:
        raise UsageError(str(error).replace("--url", "--grafana")) from None


def _for_demo(project: "Project", access: "Access | None") -> "Project":
    """Its own uids and folder, so that a push never replaces the site's real dashboards."""
    url = access.url if access else LOCAL_GRAFANA
    grafana = replace(project.site.grafana, uid_prefix=UID_PREFIX, folder=FOLDER, datasource="", url=url)
    return replace(project, site=replace(project.site, grafana=grafana))


def _as_settings(grafana: "GrafanaSettings", real: "GrafanaSettings", base: Path | None) -> "Json":
    """What other commands need to work on the demo: its helper series are named after its own prefix."""
    own: Json = {"uid_prefix": grafana.uid_prefix, "folder": grafana.folder, "url": grafana.url}
    if grafana.url == LOCAL_GRAFANA:  # a new server has neither the site's data source nor its organisation
        own |= ({"datasource": DATASOURCE} if real.datasource else {}) | ({"org_id": 1} if real.org_id else {})
    return {**({"extends": str(base.resolve())} if base else {}), "grafana": own}


def _fleet(args: argparse.Namespace, project: "Project") -> "SimulatedFleet":
    from dashgen.demo.inject import backdated, parse_fault
    from dashgen.demo.past import NODES_OF_ONE_JOB, with_past

    site = project.site
    chosen = _chosen_versions(args, project)
    fleet = sized(
        args.devices,
        list(chosen),
        versions=chosen,
        fields=args.fields or ("all" if args.devices <= MOST_WITH_ALL_FIELDS else "default"),
        clusters=("simulated",),
        cluster_label=site.cluster_label,
        honor_labels=args.honor_labels,
        end=time.time() // 1,
        seed=args.seed,
        same_jobs=NODES_OF_ONE_JOB,
    )
    fleet = with_past(fleet)
    for spec in args.fault:
        fleet = fleet.with_faults(backdated(parse_fault(spec, fleet, fleet.end)))
    return fleet


def _chosen_versions(args: argparse.Namespace, project: "Project") -> dict[str, list[str]]:
    """The exporters to simulate, each with its versions, or with none for its default."""
    site = project.site
    running = [name for name, each in EXPORTERS.items() if site.runs(each.catalog)]
    chosen: dict[str, list[str]] = {} if args.exporter else {name: [] for name in running}
    for name, versions in args.exporter or ():
        if name not in running:
            raise UsageError(f"--exporter {name}: the settings leave that catalog out. Add it under catalogs")
        chosen.setdefault(name, []).extend(versions)
    with_own_nodes = [name for name, each in EXPORTERS.items() if each.weight]
    fix = f"Add one of {', '.join(with_own_nodes)}"
    if not chosen:
        raise UsageError(f"the settings have none of the catalogs that can be simulated. {fix}")
    if not (count := len(chosen.keys() & with_own_nodes)):
        raise UsageError(f"{', '.join(chosen)} can only describe other exporters' nodes. {fix}")
    if args.devices < count:
        raise UsageError(f"--devices {args.devices} is too few for {count} exporters. Raise it, or use --exporter")
    for name, versions in chosen.items():
        exporter = EXPORTERS[name]
        if len(versions) > 1 and exporter.one_version_because:
            raise UsageError(f"--exporter {name}: {exporter.one_version_because}. Choose one")
        pin = site.catalog(exporter.catalog).version
        if not versions and pin and (nearest := exporter.nearest_version(pin)):
            versions.append(nearest)
    return chosen


def _port(asked: int | None) -> int:
    from dashgen.demo.servers import free_port

    if asked is not None:
        return asked and free_port(asked)
    try:
        return free_port(USUAL_PORT)
    except DashgenError:
        return 0


def _push(documents: "Documents", project: "Project", access: "Access") -> None:
    from dashgen.cli.push_output import Console
    from dashgen.push.sync import push

    console = Console(dry_run=False, quiet=False)
    console.start(access.url)
    try:
        report = push([each.model for each in documents.dashboards], project.site.grafana, access, listener=console)
    finally:
        console.clear()
    console.summarise(report)
    if not report.ok:
        raise DashgenError(report.error or f"the push is incomplete. Delete the folder {FOLDER!r} and start again")


def _between(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if re.fullmatch(r"[0-9]{1,10}", text) and least <= int(text) <= most:
            return int(text)
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number from {least} to {most}")

    return parse


def _exporter(text: str) -> tuple[str, Sequence[str]]:
    name, _, listed = text.partition("=")
    if name not in EXPORTERS:
        raise argparse.ArgumentTypeError(f"{name[:40]!r} is not one of {', '.join(EXPORTERS)}")
    versions = listed.split(",") if listed else []
    for version in versions:
        if version not in EXPORTERS[name].versions:
            known = (
                f"Choose from {', '.join(EXPORTERS[name].versions)}" if EXPORTERS[name].versions else "It takes none"
            )
            raise argparse.ArgumentTypeError(f"{name} has no simulated version {version[:40]!r}. {known}")
    return name, versions
