"""What all Kubernetes objects share: names, labels, protection from Flux, and the size limit of `kubectl apply`."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping

from dashgen.dsl.document import Json
from dashgen.dsl.site import Site

APPLY_LIMIT = 256 << 10  # client-side apply keeps a copy of the object in its annotations
_ROOM_FOR_TOOLS = 4 << 10  # kustomize, Argo CD and Flux add labels and annotations of their own
_MAX_NAME = 63

# Flux's postBuild would empty `${datasource}` and stop at `${__field.labels.node}`.
_NO_SUBSTITUTION = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}


def resource(
    api_version: str,
    kind: str,
    name: str,
    site: Site,
    body: Json,
    *,
    namespace: str | None = "",
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
) -> Json:
    """An object in the site's namespace, in another one, or with `None` in none."""
    metadata: Json = {"name": object_name(name)}
    if namespace is not None:
        metadata["namespace"] = namespace or site.kubernetes.namespace
    metadata["labels"] = {"app.kubernetes.io/part-of": "dashgen", **site.kubernetes.labels, **(labels or {})}
    metadata["annotations"] = {**_NO_SUBSTITUTION, **(annotations or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def object_name(name: str) -> str:
    """A valid name. One that had to change gets a digest, so that `a_b` and `a-b` stay apart."""
    valid = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    if re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", name) and len(name) <= _MAX_NAME:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:6]
    return f"{valid[: _MAX_NAME - len(digest) - 1]}-{digest}".lstrip("-")


def applied_size(manifest: Json) -> int:
    """The bytes of kubectl's copy. Go's JSON writes each of < > & as six characters."""
    text = json.dumps(manifest, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode()) + 5 * sum(text.count(character) for character in "<>&\u2028\u2029")


def fits_apply(manifest: Json) -> bool:
    return applied_size(manifest) <= APPLY_LIMIT - _ROOM_FOR_TOOLS


def applied_on_the_server(manifest: Json) -> Json:
    """For an object that is too large for client-side apply. Flux always applies on the server; Argo CD when told."""
    annotations = manifest["metadata"]["annotations"] | {"argocd.argoproj.io/sync-options": "ServerSideApply=true"}
    return manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}


def kustomization(paths: Iterable[str]) -> Json:
    return {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": sorted(paths)}
