"""An irace scenario, translated into a config. It is R, but is parsed and never run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eet_bench.config.instances import joined, lines_of
from eet_bench.config.starts import checked_start
from eet_bench.measures.built_in import MEASURES
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.runs import Setting
from eet_bench.model.text import decode
from eet_bench.problems.external import words_in
from eet_bench.sensitivity.conditions import parse_condition
from eet_bench.sensitivity.effort import shape_for
from eet_bench.sensitivity.irace import parse_irace, without_comment
from eet_bench.sensitivity.space import Space
from eet_bench.usercode.files import MEGABYTE, read_bytes

# Each with irace's default.
_READ: dict[str, Any] = {
    "parameterFile": "./parameters.txt",
    "targetRunner": "./target-runner",
    "execDir": ".",
    **dict.fromkeys(("trainInstancesDir", "trainInstancesFile", "configurationsFile"), ""),
    **dict.fromkeys(("testInstancesDir", "testInstancesFile", "forbiddenFile"), ""),
    **dict.fromkeys(("targetRunnerLauncher", "targetCmdline"), ""),
    **dict.fromkeys(("maxExperiments", "digits", "seed", "targetRunnerTimeout"), 0),
    **dict.fromkeys(("boundDigits", "deterministic"), 0),
    **dict.fromkeys(("maxTime", "boundMax"), 0.0),
    "boundPar": 1,
    "capping": -1,  # Not stated. It is then on if there are maxTime and boundMax.
}
# They steer irace's own race or output, so a tuning means the same without them.
_IGNORED = """batchmode blockSize boundAsTimeout boundType budgetEstimation cappingAfterFirstTest
cappingType confidence debugLevel eachTest elitist elitistLimit elitistNewInstances firstTest
loadBalancing logFile minExperiments minMeasurableTime minNbSurvival mpi mu nbConfigurations
nbExperimentsPerIteration nbIterations parallel postselection quiet recoveryFile sampleInstances
softRestart softRestartThreshold targetRunnerRetries testIterationElites testNbElites testType"""
# Without them the runner would be called wrongly, or other things would be tuned.
_REFUSED = """aclib initConfigurations instances parameters repairConfiguration targetEvaluator
targetRunnerData targetRunnerLauncherArgs targetRunnerParallel testInstances"""
_KNOWN = {*_READ, *_IGNORED.split(), *_REFUSED.split()}
_ASSIGNMENT = re.compile(r"([\w.]+)\s*(?:=|<-)\s*(.*?)\s*;?")
_CONSTANTS = {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0, "NA": "", "NULL": ""}
_PLACEHOLDERS = {
    "{configurationID}": "{configuration}",
    "{instanceID}": "{instance_id}",
    "{targetRunnerArgs}": "{params}",
}
_KINDS: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a path in quotes"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
}
_ALGORITHM = "solver"


def is_scenario(path: Path, text: str) -> bool:
    names = set(re.findall(r"^\s*([\w.]+)\s*(?:=|<-)", text, re.MULTILINE))
    has_algorithms = re.search(r"^[\s\[]*algorithms\b", text, re.MULTILINE)
    return path.suffix != ".toml" and not has_algorithms and bool(names & (_KNOWN - {"seed"}))


def read_scenario(path: Path, text: str) -> tuple[dict[str, Any], list[str]]:
    """The keys of a config, and what the user should know about the translation."""
    given = dict(_options(text, str(path)))
    if refused := [name for name in _REFUSED.split() if given.get(name)]:
        what = f"{listing(refused)} {'are' if refused[1:] else 'is'} not supported."
        fix = "Name files in their place, and let the target-runner print the cost."
        raise InputError(str(path), what, fix)
    scenario = _Scenario(path, _READ | {name: x for name, x in given.items() if x != ""})
    cautions = []
    if ignored := [name for name in given if name in _IGNORED.split()]:
        cautions.append(
            f"{path.name}: not supported, and so ignored: {listing(ignored)}. The race is this "
            "tool's own, and --jobs sets the workers."
        )
    if not scenario.options["configurationsFile"]:
        cautions.append(
            f"{path.name} has no configurationsFile, so the middle of each range stands in for the "
            "default setting."
        )
    return scenario.config(), cautions


def _options(text: str, file: str) -> Iterator[tuple[str, Any]]:
    for number, raw in enumerate(text.split("\n"), start=1):
        if not (line := without_comment(raw)):
            continue
        where = f"{file}, line {number}"
        fix = 'A scenario is never run. Write each option as name = "text", or name = number.'
        if not (match := _ASSIGNMENT.fullmatch(line)):
            raise InputError(where, f"{line[:60]!r} is R code, not an option.", fix)
        name, written = match.groups()
        if name not in _KNOWN:
            raise InputError(where, f"irace has no option '{name}'.", suggest(name, _KNOWN))
        if (value := _value(written, where)) is None:
            if re.search("[\u201c\u201d\u2018\u2019]", written):
                fix = 'It has curly quotes. Replace them with straight ones: ".'
            what = f"{name} = {written[:40]} is R code, which is not supported."
            raise InputError(where, what, fix)
        kinds, wanted = _KINDS[type(_READ.get(name, value))]
        if value != "" and not isinstance(value, kinds):
            raise InputError(where, f"{name} cannot be {written[:40]}.", f"It must be {wanted}.")
        yield name, value


def _value(written: str, where: str) -> object:
    if quoted := re.fullmatch(r""""([^"]*)"|'([^']*)'""", written):
        return (quoted[1] or quoted[2] or "").replace("\\\\", "/")
    if written in _CONSTANTS:
        return _CONSTANTS[written]
    try:
        number = parse_condition(written, where).number({})
    except InputError:
        return None
    return int(number) if number is not None and number.is_integer() else number


@dataclass(frozen=True, slots=True)
class _Scenario:
    path: Path
    options: dict[str, Any]

    def config(self) -> dict[str, Any]:
        options = self.options
        if (options["maxExperiments"] > 0) == (options["maxTime"] > 0):
            what = f"it gives {'two budgets' if options['maxTime'] > 0 else 'no budget'}."
            raise InputError(str(self.path), what, "Set either maxExperiments or maxTime.")
        if not (training := self._instances("train")):
            fix = "Set trainInstancesDir or trainInstancesFile."
            raise InputError(str(self.path), "it names no training instances.", fix)
        test = self._instances("test")
        config = {
            "root": os.path.relpath(self._file("execDir"), self.path.resolve().parent),
            "algorithms": {_ALGORITHM: self._algorithm()},
            "problems": {"instances": {"instance": training} | ({"test": test} if test else {})},
            "tuning": self._tuning(),
        }
        if options["seed"]:
            config["seed"] = options["seed"]
        if options["boundMax"] > 0:
            config["budget"] = {"seconds": options["boundMax"]}
        if experiment := self._experiment():
            config["experiment"] = experiment
        return config

    @property
    def _caps(self) -> bool:
        capping, is_bounded = self.options["capping"], self.options["boundMax"] > 0
        if capping > 0 and not is_bounded:
            what = "capping needs a limit on each run."
            raise InputError(str(self.path), what, "Add a line such as boundMax = 10.")
        return bool(is_bounded and (self.options["maxTime"] > 0 if capping < 0 else capping))

    def _tuning(self) -> dict[str, Any]:
        seconds, runs = self.options["maxTime"], self.options["maxExperiments"]
        budget = {"seconds": seconds} if seconds > 0 else shape_for(runs)
        return {"repeats": 1, "samples": 0} | budget

    def _experiment(self) -> dict[str, Any]:
        """Under capping the cost is the time, and one that reaches the bound is penalised."""
        timeout, penalty = self.options["targetRunnerTimeout"], self.options["boundPar"]
        known = [str(measure.penalty) for measure in MEASURES.values() if measure.penalty]
        if self._caps and str(penalty) not in known:
            fix = f"Choose from {listing(known)}."
            raise InputError(str(self.path), f"boundPar cannot be {penalty}.", fix)
        table = {"timeout": timeout, "measure": self._caps and f"par{penalty}"}
        return {key: value for key, value in table.items() if value}

    def _file(self, option: str) -> Path:
        written = self.options[option]
        path = Path(os.path.normpath(self.path.resolve().parent / Path(written).expanduser()))
        if not path.exists():
            what = f"{option} names {written}, which does not exist."
            raise InputError(str(self.path), what, "Paths start from the scenario's folder.")
        return path

    def _from_root(self, option: str) -> str:
        return os.path.relpath(self._file(option).resolve(), self._file("execDir").resolve())

    def _text(self, option: str) -> str:
        return decode(read_bytes(self._file(option), MEGABYTE), self.options[option])

    def _instances(self, part: str) -> str | list[str]:
        """With whole paths, as irace passes them."""
        folder, file = f"{part}InstancesDir", f"{part}InstancesFile"
        if not self.options[file]:
            # Before version 4, irace took this folder if none was named.
            usual = self.path.resolve().parent / "Instances"
            if part == "train" and not self.options[folder] and usual.is_dir():
                return str(usual)
            return str(self._file(folder)) if self.options[folder] else ""
        lines = lines_of(self._file(file))
        return [joined(self._file(folder), x) for x in lines] if self.options[folder] else lines

    def _algorithm(self) -> dict[str, Any]:
        options, digits = self.options, self.options["digits"] or None
        rules = self._text("forbiddenFile").split("\n") if options["forbiddenFile"] else []
        rules = [rule for line in rules if (rule := without_comment(line))]
        found = parse_irace(self._text("parameterFile"), options["parameterFile"], digits)
        forbidden = [
            *found.forbidden,
            *(parse_condition(x, options["forbiddenFile"]) for x in rules),
        ]
        space = Space(found.parameters, forbidden, options["parameterFile"])
        settings = list(self._configurations(space))
        if options["configurationsFile"] and not settings:
            fix = "Write the parameters' names on one line, and a setting on each line below."
            raise InputError(options["configurationsFile"], "it holds no configuration.", fix)
        default, *others = settings or [space.middle()]
        table = {
            "target_runner": self._command(),
            "space": self._from_root("parameterFile"),
            "params": dict(default),
            "start": others,
            "forbidden": rules,
            "digits": digits,
            "deterministic": bool(options["deterministic"]),
            "reports_time": self._caps or options["maxTime"] > 0,
        }
        bound = {"bound_digits": options["boundDigits"]} if options["boundMax"] > 0 else {}
        return {key: value for key, value in table.items() if value} | bound

    def _command(self) -> list[str]:
        runner, launcher = self._from_root("targetRunner"), self.options["targetRunnerLauncher"]
        line = self.options["targetCmdline"]
        if self.options["boundMax"] <= 0:
            line = line.replace("{bound}", "")
        for theirs, ours in _PLACEHOLDERS.items():
            line = line.replace(theirs, ours)
        words = [x.replace("{targetRunner}", runner) for x in words_in(line)]
        if not launcher:
            return [runner, *words]
        if "/" in launcher:
            launcher = str(self._file("targetRunnerLauncher"))
        return [launcher, *words] if "{targetRunner}" in line else [launcher, runner, *words]

    def _configurations(self, space: Space) -> Iterator[Setting]:
        """A header of names, and then a row for each, with NA where a parameter is inactive."""
        if not (file := self.options["configurationsFile"]):
            return
        header: list[str] = []
        for number, line in enumerate(self._text("configurationsFile").split("\n"), start=1):
            cells = re.findall(r""""[^"]*"|'[^']*'|\S+""", without_comment(line))
            cells, where = [cell.strip("\"'") for cell in cells], f"{file}, line {number}"
            if not (header and cells):
                header = header or cells
                continue
            if len(cells) - len(header) not in (0, 1):  # R may write a row's name first.
                what = f"it has {len(cells)} values, and the header has {len(header)} names."
                raise InputError(where, what, "Write NA for a parameter that is inactive.")
            row = zip(header, cells[-len(header) :], strict=True)
            values = {name: x for name, x in row if x not in ("NA", "<NA>")}
            yield checked_start(typed(values, space), space, {}, where)


def typed(row: dict[str, str], space: Space) -> dict[str, object]:
    """Return a row of a configurations file, with numbers and choices for its texts."""
    values: dict[str, object] = dict(row)
    for parameter in (p for p in space.parameters if p.name in row):
        text = row[parameter.name]
        if parameter.choices:
            values[parameter.name] = next((x for x in parameter.choices if str(x) == text), text)
        elif re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
            number = float(text)
            rounds = parameter.kind == "float" and parameter.holds(number)
            values[parameter.name] = parameter.tidy(number) if rounds else number
    return values
