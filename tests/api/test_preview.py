"""`eet.check`, progress, and where prints go."""

import io
import sys
import time

import pytest

import eet_bench as eet
from eet_bench.api import progress
from tests.support import normal

TUNING = {"space": {"a": {"x": {"float": [0, 1]}}}, "repeats": 1, "samples": 0, "trials": 6}


def chatty(seed, x=0.5):
    print("generation 1")
    print("a warning", file=sys.stderr)
    return normal(x)(seed)


def test_the_runs_of_a_tuning_are_as_many_as_its_preview_said(tmp_path, capfd):
    keys = {"algorithms": {"a": chatty}, "sampler": "qmc", **TUNING}
    preview = eet.check(**keys, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())
    assert "generation" not in "".join(capfd.readouterr())
    with open(preview.to_dict()["log"]) as log:  # noqa: PTH123
        assert "generation 1" in log.read()
    assert preview.runs[0] <= len(eet.tune(**keys).runs()) <= preview.runs[1]


def test_a_preview_shows_why_an_algorithm_fails():
    preview = eet.check(algorithms={"a": lambda seed: seed / 0, "b": normal()}, runs=5)
    assert not preview.ok
    assert "ZeroDivisionError" in preview._repr_html_()


@pytest.mark.usefixtures("no_reports")
def test_what_a_run_in_this_process_prints_goes_to_the_log(tmp_path, capfd):
    eet.run(algorithms={"a": chatty, "b": normal()}, runs=3, out=tmp_path)
    assert capfd.readouterr() == ("", "")
    assert (tmp_path / "runs.log").read_text().count("generation 1\na warning\n") >= 3


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stream", "is_shown"), [(Terminal, True), (io.StringIO, False)])
def test_a_long_call_shows_progress_only_in_a_terminal(monkeypatch, stream, is_shown):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := stream())
    eet.experiment(normal(), lambda seed: time.sleep(0.01) or seed, runs=3)
    assert ("of the 6 asked for" in screen.getvalue()) == is_shown
    assert bool(screen.getvalue()) == is_shown
