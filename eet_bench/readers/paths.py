"""Folders of logs, in which a file's path says whose results it holds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from os.path import abspath, commonpath
from pathlib import Path

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import count
from eet_bench.readers import cells, names
from eet_bench.readers.cells import Cell
from eet_bench.readers.doubts import Answer, DoubtError, answers_for
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece
from eet_bench.readers.sources import File
from eet_bench.readers.table import Table

Labels = dict[str, str]
Record = dict[str, list[Cell]]  # The cells of one file, by the name of their column.

ADVICE = 'For a log of each run, give a pattern such as --paths "{problem}.{algorithm}.s{run}.txt".'
_FIELDS = {
    "algorithm": names.ALGORITHM,
    "problem": names.PROBLEM,
    "instance": names.INSTANCE,
    "dimension": names.DIMENSION,
    "run": names.RUN,
}
_NUMBERED = ("dimension", "run")
_NAME = r"\b((?:[A-Za-z]+ ){0,2}[A-Za-z]\w*)(?: ?\(\w+\))?"
_NUMBER = r"[-+]?(?:[\d.]*\d(?:[eE][-+]?\d+)?|(?i:nan|inf))"
# "cost: 12", "status = timeout" or "time 4.5", but not "berlin52 12 4.5".
_STATED = re.compile(
    rf"{_NAME}(?:[ \t]*[:=][ \t]*([^\s,;]+)|[ \t]+({_NUMBER}m?s?)\b(?![ \t]*[-.]?\d))"
)
_TROUBLE = re.compile(  # But not "error: 0.3" or "infeasible moves = 12".
    rf"(?im)\b(error|exception|{'|'.join(map(re.escape, sorted(cells.FAILURES)))})\b(?!.*\d)"
)
_RUN_IN_A_NAME = re.compile(r"(?i)(?<![a-z])(s|seed|r|run|rep|trial)[ _.-]?\d+")
_FEWEST_LOGS = 4
_MOST_MEASURES = 4  # More lines than this, of one number each, are a curve.


def implied_pattern(files: Sequence[File], reading: Reading) -> str | None:
    """Files such as ga/run3.txt need no pattern."""
    folders = {Path(abspath(x.path)).parent for x in files}  # noqa: PTH100 (a link keeps its name)
    are_runs = all(names.is_run_label(x.title) for x in files)
    if reading.options.files or len(folders) < 2 or not are_runs:
        return None
    if len({x.name for x in folders}) == len(folders):
        return "{algorithm}/*{run}.*"
    patterns = "{algorithm}/{problem}/*{run}.*", "{problem}/{algorithm}/*{run}.*"
    what = "its folders may be algorithms or problems."
    raise DoubtError(commonpath(folders), what, answers_for("paths", dict.fromkeys(patterns, "")))


def labels_of(files: Sequence[File], pattern: str, reading: Reading) -> dict[File, Labels]:
    """Match the end of each path. A separator may also be part of a name, as in L_SHADE_f1."""
    paths = {x: Path(abspath(x.path)).as_posix() for x in files}  # noqa: PTH100
    longest_first, shortest_first = (
        {file: x.groupdict() for file, path in paths.items() if (x := regex.search(path))}
        for regex in (_compiled(pattern, "[^/]+"), _compiled(pattern, "[^/]+?"))
    )
    if not longest_first:
        example = f" One is {files[0].path}." if files else ""
        fix = f"It must match the end of a path, in which * stands for any part of a name.{example}"
        raise InputError("paths", f"no file matches {pattern}.", fix)
    if others := [x.path for x in files if x not in longest_first]:
        shown = f"{count(len(others), 'file')} such as {others[0].name}"
        reading.ignore(str(others[0].parent), shown, "did not match the pattern", "files")

    def cells_of_the_design(labeled: Mapping[File, Labels]) -> int:
        """The right cut gives all algorithms the same problems, and so the fewest cells."""
        algorithms = {x.get("algorithm") for x in labeled.values()}
        problems = {(x.get("problem"), x.get("instance")) for x in labeled.values()}
        return len(algorithms) * len(problems)

    return min(longest_first, shortest_first, key=cells_of_the_design)


def _compiled(pattern: str, name: str) -> re.Pattern[str]:
    parts = re.split(r"\{(\w*)\}", pattern.replace("\\", "/").removeprefix("./").lstrip("/"))
    fields = parts[1::2]
    for field in (x for x in fields if x not in _FIELDS):
        raise InputError("paths", f"there is no field {{{field}}}.", suggest(field, _FIELDS))
    if not fields:
        raise InputError("paths", "it has no field.", ADVICE)
    for at, field in enumerate(fields):
        first = f"(?P<{field}>{'[0-9]+' if field in _NUMBERED else name})"
        parts[2 * at + 1] = f"(?P={field})" if field in fields[:at] else first
    parts[::2] = ["[^/]*?".join(map(re.escape, x.split("*"))) for x in parts[::2]]
    return re.compile(f"/{''.join(parts)}$")


def stated_in(text: str) -> Record:
    """Return what a log states by name. The last line of progress goes with the final values."""
    record: Record = defaultdict(list)
    for name, after_a_sign, after_a_space in _STATED.findall(text):
        value = after_a_sign or after_a_space
        if timed := re.fullmatch(rf"({_NUMBER})(m?s)", value):
            name, value = f"{name} ({timed[2]})", timed[1]
        if not cells.is_text(value) or names.key(name).endswith("status"):
            record[name].append(value)
    if record and _TROUBLE.search(text):  # A remark on some runs is asked about if it matters.
        record["remark"].append("reports trouble")
    height = max(map(len, record.values()), default=0)
    return {name: x[:1] * (height - len(x)) + x for name, x in record.items()}


def record_of(table: Table, *, is_one_run: bool, reading: Reading) -> Record:
    """Numbers without names are one run's measures, or else the results of many runs."""
    record = {column.title: column.cells() for column in table.columns}
    if table.has_header or min(len(table), len(record)) > 1:
        return record
    line = [cell for column in record.values() for cell in column]
    is_short = len(table) <= _MOST_MEASURES and reading.options.layout != "curves"
    if is_one_run and len(line) > 1 and is_short:
        return {f"column {at}": [cell] for at, cell in enumerate(line, start=1)}
    return {"value": line}


def with_labels(record: Record, labels: Labels, source: str, reading: Reading) -> Record:
    """The path replaces what the file says of the same thing. A log without values is a gap."""
    height = max(map(len, record.values()), default=1)
    labeled: Record = {field: [label] * height for field, label in labels.items()}
    for name, column in record.items():
        field = next((x for x in labels if names.key(name) in _FIELDS[x]), None)
        if field is None:
            labeled[name] = column
        elif len(set(column)) > 1:
            what = f"its path names one {field}, but '{name}' names several."
            raise InputError(source, what, f"Give --paths without {{{field}}}.")
    dividing = names.PROBLEM | names.INSTANCE | names.METRIC
    is_divided = any(names.key(x) in dividing and len(set(record[x])) > 1 for x in record)
    is_divided = is_divided or bool(reading.options.problem_column)
    if "run" in labels and height > 1 and not is_divided and reading.options.layout != "curves":
        answers = [Answer("layout", "curves", "the last is its result")]
        if not reading.options.paths:
            answers.append(Answer("files", "batches", "each is a run"))
        raise DoubtError(source, f"it is named as one run, but has {height:,} values.", answers)
    return labeled


def may_be_logs(titles: Sequence[str]) -> bool:
    is_many = len(set(titles)) == len(titles) >= _FEWEST_LOGS
    return is_many and all(re.search(r"\d", x) for x in titles)


def refuse_logs(pieces: Sequence[Piece], reading: Reading) -> None:
    """Taken for an algorithm's runs, a log's cost and time would be two results."""
    titles = [x.title for x in pieces]
    if reading.options.files or not (may_be_logs(titles) and all(x.named_by_file for x in pieces)):
        return
    most_values = max(sum(len(x.sample) for x in piece.runs) for piece in pieces)
    if most_values < len(pieces) or all(map(_RUN_IN_A_NAME.search, titles)):
        what = f"it is one of {len(pieces):,} files that may be runs, and not algorithms."
        answer = Answer("files", "algorithms", "each file is an algorithm")
        raise DoubtError(pieces[0].source, what, [answer], ADVICE)
