from dashgen.build.pipeline import checked_documents
from dashgen.demo.sim.sized import sized
from tests.formats.building import default_documents, project
from tests.support.grafana_queries import queries
from tests.support.prometheus import prometheus


def values(result):
    """A variable's label may be the stored or the neutral one."""
    return sorted((sorted(series["metric"].values()), series["value"][1]) for series in result)


def test_dashboards_name_each_metric_exactly_and_show_the_same():
    exact = checked_documents(project(recording_rules=True, outputs=["gmp-rules"]))
    assert [page.uid for page in exact.dashboards if "__name__=~" in str(page.model)] == []
    with prometheus(sized(48, span=60)) as server:
        pages = zip(default_documents().dashboards, exact.dashboards, strict=True)
        asked = (zip(queries(a.model, server=server), queries(b.model, server=server), strict=True) for a, b in pages)
        changed = [(usual, spelt) for pairs in asked for usual, spelt in pairs if usual.expr != spelt.expr]
        answers = [[values(server.query(query.expr)) for query in pair] for pair in changed]
    assert any(usual for usual, _ in answers)
    assert [usual for usual, _ in answers] == [spelt for _, spelt in answers]
