"""Reads whatever was given as results: files, studies' folders, a DataFrame or a dict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from eet_bench.existing.studies import read_study
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.readers.assembly import assemble
from eet_bench.readers.files import read_files, read_table
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece
from eet_bench.readers.results import Results
from eet_bench.readers.sources import File, files_at, title_of
from eet_bench.readers.structured import frame_table, mapping_table
from eet_bench.store.folder import holds_study


def read_sources(sources: Sequence[Any], reading: Reading) -> Results:
    if len(sources) == 1 and isinstance(sources[0], list | tuple):
        sources = sources[0]
    only = sources[0] if len(sources) == 1 else None
    if isinstance(only, Results):
        return only
    if isinstance(only, pd.DataFrame):
        table = frame_table(only, "the DataFrame")
    elif isinstance(only, Mapping):
        table = mapping_table(only, "the dict")
        is_long = table.columns[0].name == "algorithm"
        layout = None if is_long else reading.options.layout or "columns"
        reading.options = replace(reading.options, layout=layout)
    elif sources and all(isinstance(x, str) or hasattr(x, "__fspath__") for x in sources):
        return assemble(_pieces_at(list(dict.fromkeys(map(Path, sources))), reading), reading)
    else:
        fix = "Give two samples, or one DataFrame, dict of samples or path."
        raise InputError("eet", "this is not a table of results.", fix)
    return assemble([read_table(replace(table, is_given=True), reading)], reading)


def _pieces_at(paths: Sequence[Path], reading: Reading) -> list[Piece]:
    files = {path: files_at(path, reading) for path in paths if not holds_study(path)}
    reading.several_files = len(paths) > 1 or sum(map(len, files.values())) > 1
    are_distinct = len(set(map(title_of, paths))) == len(paths)
    pieces, seen = list[Piece](), set[File]()
    for path in paths:
        if path not in files:
            # Beside files, the options are about the files.
            metric = None if files else reading.options.metric or reading.options.value_column
            found = [read_study(path, reading, metric=metric)]
        else:
            if not files[path]:
                reading.warn(str(path), "no results were found.")
            found = list(read_files([x for x in files[path] if x not in seen], path, reading))
            seen.update(files[path])
        pieces += [replace(x, origin=title_of(path) if are_distinct else str(path)) for x in found]
    if not pieces:
        where = listing([str(path) for path in paths])
        raise InputError(where, "no results were found.", "Name the files that hold runs.")
    return pieces
