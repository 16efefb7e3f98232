"""PromQL's functions, grouped by what they do to values."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


FOR_COUNTERS = _names("rate irate increase")
PER_SECOND = _names("rate irate deriv")
DIFFERENCES = _names("increase delta idelta stddev_over_time")
# The result is on the scale of the first argument, and within about the same range.
KEEP_VALUES = _names(
    "abs ceil floor round clamp clamp_max clamp_min sort sort_desc label_replace label_join scalar "
    "avg_over_time min_over_time max_over_time last_over_time predict_linear holt_winters"
)
ABSENCE = _names("absent absent_over_time")
CALENDAR = _names("day_of_month day_of_week day_of_year days_in_month hour minute month year")
HISTOGRAMS = _names("histogram_count histogram_fraction histogram_quantile histogram_sum")

# What Prometheus 2.42 has. The library knows later ones too, and does not flag them all as experimental.
PORTABLE = (
    FOR_COUNTERS
    | PER_SECOND
    | DIFFERENCES
    | KEEP_VALUES
    | ABSENCE
    | CALENDAR
    | HISTOGRAMS
    | _names(
        "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh deg rad pi exp ln log2 log10 sqrt sgn "
        "changes resets count_over_time present_over_time quantile_over_time stdvar_over_time sum_over_time "
        "time timestamp vector"
    )
)
PORTABLE_AGGREGATES = _names("sum avg min max count count_values group stddev stdvar topk bottomk quantile")
