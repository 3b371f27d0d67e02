"""irace scenarios. The slow test sets ours beside the real irace's calls of one runner."""

import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

import eet_bench as eet
from eet_bench.model.runs import RunSpec
from eet_bench.studies.session import Session
from tests.support import stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")
FILES = {
    "scenario.txt": """
        ## As irace's template has it.
        execDir = "./problem"
        trainInstancesDir <- "./data"   # With an arrow.
        trainInstancesFile = 'train.txt'
        testInstancesDir = "./test"
        configurationsFile = "first.txt"
        maxExperiments = 6e1
        testType = "t-test"
        capping = FALSE
    """,
    "parameters.txt": """
        tiny  "--tiny="  r      (0, 0.001)        | on == TRUE
        on    "--on "    c      (TRUE, FALSE)
        mode  "-m"       c      (x, "y w")        | on == "TRUE"
        size  "--size "  i      (1, 4)            | mode == "x" | on == FALSE
        big   "--big "   i      (100000, 100009)  | !(mode %in% c("x"))
        level "--level " o      (low, mid, high)
        rate  "--rate "  r      (1, 2)
        part  "--part "  i      (1, "size * 2")   | on == FALSE
    """,
    "first.txt": """
        on     tiny  mode  size  big     level  rate     part
        FALSE  NA    NA    2     100000  low    2.0      4
        TRUE   1e-4  "y w" NA    100001  high   1.23456  NA
    """,
    "train.txt": "a.txt --best 3  # More arguments.\n\n  b.txt\n",
    "data/a.txt": "a",
    "data/b.txt": "b",
    "test/c.txt": "c",
    "problem/calls": "",
    "target-runner": """
        #!/bin/sh
        (IFS='|'; echo "$*") >> calls
        echo "$3 0.5"
    """,
}


def scenario(folder, old="", new="", file="scenario.txt"):
    path = write(folder, FILES | {file: FILES[file].replace(old, new)})
    (folder / "target-runner").chmod(0o755)
    return path


def calls(folder):
    """By configuration's id: the instance's id, and all that follows the seed."""
    rows = [line.split("|") for line in (folder / "problem/calls").read_text().splitlines()]
    (folder / "problem/calls").write_text("")
    return [(row[0], row[1], *row[3:]) for row in rows]


def test_a_scenario_is_one_tuning_whose_runner_is_called_as_irace_does(tmp_path):
    study = eet.tune(scenario(tmp_path), out=tmp_path / "out", validation_runs=2)
    made, data = calls(tmp_path), tmp_path / "data"
    assert study.tuning["solver"].runs_per_tuning == 60
    default = shlex.split("--on FALSE --size 2 --big 100000 --level low --rate 2 --part 4")
    second = shlex.split("--tiny=0.0001 --on TRUE -my w --big 100001 --level high --rate 1.2346")
    assert {call[1:] for call in made} >= {
        ("1", f"{data}/a.txt", "--best", "3", *default),
        ("2", f"{data}/b.txt", *second),
        ("1t", f"{tmp_path}/test/c.txt", *default),
    }
    settings = {call[0]: call[3:] for call in made if call[1] == "2"}
    assert len(set(settings.values())) == len(settings) > 10
    assert warned(study, "ignored: testType")
    assert eet.load(tmp_path / "out").to_dict() == study.to_dict()
    written = tomllib.loads((tmp_path / "out/tuned.toml").read_text())["algorithms"]["solver"]
    assert written["params"] == study.tuning["solver"].best_params


def test_without_configurations_the_middle_is_the_default(tmp_path):
    session = Session.prepare("tune", scenario(tmp_path, "configurationsFile", "#"), {})
    params = session.plan.config.algorithms["solver"].params
    assert (params["level"], params["rate"], "tiny" in params) == ("mid", 1.5, False)
    assert "the middle of each range" in session.plan.facts.cautions[1]


def test_a_launcher_a_command_line_digits_and_a_file_of_forbidden_settings(tmp_path):
    more = (
        'targetRunnerLauncher = "sh"\ndigits = 1\nforbiddenFile = "no.txt"\n'
        'targetCmdline = "{targetRunner} 0 {instanceID} {seed} {bound} {targetRunnerArgs}"\n#'
    )
    write(tmp_path, {"no.txt": 'level == "mid"  # Never.\n'})
    eet.tune(scenario(tmp_path, "capping", more), validation_runs=2)
    made = calls(tmp_path)
    assert {call[0] for call in made} == {"0"}
    assert {len(call[call.index("--rate") + 1]) for call in made} == {1, 3}
    assert {call[call.index("--level") + 1] for call in made} == {"low", "high"}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("scenario.txt", "capping = FALSE", "maxTime = 9", "two budgets"),
        ("scenario.txt", "capping = FALSE", "capping = 1", "needs a limit on each run"),
        ("scenario.txt", "capping = FALSE", "aclib = 1", "aclib is not supported"),
        ("scenario.txt", "capping = FALSE", 'system("touch ran")', "line 9: .* is R code"),
        ("scenario.txt", "6e1", 'system("touch ran")', "line 7: maxExperiments = .* is R code"),
        ("scenario.txt", "6e1", '"many"', "must be a whole number"),
        ("scenario.txt", "maxExperiments", "#", "gives no budget"),
        ("scenario.txt", "testType", "testtype", "Did you mean 'testType'"),
        ("scenario.txt", "./problem", "./gone", "execDir names ./gone, which does not exist"),
        ("scenario.txt", "./test", "./data", "b.txt is in both"),
        ("train.txt", "b.txt", "d.txt", "no file .*d.txt"),
        ("first.txt", "2.0      4", "2.0      5", "first.txt, line 2: part cannot be 5"),
        ("first.txt", "FALSE  NA", "FALSE  0", "line 2: tiny is inactive"),
        ("first.txt", "high ", "", "line 3: it has 7 values"),
    ],
)
def test_what_cannot_be_followed_is_named(tmp_path, file, old, new, message):
    with pytest.raises(eet.InputError, match=f"(?s){message}"):
        Session.prepare("tune", scenario(tmp_path, old, new, file), {})
    assert not list(tmp_path.rglob("ran"))


def in_r(folder, code):
    rscript = os.environ.get("RSCRIPT", "Rscript")
    is_new = [rscript, "-e", "stopifnot(packageVersion('irace') >= '4')"]
    if not shutil.which(rscript) or subprocess.run(is_new, check=False).returncode:
        pytest.skip("irace 4 is not installed; RSCRIPT may name an R that has it")
    subprocess.run([rscript, "-e", f"library(irace); {code}"], cwd=folder, check=True)


@pytest.mark.slow
def test_the_real_irace_agrees_on_every_setting_and_every_argument(tmp_path):
    path = scenario(tmp_path, "6e1", "300")
    in_r(
        tmp_path,
        "irace_cmdline(c('--seed', '1')); load('problem/irace.Rdata'); "
        "all <- removeConfigurationsMetaData(iraceResults$allConfigurations); "
        "write.table(unique(all), 'first.txt')",
    )
    theirs = {call[1:] for call in calls(tmp_path)}
    session = Session.prepare("tune", path, {})
    settings = [{}, *session.plan.config.algorithms["solver"].start]
    for problem, runs in (("instances", (1, 2)), ("instances_test", (1,))):
        for setting, run in ((x, n) for x in settings for n in runs):
            spec = RunSpec(algorithm="solver", problem=problem, run=run, seed=1, setting=setting)
            assert session.code.execute(spec).value == 1
    assert len(settings) > 20
    assert theirs <= {call[1:] for call in calls(tmp_path)}

    space = session.plan.spaces()["solver"]
    names = [parameter.name for parameter in space.parameters]
    rows = [names, *([x.get(name, "NA") for name in names] for x in space.fill(64, seed=1))]
    write(tmp_path, {"ours.txt": "".join(" ".join(f'"{x}"' for x in row) + "\n" for row in rows)})
    reading = "readConfigurationsFile('ours.txt', readParameters('parameters.txt'))"
    in_r(tmp_path, f"stopifnot(nrow({reading}) == 64)")


TIMED = {
    "scenario.txt": """
        trainInstancesDir = "./data"
        testInstancesDir = "./test"
        configurationsFile = "first.txt"
        maxTime = 900
        boundMax = 20
        boundDigits = 1
    """,
    "parameters.txt": 'x "" r (0, 1)\n',
    "first.txt": "x\n0.6\n",
    **{name: name for name in ("data/a", "data/b", "test/c")},
    # It takes from 1 to 41 seconds, by its own word.
    "target-runner": """
        #!/bin/sh
        echo "$*" | awk '{ t = 1 + 40 * $6 * $6 + $3 % 7 / 70; if (t > $5) t = $5
            print t, t; print $2, $5, $6, t, NF >> "calls" }'
    """,
}


def timed_scenario(folder):
    path = write(folder, TIMED)
    (folder / "target-runner").chmod(0o755)
    return path


def timed_calls(folder):
    """The instance's id, the bound, x, the time, and the number of arguments."""
    rows = [line.split() for line in (folder / "calls").read_text().splitlines()]
    (folder / "calls").unlink()
    return rows


def test_a_budget_of_time_is_spent_under_capping_and_validation_is_not_capped(tmp_path):
    path = timed_scenario(tmp_path)
    study = eet.tune(path, out=tmp_path / "out", seconds=300)
    made = timed_calls(tmp_path)
    search = [x for x in made if x[0] != "1t"]
    assert 270 < sum(float(x[3]) for x in search) <= 300
    assert {x[1] for x in made if x[0] == "1t"} == {"20"}
    assert study.tuning["solver"].best_params["x"] < 0.3
    assert study.tuning["solver"].default == pytest.approx(15.44, abs=0.05)
    stored = stored_runs(tmp_path / "out")
    cut = [x for x in stored if x["status"] == "capped"]
    assert len(cut) == sum(x[1] == x[3] != "20" for x in search) > 5
    assert all(x["cpu_seconds"] == 20 for x in stored if x["status"] == "timeout")
    assert eet.tune(path, out=tmp_path / "out", seconds=300).conclusions == study.conclusions
    assert not (tmp_path / "calls").exists()


@pytest.mark.slow
def test_the_real_irace_passes_the_bound_in_the_same_place_and_form(tmp_path):
    path = timed_scenario(tmp_path)
    in_r(tmp_path, "irace_cmdline(c('--seed', '1'))")
    theirs = timed_calls(tmp_path)
    eet.tune(path, seconds=300)
    for made in (theirs, timed_calls(tmp_path)):
        bounds = {x[1] for x in made}
        assert {x[4] for x in made} == {"6"}
        assert {x[1] for x in made if x[0] == "1t"} == {"20"} < bounds
        assert all(re.fullmatch(r"[1-9]\d?|\d\d?\.[1-9]", x) and float(x) <= 20 for x in bounds)
