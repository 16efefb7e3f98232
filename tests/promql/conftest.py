import pytest

from tests.promql.random_queries import SERIES
from tests.support.prometheus import prometheus


@pytest.fixture(scope="package")
def server():
    with prometheus(series=SERIES, span=300) as running:
        yield running
