import pytest

from dashgen.dsl.duration import format_duration, milliseconds, parse_milliseconds, seconds


@pytest.mark.parametrize(
    ("text", "length"),
    [("0", 0), ("0s", 0), ("5ms", 5), ("1h30m", 90 * 60_000), ("1m1ms", 60_001), ("1y1w1d", 373 * 86_400_000)],
)
def test_length(text, length):
    assert parse_milliseconds(text) == length
    assert seconds(text) == length / 1000


@pytest.mark.parametrize(
    "text", ["5", "m", "1.5h", "30m1h", "1h1h", "5M", "-5m", "5m\n", "\u0665m", "293y", "9" * 5000 + "s"]
)
def test_what_prometheus_refuses_is_no_duration(text):
    assert parse_milliseconds(text) is None
    with pytest.raises(ValueError, match="is no duration"):
        milliseconds(text)


@pytest.mark.parametrize(("text", "normal"), [("90m", "1h30m"), ("1w", "7d"), ("1500ms", "1s500ms"), ("", "0s")])
def test_normal_form(text, normal):
    assert format_duration(milliseconds(text)) == normal
