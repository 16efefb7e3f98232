"""Check exchanges against Grafana 11.4's published API spec."""

import functools
import json

from jsonschema import Draft4Validator

from tests.support.shared import shared_path

# Grafana sends these, though the spec does not list them.
UNLISTED = {
    ("POST /folders", 412),
    ("POST /dashboards/db", 409),
    ("DELETE /dashboards/uid/{uid}", 400),
    ("GET /datasources/name/{name}", 404),
}


@functools.cache
def _spec():
    spec = json.loads(shared_path("schemas", "grafana-11.4-http-api.swagger.json").read_text(encoding="utf-8"))
    # The spec calls the save reply's `slug` "title".
    reply = spec["responses"]["postDashboardResponse"]["schema"]
    reply["required"] = ["slug" if name == "title" else name for name in reply["required"]]
    return spec


def violations(exchange):
    method, path = exchange.route.split()
    operation = _spec()["paths"][path][method.lower()]
    if (exchange.route, exchange.status) in UNLISTED:
        response = {"$ref": "#/responses/badRequestError"}
    elif not (response := operation["responses"].get(str(exchange.status))):
        return [f"{exchange.route} has no status {exchange.status}"]
    if "$ref" in response:
        response = _spec()["responses"][response["$ref"].rpartition("/")[2]]
    bodies = [(response["schema"], exchange.answered)]
    bodies += [(each["schema"], exchange.sent) for each in operation.get("parameters", ()) if each["in"] == "body"]
    return [
        f"{exchange.route} {exchange.status}: {error.message}"
        for schema, body in bodies
        for error in Draft4Validator({**schema, "definitions": _spec()["definitions"]}).iter_errors(body)
    ]
