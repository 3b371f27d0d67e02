import errno
import json
import math
from functools import partial

import pytest

import eet_bench as eet
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.store.folder import Folder
from eet_bench.store.journal import Journal
from eet_bench.store.runs import Store
from tests.support import TWO_FUNCTIONS, run_noting, stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")


@pytest.fixture
def study(tmp_path):
    return partial(run_noting, write(tmp_path, TWO_FUNCTIONS), tmp_path / "out")


def test_a_record_comes_back_as_it_went_in(tmp_path):
    spec = RunSpec(
        algorithm='μ "x"\n',
        problem="",
        run=1,
        seed=2,
        stage="s",
        setting={"a.b": 0.1, "status": "x"},
    )
    results = [
        RunResult(status="ok", value=-math.inf, trace=((1, math.inf), (2, 1e-300)), seconds=0.1),
        RunResult(status="ok", value=False),
        RunResult(status="ok", front=((0.1, 2.0),), evaluations=0),
        RunResult(status="error", error='ends as a tombstone does "void":true}'),
        RunResult(status="error", error='\udcff,"status":"ok"'),
    ]
    store = Store(tmp_path)
    for index, result in enumerate(results):
        store.add(f"{index:032}", "source", spec, result)
    store.close()
    assert [(run.spec, run.result) for run in Store(tmp_path)] == [
        (spec, result) for result in results
    ]
    assert Store(tmp_path).get(f"{index:032}" for index in range(6)) == [*results, None]


def test_the_same_command_resumes_and_makes_nothing_twice(study):
    (first, made), (second, again) = study(), study()
    assert (len(made), again) == (2 * first.comparisons[0].n_a, [])
    assert second.to_dict() == first.to_dict()


def test_an_edit_redoes_the_runs_until_it_is_undone(study, tmp_path):
    study(runs=10)
    write(tmp_path, {"code.py": TWO_FUNCTIONS["code.py"].replace("gauss(0.0", "gauss(9.0")})
    edited, made = study(runs=10)
    assert (len(made), edited.comparisons[0].verdict) == (20, "worse")
    assert len(edited.runs()) == 20
    write(tmp_path, TWO_FUNCTIONS)
    assert study(runs=10)[1] == []


def test_a_change_of_analysis_reuses_the_runs_and_is_shown(study):
    study(runs=10)
    changed, made = study(runs=10, alpha=0.2)
    assert made == []
    assert warned(changed, "alpha was changed from 0.05 to 0.2 after 20 runs had been seen")
    assert len(study(runs=10)[0].warnings) == 2


def test_torn_and_corrupt_records_are_run_again(study, tmp_path):
    first, _ = study()
    (path,) = (tmp_path / "out/runs").iterdir()
    lines = path.read_bytes().split(b"\n")
    lines[3] = lines[3].replace(b'"value":', b'"value":1')
    path.write_bytes(b"\n".join(lines)[:-9])
    assert [place.split(", ")[1] for place in Store(tmp_path / "out").damaged] == [
        "line 4",
        f"line {len(lines) - 1}",
    ]
    second, made = study()
    assert (len(made), second.to_dict()) == (2, first.to_dict())


def test_a_full_disk_is_a_clear_error_and_the_study_resumes(study, tmp_path, monkeypatch):
    write_line, calls = Journal._write_line, []

    def until_full(self, record):
        calls.extend(record.keys() & {"status"})
        if len(calls) == 11 and "status" in record:
            self._writer.write(b'{"crc":"12')
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_line(self, record)

    monkeypatch.setattr(Journal, "_write_line", until_full)
    with pytest.raises(eet.StudyError, match=r"No space left on device.*same command resumes"):
        study()
    resumed, made = study()
    assert len(made) == 2 * resumed.comparisons[0].n_a - 10


def test_a_second_driver_is_told(study, tmp_path):
    first = Folder.for_writing(tmp_path / "out")
    with pytest.raises(eet.StudyError, match="already running"):
        study()
    first.close()
    assert study()[1]


def test_a_broken_algorithm_gets_another_chance_and_failures_a_retry_on_request(tmp_path):
    code = (
        "import os\ndef old(seed):\n    return seed\ndef new(seed):\n    return seed / bool(seed % "
        "int(os.environ['MODULUS']))\n"
    )
    config, out = write(tmp_path, TWO_FUNCTIONS | {"code.py": code}), tmp_path / "out"
    with pytest.MonkeyPatch.context() as patch:
        with pytest.raises(eet.StudyError, match="KeyError"):
            eet.run(config, out=out, runs=20)
        patch.setenv("MODULUS", "3")
        assert warned(eet.run(config, out=out, runs=20).comparisons[0], "ZeroDivisionError")
        patch.setenv("MODULUS", str(2**31))
        assert warned(eet.run(config, out=out, runs=20).comparisons[0], "ZeroDivisionError")
        retried = eet.run(config, out=out, runs=20, retry_failed=True)
    assert not warned(retried.comparisons[0], "ZeroDivisionError")
    assert warned(retried, "had another try")


def test_one_bad_run_is_stored_with_the_others(tmp_path):
    divisors = iter([1, 2, 0, 4])
    eet.experiment(lambda seed: 1 / next(divisors), lambda seed: seed, runs=4, out=tmp_path)
    assert [(x["status"], x.get("value")) for x in stored_runs(tmp_path)[:4]] == [
        ("ok", 1),
        ("ok", 0.5),
        ("error", None),
        ("ok", 0.25),
    ]


def test_a_later_format_is_refused(study, tmp_path):
    study()
    manifest = tmp_path / "out/study.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(eet.InputError, match="Upgrade"):
        study()
