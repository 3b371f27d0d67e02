"""Gives each file to the reader that its content calls for, and each table to its format's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count
from eet_bench.readers import names, structured
from eet_bench.readers.cec import read_cec, read_cec_2026, read_cec_curves
from eet_bench.readers.delimited import read_delimited
from eet_bench.readers.framing import NoTableError, summary_rows
from eet_bench.readers.layouts import interpret
from eet_bench.readers.loggers import is_iohprofiler, read_info, read_iohprofiler
from eet_bench.readers.options import Reading
from eet_bench.readers.paths import Record, labels_of, record_of, stated_in, with_labels
from eet_bench.readers.published import read_published
from eet_bench.readers.results import Piece
from eet_bench.readers.roles import with_statuses
from eet_bench.readers.sources import File
from eet_bench.readers.table import SUMMARY_FIX, Table
from eet_bench.readers.tuners import read_nevergrad, refuse_trials
from eet_bench.readers.workbooks import read_workbook

# Each gives None for a table that is not of its format. Any other table is read by its layout.
FORMATS: Sequence[Callable[[Table, Reading], Piece | None]] = (
    refuse_trials,
    read_cec_2026,
    read_cec_curves,
    read_cec,
    read_nevergrad,
    read_published,
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF, _ARFF_WITHIN = re.compile(rb"(?im)(^|\r|\xef\xbb\xbf)@relation\s"), 2**16
_JSON = re.compile(rb'\{\s*["}]|\[\s*[-\d\[\]{"NIntf]')


def parse_files(
    files: Sequence[File], reading: Reading, *, were_found: bool
) -> list[Table | Piece]:
    """Of files that `were_found` in a folder or an archive, one without results is skipped."""
    parsed, records = list[Table | Piece](), dict[str, Record]()
    for file in files:
        try:
            if were_found and names.key(file.title) in ("seed", "seeds"):
                raise NoTableError(str(file.path), "its name says that it holds seeds.", "")
            for content in contents_of(file, reading):
                if isinstance(content, dict):
                    records[str(file.path)] = content
                else:
                    parsed.append(content)
        except NoTableError as error:
            if not were_found:
                raise
            _skip(error, reading)
    # The runs' objects share most of their keys. Any other one holds settings.
    keys = Counter(key for record in records.values() for key in record)
    usual = {key for key, times in keys.items() if times > max(len(records) / 2, were_found)}
    for source in [x for x, record in records.items() if 2 * len(usual & {*record}) <= len(usual)]:
        _skip(NoTableError(source, "this JSON holds no results."), reading)
        del records[source]
    return [*parsed, structured.joined_table(records)] if records else parsed


def parse_logs(files: Sequence[File], pattern: str, reading: Reading) -> Table:
    """Return one table of what the files hold, with a column for each field of the pattern."""
    records = {}
    for file, labels in labels_of(files, pattern, reading).items():
        try:
            content = next(contents_of(file, reading, is_log=True))
        except NoTableError:  # The run may have crashed.
            content = {}
        if isinstance(content, Piece):
            raise InputError(str(file.path), "it names its own runs.", "Leave --paths out.")
        if isinstance(content, Table):
            content = record_of(content, is_one_run="run" in labels, reading=reading)
        records[str(file.path)] = with_labels(content, labels, str(file.path), reading)
    return structured.joined_table(records)


def _skip(error: NoTableError, reading: Reading) -> None:
    reading.ignore(error.where, "the file", f"was skipped: {error.what.removesuffix('.')}", "files")


def contents_of(
    file: File, reading: Reading, *, is_log: bool = False
) -> Iterator[Table | Piece | Record]:
    content, source, title = file.content(), str(file.path), file.title
    opening = content[:400].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if content.startswith(_WORKBOOKS):
        yield from read_workbook(content, source, title, reading)
    elif content.startswith(b"\x93NUMPY"):
        yield structured.npy_table(content, source, title)
    elif content.startswith(b"MATLAB "):
        yield structured.matlab_table(content, source, title, reading)
    elif _ARFF.search(content[:_ARFF_WITHIN]):
        yield structured.arff_table(reading.text(content, source), source, title, reading)
    elif file.path.suffix == ".info":
        yield read_info(file, reading)
    elif file.path.suffix.lower().startswith(".json") or (
        _JSON.match(opening) and (opening.startswith(b"{") or not is_log)  # A log's "[12:00]".
    ):
        data = structured.parse_json(reading.text(content, source), source)
        if is_iohprofiler(data):
            yield read_iohprofiler(data, file)
        else:
            stated = data.items() if isinstance(data, dict) else ()
            reading.remarks += [f"{k} {x}" for k, x in stated if isinstance(x, str | bool)]
            record = structured.json_record(data, source, is_log=is_log)
            yield record or structured.json_table(data, source, title)
    else:
        is_free_text = is_log and file.path.suffix.lower() not in (".csv", ".tsv")
        stated_values = stated_in(reading.text(content, source)) if is_free_text else {}
        yield stated_values or read_delimited(content, source, title, reading)


def require_columns(tables: Sequence[Table], reading: Reading) -> None:
    """A column that the user names need not be in every table, but it must be in one."""
    options, values = reading.options, defaultdict[str, set[float]](set)
    for name in (*options.ignore_column, *(x.rpartition("=")[0] for x in options.status)):
        if not tables:
            raise InputError("the input", f"there is no column '{name}'.", "It holds no table.")
        if not any(table.called(name) for table in tables):
            tables[0].find(set(), name)
    for column in (x for table in tables for x in table.columns if tables[1:] and x.is_flag):
        values[column.key] |= set(column.numbers[~np.isnan(column.numbers)].tolist())
    reading.varying |= {key for key, x in values.items() if len(x) > 1}


def read_table(table: Table, reading: Reading, *, was_found: bool = False) -> Piece | None:
    """Return None if it holds no results."""
    if _states_directions(table, reading):
        return None
    table = with_statuses(_without_summaries(table, reading), reading)
    try:
        pieces = (read(table, reading) for read in FORMATS)
        return next(filter(None, pieces), None) or interpret(table, reading)
    except NoTableError as error:
        if not was_found:
            raise
        _skip(error, reading)
        return None


def _without_summaries(table: Table, reading: Reading) -> Table:
    """Those among the runs' numbers, and a DataFrame's margins. A sheet has lost its footer."""
    first, run = table.columns[0], table.find(names.RUN)
    is_summary = np.zeros(len(table), dtype=bool)
    if run and run.distinct:
        is_summary = np.array([*map(names.is_statistic, run.labels.categories)])[run.labels.codes]
    if table.of_lists and not table.files and names.is_statistic(str(first.labels[-1])):
        is_summary[[*summary_rows([*map(str, first.labels)], first.key)]] = True
    if is_summary.all():
        raise InputError(table.source, "it holds summaries, but no runs.", SUMMARY_FIX)
    if is_summary.any():
        reading.ignore(table.source, count(is_summary.sum(), "row"), "held summaries, not runs")
    return table.rows(~is_summary)


def _states_directions(table: Table, reading: Reading) -> bool:
    """SAES keeps them in a file of their own."""
    metric, maximize = table.find(names.METRIC), table.find({"maximize", "maximise"})
    if not (metric and maximize and len(table.columns) == 2):
        return False
    flags = table.samples([maximize], Reading())[0].values == 1
    reading.maximized |= dict(zip(map(str.lower, metric.labels), flags.tolist(), strict=True))
    return True
