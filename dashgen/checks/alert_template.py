"""A label or annotation whose template does not parse. Prometheus then refuses the whole file."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem
from dashgen.checks.label_uses import template_texts
from dashgen.promql.errors import PromqlError
from dashgen.promql.template import read_template


def _run(context: CheckContext) -> Iterator[Problem]:
    for query in context.queries:
        for where, name in template_texts(query) if query.role == "alert" else ():
            try:
                read_template(where.holder[where.key])
            except PromqlError as error:
                if error.certain or not context.linting:
                    fix = 'correct it; a literal {{ is written {{ "{{" }}'
                    yield Problem(where, f"{name} is no valid template: {error.reason}", fix)


CHECK = Check("alert-template", _run, in_lint="error")
