import os

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def no_reports(monkeypatch):
    """Drawing figures takes seconds, which tests of other things need not wait for."""
    monkeypatch.setattr("eet_bench.report.files.report_files", lambda *_: {})
