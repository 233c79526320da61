import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    if not os.environ.get("GRAPHSHIFT_DATA"):
        pytest.skip("GRAPHSHIFT_DATA is not set")
    return Path(os.environ["GRAPHSHIFT_DATA"])
