import pytest

from tests.site.gpus import documents, gpu, results, rule, serving
from tests.support.site import rule_groups

IDLE, HOT = "GPUAllocatedButIdle", "GPUTemperatureHigh"
HOLDERS = {"a": ("eu", "dev"), "b": ("eu", "dev-2"), "c": ("us", "dev"), "d": ("us", "prod"), "e": ("", "prod")}


@pytest.fixture(scope="module")
def server():
    fleet = (gpu(node, name, labels={"dc": cluster}, GPU_TEMP=99) for node, (cluster, name) in HOLDERS.items())
    with serving(documents(cluster_label="dc"), *fleet) as running:
        yield running


@pytest.mark.parametrize(
    ("exclude", "idle", "hot"),
    [
        (['namespace="dev"'], "bde", "abcde"),
        (['namespace=~"dev.*"'], "de", "abcde"),
        (['namespace!="prod"'], "de", "abcde"),  # an alert without a namespace is not meant
        (['cluster!="eu"'], "abe", "abe"),  # nor is a series without a cluster
        (['dc="eu", namespace="dev"'], "bcde", "abcde"),
        (['dc="eu"', 'namespace="dev"'], "de", "cde"),
        (['severity="info", cluster="us"'], "abe", "abcde"),
        (['alertname=~"GPUTemp.*"'], "abcde", ""),
        (['team="research"'], "acde", "abcde"),
    ],
)
def test_which_alerts_are_left(server, exclude, idle, hot):
    built = documents(cluster_label="dc", exclude=exclude, teams={"research": ["dev-2"]})
    assert results(server, built, IDLE, "node") == list(idle)
    assert results(server, built, HOT, "node") == list(hot)


def test_nothing_else_changes(server):
    plain = documents(cluster_label="dc")
    built = documents(cluster_label="dc", alerts={HOT: {"exclude": ['node="a"']}})
    before, after = (
        [r for group in rule_groups(one) for r in group["rules"] if "alert" in r] for one in (plain, built)
    )
    assert [new["alert"] for old, new in zip(before, after, strict=True) if old != new] == [HOT]
    others = [each for each in server.query(rule(plain, HOT)["expr"]) if each["metric"]["node"] != "a"]
    assert len(others) == 4
    assert sorted(server.query(rule(built, HOT)["expr"]), key=str) == sorted(others, key=str)
    assert "- Not raised for: `node" in built.runbooks[HOT]


def test_fixed_labels_annotations_and_a_runbook_of_its_own():
    own = {
        "labels": {"env": "lab"},
        "annotations": {"owner": "{{ me }}"},
        "runbook_url": "https://w.example/p?id=1#a b",
    }
    built = documents(alert_labels={"env": "prod"}, runbook_url="https://w.example/books", alerts={HOT: own})
    hot, idle = rule(built, HOT), rule(built, IDLE)
    assert (hot["labels"]["env"], idle["labels"]["env"]) == ("lab", "prod")
    assert hot["annotations"]["owner"] == '{{ "{{" }} me }}'
    assert hot["annotations"]["runbook_url"] == "https://w.example/p?id=1#a%20b"
    assert idle["annotations"]["runbook_url"] == f"https://w.example/books/{IDLE}.md"


def test_a_runbook_lists_the_sites_labels_and_names_no_settings_file():
    own = {HOT: {"threshold": 70, "labels": {"team": "hw"}}}
    books = documents(alerts=own, alert_labels={"Env": "prod"}, teams={"vision": ["v"]}).runbooks
    for name in (HOT, "GPUAllocatedButIdle"):
        (line,) = (line for line in books[name].splitlines() if line.startswith("- Labels:"))
        assert (line.count("`Env`"), line.count("`team`")) == (1, 1)
    assert "(from the settings; the default is 85" in books[HOT]
    assert [name for name, text in books.items() if "dashgen.yaml" in text] == []


def test_a_runbook_lists_every_label_that_an_exclusion_can_name():
    books = documents(cluster_label="site", keep_labels=["Rack"], exclude=['UUID="a`b"']).runbooks
    (line,) = (line for line in books[HOT].splitlines() if line.startswith("- Labels:"))
    expected = {"cluster", "site", "Rack", "UUID", "uuid", "node", "device", "model", "severity", "catalog"}
    assert set(line.split("`")[1::2]) == expected
    assert '- Not raised for: ``UUID="a`b"``\n' in books[HOT]
