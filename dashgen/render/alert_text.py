"""An alert's words as Prometheus templates."""

import re

from dashgen.dsl import units
from dashgen.dsl.alert import PLACEHOLDER, Alert
from dashgen.dsl.site import Site
from dashgen.dsl.units import Unit
from dashgen.expr.text import number, quoted

_SYMBOLS = {
    units.CELSIUS: " °C",
    units.SECONDS: " s",
    units.COUNT: "",
    units.NONE: "",
    units.PER_SECOND: "/s",
    units.PER_MINUTE: "/min",
}
_FORMS = {
    units.RATIO: "{{ $value | humanizePercentage }}",
    units.SECONDS: "{{ $value | humanizeDuration }}",
    units.BYTES: "{{ $value | humanize1024 }}B",
}


def literal(text: str) -> str:
    """Text that a template prints as it is."""
    return re.sub(r"\{\{+|\{$", lambda braces: f'{{{{ "{braces[0]}" }}}}', text)


def template(text: str, alert: Alert, site: Site) -> str:
    pieces, end = [], 0
    for found in PLACEHOLDER.finditer(text):
        pieces += [literal(text[end : found.start()]), _filled(found[1], bool(found[2]), alert, site)]
        end = found.end()
    return "".join([*pieces, literal(text[end:])])


def amount(value: float, unit: Unit) -> str:
    return f"{number(value * 100)}%" if unit == units.RATIO else f"{number(value)}{_symbol(unit)}"


def _symbol(unit: Unit) -> str:
    return _SYMBOLS.get(unit, f" {unit.name}")


def _filled(name: str, as_words: bool, alert: Alert, site: Site) -> str:
    if as_words:
        return _choice(name, {value: literal(words) for value, words in alert.words[name].items()}, "not catalogued")
    if name == "value":
        return _FORMS.get(alert.when.unit, f"{{{{ $value | humanize }}}}{_symbol(alert.when.unit)}")
    if name == "threshold" and (bound := alert.bound):
        exceptions, text = bound.exceptions(site, alert.name), amount(bound.value(site, alert.name), bound.unit)
        if "model" in exceptions and "model" not in alert.labels:
            return "its model's threshold"
        for label, values in reversed(exceptions.items()):
            text = _choice(label, {name: amount(value, bound.unit) for name, value in values.items()}, text)
        return text
    if name in alert.unnamed:
        return f"{{{{ with $labels.{name} }}}}{{{{ . }}}}{{{{ else }}}}{literal(alert.unnamed[name])}{{{{ end }}}}"
    return f"{{{{ $labels.{name} }}}}"


def _choice(label: str, texts: dict[str, str], otherwise: str) -> str:
    if not texts:
        return otherwise
    # The YAML writer starts a line at each `{{-`, which also swallows the space that the line break becomes.
    cases = " {{- else ".join(f"if eq $labels.{label} {quoted(value)} }}}}{text}" for value, text in texts.items())
    return f"{{{{ {cases} {{{{- else }}}}{otherwise}{{{{ end }}}}"
