"""What a format produces."""

from dataclasses import dataclass, field

from dashgen.dsl.document import Json


@dataclass
class Files:
    """Keys are paths within the format's own folder."""

    texts: dict[str, str] = field(default_factory=dict)
    objects: dict[str, Json] = field(default_factory=dict)  # Kubernetes objects, which the kustomization lists
    notes: list[str] = field(default_factory=list)
