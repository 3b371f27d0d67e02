"""Reads whatever was given as results: files, studies' folders, a DataFrame or a dict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from eet_bench.measures.scoring import name_of_measure
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.readers.assembly import assemble
from eet_bench.readers.files import read_files, read_table
from eet_bench.readers.options import Reading, ReadOptions
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.results import Results
from eet_bench.readers.sources import File, files_at, title_of
from eet_bench.readers.structured import frame_table, mapping_table
from eet_bench.store.folder import holds_study
from eet_bench.store.journal import damage_in_words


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
    pieces, seen, families = list[Piece](), set[File](), dict[str, str]()
    for path in paths:
        if path not in files:
            found = [_read_study(path, reading, families, beside_files=bool(files))]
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


def _read_study(
    path: Path, reading: Reading, families: dict[str, str], *, beside_files: bool
) -> Piece:
    """`families` has the function behind each problem's name, in the studies so far."""
    from eet_bench.studies.stored import StoredStudy

    stored = StoredStudy.open(path, runs_only=True)
    tables, plan, options = stored.tables(), stored.plan, reading.options
    # Beside files, the options are about the files.
    options = ReadOptions() if beside_files else options
    scorers = next((x for x in plan.scorings if name_of_measure(x) == options.metric), None)
    if options.metric and not scorers and plan.scorings[1:]:
        names = [name_of_measure(x) for x in plan.scorings]
        what = f"there is no measure '{options.metric}'."
        raise InputError(str(path), what, suggest(options.metric, names))
    if scorers:
        options = replace(options, metric=None)
    scorers = scorers or plan.scorers
    runs = replace(tables, scorings=[scorers]).runs()
    if damaged := [*stored.folder.store.damaged, *runs.damaged]:
        reading.warnings.append(damage_in_words(damaged))
    columns = [x for x in runs.columns if x not in ("problem", "instance") or plan.config.problems]
    frame = pd.DataFrame(runs.rows, columns=columns)
    if all(x.measure.penalty for x in scorers.values()) and not options.value_column:
        # A failed run has its penalty, and so ties with other unsolved ones.
        frame["status"] = "ok"
    table = frame_table(frame, str(path))
    own = replace(reading, options=options, steps=[], roles=[])
    piece = read_table(table, own)
    reading.steps += [x for x in own.steps if x.choice != "columns"]  # Nobody chose those columns.
    if stored.may_stop_early:
        reading.warnings.append(
            f"{path} stopped when its verdicts settled, but is analysed here as if its number of "
            "runs had been fixed. For verdicts among its own algorithms, quote its own report."
        )

    def with_facts(runs: Runs) -> Runs:
        if (known := plan.facts.problems.get(runs.problem)) is None:
            return runs
        if known.family and families.setdefault(runs.problem, known.family) != known.family:
            families[runs.problem] = known.family
            reading.warn(str(path), f"{runs.problem} is not defined as in the study before it.")
        scorer = scorers[runs.problem]
        use = str(getattr(plan.config.problems.get(known.table), "use", ""))
        facts = {
            "dimension": known.dimension,
            "budget": scorer.cutoff or scorer.budget.evaluations or scorer.budget,
            "measure": scorer.measure.name,
            "suite": "cec" if known.protocol else use.partition("ioh:")[2].lower(),
            "group": known.protocol and known.protocol.group,
        }
        return replace(runs, facts={**runs.facts, **{key: str(x) for key, x in facts.items() if x}})

    return replace(piece.with_each(with_facts), title=title_of(path), printed=None, is_study=True)
