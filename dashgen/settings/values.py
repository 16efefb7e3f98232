"""Single values in their one canonical form. Each raises ValueError with the end of a sentence about the value."""

import re
from urllib.parse import SplitResult, quote, urlsplit, urlunsplit

from dashgen.dsl.duration import MILLISECONDS, format_duration, milliseconds, parse_milliseconds
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.regex import RegexError, check_regex
from dashgen.dsl.site import Matcher
from dashgen.dsl.version import Version, parse_version
from dashgen.settings.known import KnownAlert

MAX_FOLDER_DEPTH = 4

_GRAFANA_VARIABLE = re.compile(r"\$[\w{]\w*|\[\[\w+(:\w+)?\]\]", re.ASCII)
# PromQL reads these as numbers or keywords, in any letter case, even in a list of labels.
_RESERVED_WORDS = ("inf", "nan", "without", "anchored", "smoothed")
_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?")


def duration(text: str) -> str:
    length = parse_milliseconds(text)  # the schema has checked its form, so None means too long
    if length is None or length > MILLISECONDS["y"]:
        raise ValueError("is longer than the limit of 1y")
    return format_duration(length)


def wait(text: str, alert: KnownAlert) -> str:
    normal = duration(text)
    if alert.lasts and milliseconds(normal) >= milliseconds(alert.lasts):
        raise ValueError(f"is too long: this alert's event lasts only {alert.lasts}, so it would never fire; use less")
    return normal


def scrape_interval(text: str) -> str:
    size = parse_milliseconds(text) or 0
    if not MILLISECONDS["s"] <= size <= MILLISECONDS["m"] or size % MILLISECONDS["s"]:
        raise ValueError("is not whole seconds from 1s to 1m; alerts need several samples in each window")
    return duration(text)


def version(text: str) -> Version:
    try:
        return parse_version(text)
    except ValueError:
        raise ValueError("is not a version such as 4.5.2") from None


def label_name(text: str) -> str:
    if text.lower() in _RESERVED_WORDS:
        raise ValueError("is a reserved word of PromQL, which cannot group by it; rename the label in the scrape")
    return text


def team_member(text: str) -> str:
    try:
        check_regex(text)
    except RegexError as error:
        raise ValueError(f"is not a name or a regex such as 'cv-.*': {error}") from None
    if re.search(r"""[\s"']""", text) or _GRAFANA_VARIABLE.search(text):
        raise ValueError("is no namespace or account, since it holds a space, a quote or a variable; list each alone")
    refuse_glob(text)
    return text


def refuse_glob(regex: str) -> None:
    for part in regex.split("|"):
        if re.fullmatch(r"[\w-]*[-_]\*", part):
            raise ValueError(f"is read as a regex, where * repeats the character before it; write {part[:-1]}.*")


def selector(text: str) -> tuple[Matcher, ...]:
    from dashgen.promql.selector import parse_selector

    try:
        matchers = tuple(sorted(set(parse_selector(text)))) if text.strip() else ()
    except (DashgenError, ValueError) as error:
        raise ValueError(f"is not a selector: {error}") from None
    equal: dict[str, str] = {}
    for label, op, value in matchers:
        if label == "__name__":
            raise ValueError("names a metric; give only labels, since it is added to every metric")
        if label.lower() in _RESERVED_WORDS:
            raise ValueError(f"names the label {label}, a reserved word of PromQL; rename the label in the scrape")
        if op == "=" and equal.setdefault(label, value) != value:
            raise ValueError(f'can match nothing, since {label} cannot have two values; use {label}=~"a|b"')
        if found := _GRAFANA_VARIABLE.search(value):
            raise ValueError(
                f"holds {found[0]!r}, which Grafana would replace as a variable and Prometheus would not; "
                "to match that text, use =~ with [$] for $ or ([[]) for ["
            )
    return matchers


def _split_url(text: str) -> SplitResult:
    try:
        parts = urlsplit(text.strip())
    except ValueError:
        raise ValueError("is not a URL such as https://example.com/path") from None
    if "@" in parts.netloc:
        raise ValueError("holds credentials, which would be written into links; remove them")
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(parts.netloc.lower()):
        raise ValueError("is not a URL such as https://example.com/path")
    return parts


def link(text: str) -> str:
    """A page's whole address."""
    return quote(urlunsplit(_split_url(text)), safe="/%:@+,;=?#&![]$'()*")


def url(text: str) -> str:
    parts = _split_url(text)
    if parts.query or parts.fragment:
        raise ValueError("is not a base URL; remove the part from ? or # on")
    path = quote(parts.path.rstrip("/"), safe="/%:@+,;=")
    return urlunsplit((parts.scheme, parts.netloc.lower(), path, "", ""))


def folder(text: str) -> str:
    names = [name.strip() for name in text.split("/") if name.strip()]
    if not names or any(name.startswith(".") or "\\" in name for name in names):
        raise ValueError("is not a folder such as Accelerators or Infra/GPUs; no name starts with . or holds \\")
    if len(names) > MAX_FOLDER_DEPTH:
        raise ValueError(f"is nested more than {MAX_FOLDER_DEPTH} folders deep, Grafana's default limit")
    return "/".join(names)


def threshold(number: float, alert: KnownAlert) -> float:
    unit, most = alert.threshold_unit, alert.threshold_max
    if unit is None:
        raise ValueError("cannot be used, since this alert has no threshold; remove it")
    if most is not None and number > most:
        if unit.dimension == "ratio" and number / 100 <= most:
            raise ValueError(f"is above {most:g}: this threshold is a share, so write {number / 100:g} for {number:g}%")
        raise ValueError(f"is above {most:g}, the most that this alert can measure (unit: {unit.base.name})")
    if number < 0 and unit.dimension not in ("none", "temperature"):
        raise ValueError(f"is below 0, the least that this alert can measure (unit: {unit.base.name})")
    return number
