"""The bytes of a settings file to a tree."""

from pathlib import Path

from dashgen.dsl.errors import UsageError
from dashgen.inputs.text import decode_text
from dashgen.inputs.tree import Node, Position
from dashgen.inputs.yaml_reader import YamlError, YamlLimits, read_yaml

MAX_BYTES = 1 << 20
LIMITS = YamlLimits(depth=20, values=50_000, characters=4 << 20)


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def parse(data: bytes, file: str) -> Node:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{file}: larger than the limit of {MAX_BYTES >> 20} MB; is this the settings file?")
    try:
        documents = read_yaml(decode_text(data), file, LIMITS, strict=True)
    except YamlError as error:
        raise UsageError(str(error)) from None
    if len(documents) > 1:
        raise UsageError(f"{documents[1].position}: a second YAML document starts here; remove the --- above it")
    return documents[0] if documents else Node(None, Position(file, 1, 1))
