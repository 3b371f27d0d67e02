"""Reads whatever was given as results: files, studies' folders, a DataFrame or a dict."""

from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from eet_bench.existing.doubts import Answers, settled
from eet_bench.existing.studies import read_study
from eet_bench.model.errors import InputError
from eet_bench.readers import paths
from eet_bench.readers.assembly import assemble
from eet_bench.readers.doubts import FRONTS, DoubtError
from eet_bench.readers.files import parse_files, parse_logs, read_table, require_columns
from eet_bench.readers.options import Layout, Reading, ReadOptions
from eet_bench.readers.results import Piece, Results
from eet_bench.readers.sources import File, files_at, title_of
from eet_bench.readers.structured import frame_table, mapping_table
from eet_bench.readers.table import Table
from eet_bench.store.folder import holds_study

_Parsed = dict[Path, list[Table | Piece]]  # By the path that the user gave.


def read_sources(
    sources: Sequence[Any], options: ReadOptions, *, in_python: bool = False
) -> Results:
    """Take the cautious reading of each doubt, which a later analysis weighs against the others."""
    outcome = settled(Input.of(sources, options).results, None, in_python=in_python)
    return replace(outcome.case, trace=(*outcome.case.trace, *outcome.steps))


class Input:
    """What was given. It is parsed once, however many readings of it are tried."""

    def __init__(self, sources: Sequence[Any], options: ReadOptions) -> None:
        self.options, self.table, self._notes = options, _table_of(sources), Reading(options)
        self._paths = [] if self.table else list(dict.fromkeys(map(Path, sources)))
        self._files = {x: files_at(x, self._notes) for x in self._paths if not holds_study(x)}
        self.files = list(dict.fromkeys(x for files in self._files.values() for x in files))
        self._notes.several_files = len(self._paths) > 1 or len(self.files) > 1
        self._parsed: dict[str, tuple[_Parsed, Reading]] = {}
        self._read: dict[str, Results] = {}
        if self.table and isinstance(sources[0], Mapping) and not options.layout:
            layout: Layout = "long" if self.table.called("algorithm") else "columns"
            self.options = replace(options, layout=layout)

    @classmethod
    def of(cls, sources: Sequence[Any], options: ReadOptions) -> "Input":
        """Results that were read before are read again, with these options added to theirs."""
        if not (len(sources) == 1 and isinstance(sources[0], Results)):
            return cls(sources, options)
        again: Input = copy(sources[0]._input)
        again.options = again.options.answered(options.as_answers())
        return again

    @property
    def lone_study(self) -> Path | None:
        """The results folder, if it is all that was given."""
        return self._paths[0] if len(self._paths) == 1 and not self._files else None

    def reading(self, answers: Answers) -> Reading:
        return replace(deepcopy(self._notes), options=self.options.answered(answers))

    def results(self, answers: Answers) -> Results:
        reading = self.reading(answers)
        if (key := repr(reading.options)) not in self._read:
            self._read[key] = self._assembled(reading)
        return replace(self._read[key], _input=self)

    def _assembled(self, reading: Reading) -> Results:
        try:
            parsed, reading = self._contents(reading)
            pieces = self._pieces(parsed, reading)
        except InputError as error:
            titles = [x.title for x in self.files]
            if reading.options.paths or not paths.may_be_logs(titles):
                raise
            if isinstance(error, DoubtError):
                if FRONTS not in error.answers:  # Only that doubt says that nothing has a name.
                    raise
                raise DoubtError(error.where, error.what, error.answers, paths.ADVICE) from None
            raise InputError(error.where, error.what, f"{error.fix} {paths.ADVICE}") from None
        paths.refuse_logs(pieces, reading)
        return assemble(pieces, reading)

    def _contents(self, reading: Reading) -> tuple[_Parsed, Reading]:
        """The options that a weighed doubt changes have no part in parsing."""
        options = reading.options
        layout = options.layout if options.layout == "curves" else None
        key = repr(replace(options, status=(), ignore_column=(), rename={}, layout=layout))
        if key not in self._parsed:
            self._parsed[key] = (
                {Path(): [self.table]} if self.table else self._parse(reading),
                reading,
            )
        parsed, notes = self._parsed[key]
        return parsed, replace(deepcopy(notes), options=options)

    def _parse(self, reading: Reading) -> _Parsed:
        options, parsed, seen = reading.options, _Parsed(), set[File]()
        pattern = options.paths or paths.implied_pattern(self.files, reading)
        for path in self._paths:
            if path not in self._files:
                # Beside files, the options are about the files.
                metric = None if self.files else options.metric or options.value_column
                parsed[path] = [read_study(path, reading, metric=metric)]
            elif not pattern:
                files = [x for x in self._files[path] if x not in seen]
                parsed[path] = parse_files(files, reading, were_found=self._is_searched(path))
                if not parsed[path] and (files or not self._files[path]):
                    fix = f"Name the files that hold runs. {paths.ADVICE}"
                    raise InputError(str(path), "no results were found.", fix)
            elif not seen:
                parsed[path] = [parse_logs(self.files, pattern, reading)]
            seen.update(self._files.get(path, ()))
        return parsed

    def _is_searched(self, path: Path) -> bool:
        return path in self._files and (path.is_dir() or len(self._files[path]) > 1)

    def _pieces(self, parsed: _Parsed, reading: Reading) -> list[Piece]:
        require_columns([x for xs in parsed.values() for x in xs if isinstance(x, Table)], reading)
        are_distinct, pieces = len(set(map(title_of, parsed))) == len(parsed), []
        for path, contents in parsed.items():
            origin = title_of(path) if are_distinct else str(path)
            was_found = self._is_searched(path) and len(contents) > 1
            for content in contents:
                piece = (
                    read_table(content, reading, was_found=was_found)
                    if isinstance(content, Table)
                    else content
                )
                pieces += [replace(piece, origin=origin)] if piece else []
        if not pieces:
            raise InputError(
                "the input", "no results were found.", "Name the files that hold runs."
            )
        return pieces


def _table_of(sources: Sequence[Any]) -> Table | None:
    """Return None for paths."""
    if len(sources) == 1 and isinstance(sources[0], pd.DataFrame):
        return frame_table(sources[0], "the DataFrame")
    if len(sources) == 1 and isinstance(sources[0], Mapping):
        return mapping_table(sources[0], "the dict")
    if not sources or not all(isinstance(x, str) or hasattr(x, "__fspath__") for x in sources):
        fix = "Give two samples, or one DataFrame, dict of samples or path."
        raise InputError("eet", "this is not a table of results.", fix)
    return None
