"""Recognising MetricsQL, which VictoriaMetrics serves through data sources of type prometheus."""

import re

from dashgen.promql.strings import without_strings

_ONLY_METRICSQL = re.compile(
    r"""\b(?:
        (?:with|alias|union|any|median|distinct|mode|share|lag|lifetime|integrate|interpolate|now|ru|ttf
        |keep_(?:last|next)_value|increase_pure|remove_resets|drop_empty_series|smooth_exponential
        |(?:rollup|range|running|topk|bottomk|outliers)_\w{2,30}|rollup|sort_by_label_numeric\w{0,5}
        |label_(?:set|del|keep|copy|move|map|match|mismatch|transform|value|uppercase|lowercase)
        |(?:tlast_change|tlast|tfirst|tmin|tmax|median|mode|distinct|range|zscore|duration|histogram)_over_time
        |(?:count|share|sum)_(?:eq|ne|gt|le)_over_time|histogram_(?:share|quantiles)|prometheus_buckets
        )\s*+\(
        |keep_metric_names\b|limit\s++\d|(?:default|if|ifnot)\s++[\w(]
    )|"\s*+or\s++\w++\s*+[=!]~?\s*+"|\[\d++i\]""",
    re.IGNORECASE | re.VERBOSE,
)

# Series that are relabelled or reshaped between their range and the function that reads it: rate(abs(x[5m])).
_RANGE_PASSED_ON = re.compile(
    r"""\b(?:i?rate|increase|i?delta|deriv|changes|resets|\w{1,30}_over_time)\s*+\(\s*+
    (?:(?:label_replace|label_join|abs|ceil|floor|round|clamp\w{0,4}|sqrt|sgn|ln|exp|log2|log10)\s*+\(\s*+){1,9}+
    [\w:]*+\s*+(?:\{[^{}]*+\}\s*+)?\[[^\[\]:]++\]""",
    re.VERBOSE,
)


def looks_like_metricsql(query: str) -> bool:
    code = without_strings(query)
    return bool(_ONLY_METRICSQL.search(code) or _RANGE_PASSED_ON.search(code))
