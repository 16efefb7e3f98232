import json

MISSPELT = "DCGM_FI_DEV_GPU_TMEP"

RULES = f"""\
groups:
  - name: gpu
    rules:
      - alert: Hot
        expr: {MISSPELT} > 85
        annotations:
          summary: "{{{{ $labels.gpu }}}} is h\u00f6t"
"""


def rules(expr, **annotations):
    return {"groups": [{"name": "g", "rules": [{"alert": "A", "expr": expr, "annotations": annotations}]}]}


def panel(expr, unit="none", legend="", **more):
    target = {"refId": "A", "expr": expr, "legendFormat": legend}
    return {"type": "timeseries", "title": "P", "targets": [target], "fieldConfig": {"defaults": {"unit": unit}}} | more


def dashboard(*args, **more):
    return {"uid": "d", "title": "D", "panels": [panel(*args, **more)]}


def indented(content, spaces):
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    return "".join(f"{' ' * spaces}{line}\n" for line in text.splitlines())


def kinds(findings):
    return [(finding["check"], finding["level"]) for finding in findings]
