"""Folders that a release wrote. They are never regenerated: a new format adds its own."""

import json
import shutil
from pathlib import Path

import pytest

import eet_bench as eet
from eet_bench.api.stored import StoredStudy
from tests.support import outcomes

pytestmark = pytest.mark.usefixtures("no_reports")
FORMAT_1 = Path(__file__).with_name("format_1")
NAMES = sorted(path.parent.name for path in FORMAT_1.glob("*/study.json"))


@pytest.mark.parametrize("name", NAMES)
def test_a_folder_of_format_1_opens_whole(tmp_path, name):
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy") / name
    expected = json.loads((folder / "verdicts.json").read_text())
    assert [[x.stage, x.verdict, x.n_a, x.delta] for x in eet.load(folder).comparisons] == expected
    before = outcomes(folder)
    assert len(list(StoredStudy.open(folder).rows())) == len(before)
    kind = json.loads((folder / "study.json").read_text())["kind"]
    getattr(eet, kind)(folder / "resolved.toml", out=folder)
    assert outcomes(folder) == before
