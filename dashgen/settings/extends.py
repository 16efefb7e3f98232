"""`extends`: a file laid over the one that it names. Each value keeps the position at which it was typed."""

import os
from pathlib import Path

from dashgen.dsl.errors import UsageError
from dashgen.inputs.tree import Node
from dashgen.settings.parse import parse, read_file
from dashgen.settings.validate import validated

MAX_FILES = 10


def with_bases(root: Node, children: tuple[Path, ...] = ()) -> Node:
    """Each file is also validated alone, so that a mistake shows even where another file overrides it."""
    name = validated(root).get("extends")
    if name is None:
        return root
    chain = (*children, Path(root.position.file))
    base = chain[-1].parent / os.path.expanduser(name)
    place = f"{root.find(('extends',)).position}: extends"
    if os.path.realpath(base) in map(os.path.realpath, chain):
        circle = " -> ".join(map(str, (*chain, base)))
        raise UsageError(f"{place}: these files extend each other in a cycle: {circle}; remove one `extends`")
    if len(chain) == MAX_FILES:
        raise UsageError(f"{place}: more than {MAX_FILES} files extend each other; merge some")
    try:
        content = read_file(base)
    except OSError as error:
        raise UsageError(f"{place}: cannot read {base}: {error.strerror}; the path is relative to this file") from None
    return _merged(with_bases(parse(content, str(base)), chain), root)


def _merged(base: Node, own: Node) -> Node:
    if own.value is None:  # an emptied section counts as absent
        return base
    if not (isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    laid = {key: _merged(base.value[key], node) if key in base.value else node for key, node in own.value.items()}
    return Node(base.value | laid, own.position, base.key_positions | own.key_positions)
