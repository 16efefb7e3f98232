"""Go templates as Prometheus reads them in an alert's labels and annotations."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from dashgen.dsl.suggest import nearest
from dashgen.promql.errors import PromqlError, excerpt

_GO = "and call html index slice js len not or print printf println urlquery eq ge gt le lt ne true false nil"
_PROMETHEUS = (
    "query first label value strvalue args reReplaceAll safeHtml match title toUpper toLower graphLink tableLink "
    "sortByLabel stripPort stripDomain humanize humanize1024 humanizeDuration humanizePercentage humanizeTimestamp "
    "toTime pathPrefix externalURL parseDuration tmpl"
)
_FUNCTIONS = frozenset(f"{_GO} {_PROMETHEUS}".split())
_VARIABLES = frozenset({"$", "$labels", "$value", "$externalLabels", "$externalURL"})
_VMALERT_VARIABLES = frozenset({"$activeAt", "$alertID", "$expr", "$for", "$groupID", "$isPartial", "$type"})
_OPENERS = frozenset({"if", "with", "range", "define", "block"})
_KEYWORDS = _OPENERS | {"else", "end", "template", "break", "continue"}
_MAX_BLOCKS = 100

_COMMENT = re.compile(r"\{\{(?:-\s)?/\*.*?\*/(?:\s-)?\}\}", re.DOTALL)
_OPEN = re.compile(r"\{\{(?:-\s)?")
_TOKEN = re.compile(
    r"""\s*?(?P<close>(?:\s-)?\}\})|\s*+(?:
     (?P<string>"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.\w*+)')
    |(?P<number>[-+]?\.?\d(?:[eEpP][-+]|[\w.])*+)
    |(?P<name>(?:\$\w*+|\.\w*+|\w++)(?:\.\w++)*+)(?=[\s|:(),=]|\}\}|\Z)
    |(?P<mark>:=|[=|(),]))""",
    re.VERBOSE,
)
_LABEL = re.compile(r"(?:\$labels|\$?\.Labels)\.(\w+)")
_REBOUND = re.compile(r"\$labels\s*+:?=")


@dataclass
class Template:
    labels: list[str] = field(default_factory=list)  # printed outside any if, with or range
    value_formats: list[str] = field(default_factory=list)  # the functions that are given $value


@lru_cache(maxsize=4096)
def read_template(text: str) -> Template:
    """Raises PromqlError where Prometheus would refuse the rule."""
    template = Template()
    variables = set(_VARIABLES)
    blocks: list[str] = []
    position = 0
    while opening := _OPEN.search(text, position):
        if comment := _COMMENT.match(text, opening.start()):
            position = comment.end()
            continue
        words, position = _action(text, opening.end())
        _check_structure(words, blocks)
        _check_names(words, variables)
        if not blocks and "or" not in words:
            template.labels += _labels(words)
        if words[:2] == ["$value", "|"]:
            template.value_formats += words[2:3]
        elif words[1:2] == ["$value"]:
            template.value_formats.append(words[0])
    if blocks:
        raise PromqlError(f"{{{{ {blocks[-1]} }}}} has no {{{{ end }}}}")
    return Template([], template.value_formats) if _REBOUND.search(text) else template


def _action(text: str, position: int) -> tuple[list[str], int]:
    words: list[str] = []
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["close"]:
            return words, position
        words.append(token[0].lstrip())
    rest = text[position:].strip()
    raise PromqlError(f"cannot read {excerpt(rest, 25)}" if "}}" in rest else "a {{ is not closed")


def _check_structure(words: list[str], blocks: list[str]) -> None:
    if not words or words[0] == "|" or (len(words) == 1 and words[0] in _OPENERS):
        raise PromqlError("an action has no value")
    if words.count("(") != words.count(")"):
        raise PromqlError("a parenthesis is not closed")
    if len(blocks) > _MAX_BLOCKS:
        raise PromqlError(f"it nests more than {_MAX_BLOCKS} blocks", certain=False)
    if words[0] in _OPENERS:
        blocks.append(words[0])
    elif words[0] in ("else", "end") and not blocks:
        raise PromqlError(f"{{{{ {words[0]} }}}} has no if, with or range before it")
    elif words[0] == "end":
        blocks.pop()


def _check_names(words: list[str], variables: set[str]) -> None:
    if ":=" in words:
        variables.update(words[: words.index(":=")])
    for word in words:
        name = word.partition(".")[0]
        if word[0] == "$" and name not in variables:
            meant = "$labels" if name == "$label" else f"$labels.{name[1:]}"
            raise PromqlError(f"{name} is not defined (did you mean {meant}?)", name not in _VMALERT_VARIABLES)
        if (word[0].isalpha() or word[0] == "_") and name not in _FUNCTIONS and name not in _KEYWORDS:
            # Later versions and other rulers have more functions, so only a near miss or a bare word is certain.
            close = nearest(name, _FUNCTIONS, 0.85)
            hint = f" (did you mean {close}?)" if close else ""
            certain = bool(close) or (len(words) == 1 and name != "now")
            raise PromqlError(f"Prometheus 2.42 has no template function {name}{hint}", certain)


def _labels(words: list[str]) -> list[str]:
    found = [label[1] for word in words if (label := _LABEL.fullmatch(word))]
    indexed = zip(words, words[1:], words[2:], strict=False)
    return found + [key[1:-1] for call, of, key in indexed if (call, of) == ("index", "$labels") and key[0] == '"']
