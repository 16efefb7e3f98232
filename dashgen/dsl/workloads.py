"""Which workload a pod belongs to, by the endings that controllers add to its name."""

from collections.abc import Mapping

from dashgen.dsl.arguments import require
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.teams import NAMESPACE, team_sources

JOB_PAGE = "job"
WORKLOAD = "workload"

_RANDOM = "[^aeiouy013-]"  # Kubernetes leaves out the vowels, and the digits that look like them
_ROLE = "(-master|-worker|-head|-node)?"
_INDEX = "-[0-9]+"
# After a role, the ending of a Deployment, of a Job with its indexes, or of a StatefulSet or a training operator.
WORKLOAD_IN_POD = f"(.+?){_ROLE}((-{_RANDOM}{{8,10}}|({_INDEX}){{0,2}})-{_RANDOM}{{5}}|{_INDEX})?"


def with_workload(query: Query) -> Query:
    """The query with the label `workload`: the name of its `pod`, without the ending that a controller added."""
    require("with_workload's query", query, Query)
    return query.label_from(WORKLOAD, "pod", {WORKLOAD_IN_POD: "$1"})


def has_job_page(dashboards: Mapping[str, Dashboard]) -> bool:
    """An extension may have a page of that name for something else."""
    return JOB_PAGE in dashboards and dashboards[JOB_PAGE].needs() == (WORKLOAD,)


def names_workload_pods(query: Query, shown: Labels) -> bool:
    """An exporter's own pod is no workload, and nor is a scheduler's."""
    return "pod" in shown and NAMESPACE in team_sources(query, (*shown, *query.labels))
