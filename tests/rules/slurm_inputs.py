from tests.support.alert_cases import series


def inputs(*groups):
    """Series for promtool. A value that is a list holds the steps."""
    return [
        series(name, labels, *(value if isinstance(value, list) else [value]))
        for group in groups
        for name, labels, value in group
    ]
