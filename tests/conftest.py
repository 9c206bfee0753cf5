import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real stars, archive files and catalogues that lies beside the checkout."""
    if not (SHARED / "stars" / "labels.csv").is_file():
        reason = "the real data in ../shared are not here"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return SHARED
