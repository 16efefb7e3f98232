import csv
import re

import pytest
import yaml

from dashgen.dcgm_outputs.counters import counters_csv
from dashgen.dsl.errors import UsageError
from dashgen.dsl.version import parse_version
from tests.formats.building import built, default_documents, loaded, project, with_rules
from tests.support.shared import shared_path

VERSIONS = ("3.0.4", "4.5.2", "4.9.0")


def rows(text):
    """As the exporter reads them: three fields, no quoting, only spaces trimmed."""
    assert not re.search(r'["\t#]', text)
    return {name: kind.strip(" ") for name, kind, _ in (line.split(",") for line in text.splitlines())}


def counters(documents=None, version="4.5.2", **settings):
    rendered = built(documents, outputs=["dcgm-counters"], catalogs={"dcgm": {"version": version}}, **settings)
    text = rendered.files["dcgm-counters/counters.csv"]
    assert loaded(rendered, "dcgm-counters")["configmap"]["data"] == {"metrics": text}
    return rows(text)


def starts_with(version, field):
    """Whether the reference says that this version takes this name."""
    states = field["meaning"].rpartition("[")[2].rstrip("]")
    if first := re.match(r"from ([\d.]+)", states):
        return parse_version(version) >= parse_version(first[1])
    state = dict(re.findall(r"([\d.]+): ([^;]+)", states)).get(version)
    if state is None:  # 4.9.0 keeps the names that it neither renames nor refuses; its new ones are its own
        return version == "4.9.0"
    return state.startswith(("on", "commented", "unlisted"))


@pytest.mark.parametrize("version", VERSIONS)
def test_every_field_of_the_catalog_is_spelt_as_the_version_wants(version):
    with shared_path("reference", "dcgm.tsv").open(encoding="utf-8") as file:
        reference = {row["name"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    [catalog] = (catalog for catalog in project().catalogs if catalog.name == "dcgm")
    written = rows(counters_csv(list(catalog.metrics), parse_version(version)))
    for name in [name for name in reference if "_L0" in name]:  # the reference lists link 0 for links 0 to 17
        reference |= {name.replace("_L0", f"_L{link}"): reference[name] for link in range(18)}
    assert set(written) == {name for name, field in reference.items() if starts_with(version, field)}
    for name, kind in written.items():
        behaviour = reference[name]["behaviour"]
        if behaviour != "never emitted":
            assert kind == (behaviour if behaviour in ("counter", "label") else "gauge"), name


@pytest.mark.parametrize("version", VERSIONS)
def test_the_fields_are_exactly_those_that_the_queries_read(version):
    settings = {"catalogs": {"dcgm": {"version": version}}, "outputs": ["dashboards", "rule-files", "dcgm-counters"]}
    rendered = built(**settings)
    lines = (line for path, text in rendered.files.items() if path.endswith(".json") for line in text.splitlines())
    queries = " ".join(line for line in lines if re.match(r'\s*"(expr|query)":', line))
    files = (yaml.safe_load(text) for path, text in rendered.files.items() if path.startswith("rule-files/"))
    rules = [rule for file in files for group in file["groups"] for rule in group["rules"]]
    assert any("record" in rule and "DCGM_FI_" in rule["expr"] for rule in rules)  # helper series count too
    queries += " " + " ".join(rule["expr"] for rule in rules)
    read = set(re.findall(r"DCGM_(?:FI|EXP)_\w+", queries))
    [catalog] = (catalog for catalog in project().catalogs if catalog.name == "dcgm")
    served = {exposed.name for metric in catalog.metrics for exposed in metric.served_by(parse_version(version))}
    assert set(rows(rendered.files["dcgm-counters/counters.csv"])) == read & served != set()


def test_raw_queries_and_label_rows_count_and_nothing_else_does():
    rule = {"alert": "A", "expr": "max by (DCGM_FI_DRIVER_VERSION) (DCGM_FI_DEV_GPU_TEMP) > 1"}
    documents = with_rules(rule | {"annotations": {"summary": "see DCGM_FI_DEV_FB_USED"}})
    assert counters(documents) == {"DCGM_FI_DEV_GPU_TEMP": "gauge", "DCGM_FI_DRIVER_VERSION": "label"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"outputs": ["dcgm-counters"]}, "set dcgm_exporter.version"),
        ({"dcgm_exporter": {"image": "example.com/exporter:latest"}}, "set dcgm_exporter.version"),
        ({"catalogs": {"dcgm": {"version": "4.9.0"}}}, "set dcgm_exporter.image"),
        ({"catalogs": {"dcgm": {"version": "4.9.0"}}, "dcgm_exporter": {"image": "x:4.5.2-4.8.1"}}, "make them agree"),
        ({"outputs": ["dcgm-counters"], "catalogs": {"dcgm": {"version": "4.8.1"}}}, "only the second half"),
        ({"catalogs": {"slurm": {}}}, "need the catalog dcgm"),
    ],
)
def test_a_version_is_never_guessed(settings, words):
    with pytest.raises(UsageError, match=words):
        built(default_documents(), **{"outputs": ["dcgm-exporter"], **settings})


def deployed(**exporter):
    return loaded(built(default_documents(), outputs=["dcgm-exporter"], dcgm_exporter=exporter), "dcgm-exporter")


@pytest.mark.parametrize(
    ("preset", "driver", "tag"),
    [
        ("gke", "/home/kubernetes/bin/nvidia", "4.5.2-4.8.1-ubuntu22.04"),
        ("eks", "/usr/local/nvidia", "4.5.2-4.8.1-ubuntu22.04"),
        ("bare-metal", "/usr/local/nvidia", "4.5.2-4.8.1-ubuntu22.04"),
        ("sunk", "/usr/local/nvidia", "4.5.2-4.8.1-ubuntu22.04"),
        ("cce", "/usr/local/nvidia", "3.0.4-3.0.0-ubuntu20.04"),
        ("cce-legacy", "/opt/cloud/cce/nvidia", "3.0.4-3.0.0-ubuntu20.04"),
    ],
)
def test_presets(preset, driver, tag):
    objects = deployed(preset=preset)
    template = objects["daemonset"]["spec"]["template"]
    [container] = template["spec"]["containers"]
    volumes = {volume["name"]: volume for volume in template["spec"]["volumes"]}
    mounted = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
    assert mounted["/usr/local/nvidia"]["hostPath"]["path"] == driver
    assert mounted[container["args"][1]]["configMap"]["name"] == objects["configmap"]["metadata"]["name"]
    assert container["image"].endswith(f"/dcgm-exporter:{tag}")
    assert objects["service"]["spec"]["selector"] == template["metadata"]["labels"]
    assert ("sunk.coreweave.com/lock" in str(template["spec"]["tolerations"])) == (preset == "sunk")
    assert ("device-name" in str(container["env"])) == preset.startswith("cce")


def test_the_images_tag_picks_the_names_and_new_counters_restart_the_pods():
    old, new = deployed(), deployed(image="registry.example.com:5000/dcgm-exporter:4.9.0")
    assert "DCGM_FI_DEV_POWER_USAGE" in rows(old["configmap"]["data"]["metrics"])
    assert "DCGM_FI_DEV_BOARD_POWER_WATTS" in rows(new["configmap"]["data"]["metrics"])
    before, after = (each["daemonset"]["spec"]["template"]["metadata"]["annotations"] for each in (old, new))
    assert before != after


@pytest.mark.parametrize("output", ["dcgm-counters", "dcgm-exporter"])
def test_the_gpu_operator_gets_the_configmap_that_it_mounts_and_no_second_exporter(output):
    exporter = {"preset": "gpu-operator", "version": "4.5.2-4.8.1"}
    rendered = built(default_documents(), outputs=[output, "pod-monitors"], dcgm_exporter=exporter)
    [configmap] = loaded(rendered, output).values()
    assert configmap["metadata"]["namespace"] == "gpu-operator"
    assert "DCGM_FI_DEV_XID_ERRORS" in rows(configmap["data"]["dcgm-metrics.csv"])
    assert loaded(rendered, "pod-monitors")["dcgm"]["spec"]["selector"]["matchLabels"] == {
        "app": "nvidia-dcgm-exporter"
    }


def test_the_counters_version_pins_no_query():
    settings = {"catalogs": {"dcgm": {}}, "outputs": ["rules", "dcgm-counters"]}
    old, new = (built(dcgm_exporter={"version": version}, **settings).files for version in ("4.5.2-4.8.1", "4.9.0"))
    assert old["rules/dcgm.yaml"] == new["rules/dcgm.yaml"]
    assert "DCGM_FI_DEV_XID_ERRORS" in rows(old["dcgm-counters/counters.csv"])
    assert "DCGM_FI_DEV_XID_ERROR" in rows(new["dcgm-counters/counters.csv"])
