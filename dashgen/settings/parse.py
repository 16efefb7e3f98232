"""The bytes of a settings file to a tree."""

from dashgen.dsl.errors import UsageError
from dashgen.inputs.text import decode_text
from dashgen.inputs.tree import Node, Position
from dashgen.inputs.yaml_reader import YamlError, YamlLimits, read_yaml

LIMITS = YamlLimits(depth=20, values=50_000, characters=4 << 20)


def parse(data: bytes, file: str) -> Node:
    try:
        documents = read_yaml(decode_text(data), file, LIMITS, strict=True)
    except YamlError as error:
        raise UsageError(str(error)) from None
    if len(documents) > 1:
        raise UsageError(f"{documents[1].position}: a second YAML document starts here; remove the --- above it")
    return documents[0] if documents else Node(None, Position(file, 1, 1))
