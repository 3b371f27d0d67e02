"""What a release made public is still there. These lists are never regenerated."""

import json
from pathlib import Path

import pytest

from tests.released import surface

RELEASED = json.loads(Path(__file__).with_name("surface_4850dba.json").read_text())
PARTS = {
    "names": surface.names,
    "flags": surface.flags,
    "keys": lambda: surface.config_keys(surface.schema()),
    "fields": surface.json_fields,
}


@pytest.mark.parametrize(
    "part", ["names", "flags", "keys", pytest.param("fields", marks=pytest.mark.slow)]
)
def test_nothing_released_is_gone(part):
    assert set(RELEASED[part]) - PARTS[part]() == set()
