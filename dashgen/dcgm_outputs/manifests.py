"""dcgm-exporter without its Helm chart, and its counters for sites that keep the chart."""

import hashlib
import re
from collections.abc import Iterable

from dashgen.dcgm_outputs.counters import counters_csv, needed_fields
from dashgen.dcgm_outputs.presets import PRESETS, REPOSITORY, TAGS, Preset
from dashgen.deploy.targets import at_site
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents, Json
from dashgen.dsl.errors import UsageError
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.site import Site
from dashgen.dsl.version import Version, dotted, parse_version
from dashgen.metrics.dcgm import EXPORTER
from dashgen.metrics.dcgm.scraping import TARGET
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import resource

CATALOG = "dcgm"

_COUNTERS_PATH = "/etc/dcgm-exporter/default-counters.csv"
_POD_RESOURCES = "/var/lib/kubelet/pod-resources"
_DRIVER_MOUNT = "/usr/local/nvidia"
_UPSTREAM_TAG = re.compile(r":([2-9]\.\d{1,3}\.\d{1,3})(-[\w.-]+)?(@.*)?$")


def counters(documents: Documents, catalogs: Iterable[Catalog], site: Site) -> Files:
    csv, notes = _csv(documents, catalogs, site)
    target = at_site(TARGET, site)
    configmap = resource(
        "v1", "ConfigMap", site.uid("dcgm-counters"), site, _data(csv, site), namespace=target.namespace
    )
    return Files({"counters.csv": csv}, {"configmap.yaml": configmap}, notes)


def deployment(documents: Documents, catalogs: Iterable[Catalog], site: Site) -> Files:
    if run_by := PRESETS[site.exporter.preset].run_by:
        files = Files() if "dcgm-counters" in site.outputs else counters(documents, catalogs, site)
        files.notes.append(f"left out the DaemonSet and its Service, since {run_by} runs the exporter")
        return files
    csv, notes = _csv(documents, catalogs, site)
    target, name = at_site(TARGET, site), site.uid("dcgm-exporter")
    pods = {"app.kubernetes.io/instance": name, **target.pod_labels}
    # A file mounted by subPath never changes, so new counters need new pods.
    annotations = {"checksum/counters": hashlib.sha256(csv.encode()).hexdigest()[:16]}
    template = {"metadata": {"labels": pods, "annotations": annotations}, "spec": _pod(name, target, site)}
    daemonset = {"selector": {"matchLabels": pods}, "template": template}
    ports = [{"name": "metrics", "port": target.port, "targetPort": "metrics"}]
    service = {"type": "ClusterIP", "selector": pods, "ports": ports}

    def wrap(api_version: str, kind: str, body: Json) -> Json:
        return resource(api_version, kind, name, site, body, namespace=target.namespace, labels=target.service_labels)

    objects = {
        "configmap.yaml": wrap("v1", "ConfigMap", _data(csv, site)),
        "daemonset.yaml": wrap("apps/v1", "DaemonSet", {"spec": daemonset}),
        "service.yaml": wrap("v1", "Service", {"spec": service}),
    }
    return Files(objects=objects, notes=[] if "dcgm-counters" in site.outputs else notes)


def _data(csv: str, site: Site) -> Json:
    return {"data": {PRESETS[site.exporter.preset].counters_key: csv}}


def _csv(documents: Documents, catalogs: Iterable[Catalog], site: Site) -> tuple[str, list[str]]:
    if not site.runs(CATALOG):
        raise UsageError("outputs: dcgm-counters and dcgm-exporter need the catalog dcgm; add it under 'catalogs'")
    version = _version(site)
    fields = needed_fields(documents, next(catalog for catalog in catalogs if catalog.name == CATALOG))
    lacking = ", ".join(field.name for field in fields if not field.served_by(version))
    notes = [f"left out what version {dotted(version)} does not have: {lacking}"] if lacking else []
    return counters_csv(fields, version), notes


def _version(site: Site) -> Version:
    """The version is given as such, by the image's tag or by the queries' pin. All that are given must agree."""
    image, preset = site.exporter.image, PRESETS[site.exporter.preset]
    tagged = parse_version(found[1]) if (found := _UPSTREAM_TAG.search(image)) else None
    sources = {
        f"the tag of dcgm_exporter.image {image!r}": tagged,
        "dcgm_exporter.version": site.exporter.version,
        "catalogs.dcgm.version": site.catalog(CATALOG).version,
    }
    given = [(setting, version) for setting, version in sources.items() if version]
    for setting, version in given:
        first, exact = given[0]
        if mistake := EXPORTER.mistake_in(version):
            raise UsageError(f"{setting} {mistake}")
        if version not in (exact, (*exact[:2], 0)):
            raise UsageError(
                f"{setting} is {dotted(version)}, but {first} is {dotted(exact)}; "
                "make them agree, since a field that the exporter does not know stops it"
            )
    if given:
        return given[0][1]
    if "dcgm-exporter" in site.outputs and not image and not preset.run_by:
        return preset.version
    raise UsageError(
        "outputs: the counters need the exporter's version, since a field that it does not know stops it; "
        "set dcgm_exporter.version to its image's tag, such as 4.5.2-4.8.1"
    )


def _image(site: Site) -> str:
    version = _version(site)
    if not site.exporter.image and version not in TAGS:
        raise UsageError(
            f"outputs: dcgm-exporter knows no image for version {dotted(version)}; "
            f"set dcgm_exporter.image, or choose {' or '.join(map(dotted, TAGS))}"
        )
    return site.exporter.image or f"{REPOSITORY}:{TAGS[version]}"


def _pod(name: str, target: ScrapeTarget, site: Site) -> Json:
    preset = PRESETS[site.exporter.preset]
    taints = {"nvidia.com/gpu": "NoSchedule", **preset.tolerations}
    return {
        **_placement(preset, site),
        "tolerations": [{"key": key, "operator": "Exists", "effect": effect} for key, effect in taints.items()],
        "containers": [_container(preset, target, site)],
        "volumes": [
            {"name": "pod-resources", "hostPath": {"path": _POD_RESOURCES}},
            {"name": "driver", "hostPath": {"path": site.exporter.driver_path or preset.driver_path}},
            {"name": "counters", "configMap": {"name": name}},
        ],
    }


def _placement(preset: Preset, site: Site) -> Json:
    if site.exporter.node_selector:
        return {"nodeSelector": dict(site.exporter.node_selector)}
    test = {"operator": "In", "values": [preset.gpu_node_value]} if preset.gpu_node_value else {"operator": "Exists"}
    terms = [{"matchExpressions": [{"key": preset.gpu_node_label, **test}]}]
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    }


def _container(preset: Preset, target: ScrapeTarget, site: Site) -> Json:
    environment = {
        "DCGM_EXPORTER_KUBERNETES": "true",
        "DCGM_EXPORTER_LISTEN": f":{target.port}",
        "NVIDIA_VISIBLE_DEVICES": "all",
        "NVIDIA_DRIVER_CAPABILITIES": "compute,utility",
        "LD_LIBRARY_PATH": f"{_DRIVER_MOUNT}/lib64",
        **preset.environment,
    }
    resources = {"requests": {"cpu": "50m", "memory": "256Mi"}}
    return {
        "name": "dcgm-exporter",
        "image": _image(site),
        "args": ["-f", _COUNTERS_PATH],
        "env": [
            {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            *({"name": name, "value": value} for name, value in environment.items()),
        ],
        "ports": [{"name": "metrics", "containerPort": target.port}],
        "securityContext": {"privileged": True, "runAsUser": 0} if preset.as_root else {"privileged": True},
        "resources": resources | {"limits": dict(preset.limits)} if preset.limits else resources,
        "volumeMounts": [
            {"name": "pod-resources", "mountPath": _POD_RESOURCES, "readOnly": True},
            {"name": "driver", "mountPath": _DRIVER_MOUNT, "readOnly": True},
            {"name": "counters", "mountPath": _COUNTERS_PATH, "subPath": preset.counters_key, "readOnly": True},
        ],
    }
