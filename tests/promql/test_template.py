import json
import subprocess

import pytest

from dashgen.promql.errors import PromqlError
from dashgen.promql.template import read_template

TEMPLATES = [
    *["{{ $labels.node }} {{ $value | humanize }}", '{{ printf "%.2f}}" $value }}', "{{- $value -}}", "{{$value}}"],
    *["{{ if gt $value 1.5 }}a{{ else if $labels.a }}b{{ else }}c{{ end }}", "{{ with $labels.a }}{{ . }}{{ end }}"],
    *[
        "{{ range $k, $v := $labels }}{{ $k }}={{ $v }}{{ end }}",
        "{{/* {{ */}}",
        '{{ "{{" }}',
        "}} { {",
        "{{ .Value }}",
    ],
    *['{{ (query "up" | first).Labels.a }}', "{{ $x := 1 }}{{ $x }}", "{{ `a\nb` }}", "{{ -1 }}", "{{ $labels }}"],
    *["{{ $node }}", "{{ node }}", "{{ $labels.a", "{{ $labels.a }", "{{ if $value }}", "{{ end }}", "{{ }}"],
    *["{{ $value | humanise }}", "{{ $labels.a-b }}", '{{ "a }}', "{{ ($value }}", "{{ $value * 100 }}", "{{ else }}"],
    *['{{ $labels["a"] }}', "{{ if }}{{ end }}", "{{ $label.a }}", "{{ $value | printf '%.2f' }}", "{{{ $value }}}"],
]


def test_accepts_just_what_promtool_accepts(tmp_path):
    rules = [{"alert": f"A{n}", "expr": "up", "annotations": {"a": text}} for n, text in enumerate(TEMPLATES)]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "g", "rules": rules}]}))
    said = subprocess.run(
        ["promtool", "check", "rules", tmp_path / "rules.yaml"], capture_output=True, text=True
    ).stderr
    refused = []
    for text in TEMPLATES:
        try:
            read_template(text)
        except PromqlError:
            refused.append(text)
    assert refused == [text for n, text in enumerate(TEMPLATES) if f'"A{n}"' in said]
    assert len(refused) == 18


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('{{ $labels.a }} {{ .Labels.b | toUpper }} {{ index $labels "c" }}', ["a", "b", "c"]),
        ("{{ if $labels.a }}{{ $labels.a }}{{ end }}{{ $labels.b }}", ["b"]),
        ("{{ if $labels.a }}{{ $labels.b }}{{ else }}{{ $labels.c }}{{ end }}", []),
        ("{{ or $labels.a $labels.b }} $labels.c", []),
        ('{{ range query "up" }}{{ .Labels.a }}{{ end }}', []),
    ],
)
def test_labels_that_are_tested_first_are_optional(text, labels):
    assert read_template(text).labels == labels
