"""Means and sds from a paper. They can stand in a table, but no test can be made from them."""

import re
from dataclasses import replace

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Sample
from eet_bench.readers import cells, names
from eet_bench.readers.grouping import groups_of, unmerged
from eet_bench.readers.options import Reading, ReadOptions
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Column, Table

_DESCRIBING = names.DIMENSION | names.BUDGET | names.SYMBOLS


def read_published(table: Table, reading: Reading) -> Piece | None:
    """A row for each problem, and perhaps algorithm, with means, sds and no runs."""
    options = reading.options
    if not reading.several_files or options.layout or options.value_column or options.metric:
        return None
    means, sds = _means_and_sds(table)
    if not means or means.keys() != sds.keys():
        return None
    algorithm, naming, describing = _labels(table, options)
    results = [*means.values(), *sds.values()]
    known = {c.position for c in (*results, algorithm, *naming, *describing) if c}
    others = [c for c in table.columns if c.numeric and c.position not in known]
    if not all(names.is_statistic(c.name) or c.key == "runs" for c in others):
        return None
    table = table.without(others, "held further summaries", reading)
    naming, describing = ([unmerged(c, table) for c in x] for x in (naming, describing))
    runs = []
    for owner in means:
        mean, sd = table.samples([means[owner], sds[owner]], reading)
        for rows, name, problem, facts in groups_of(table, algorithm, naming, describing):
            name = f"{name} {owner}".strip() or table.title
            if len(rows) > 1:
                what = f"this is a second mean of {name} on {problem or 'one problem'}."
                fix = "Name every column that tells problems apart with --problem-column."
                raise InputError(table.place(rows[1], means[owner]), what, fix)
            stated = float(mean.values[rows[0]]), float(sd.values[rows[0]])
            runs.append(Runs(name, problem, Sample.of(np.empty(0)), facts=facts, published=stated))
    used = Used(results, algorithm, [*naming, *describing])
    piece = accounted(table, reading, "published means and sds", runs, used)
    return replace(piece, printed=tuple, has_algorithm_names=True)


def _means_and_sds(table: Table) -> tuple[dict[str, Column], dict[str, Column]]:
    """By the rest of their names. Cells such as 1.2 (0.3) hold both."""
    means = _by_owner(table, "mean|avg|ave|average")
    sds = _by_owner(table, r"sd|std\.? ?(dev)?|stdev")
    for column in table.columns:
        own = column.distinct or ()
        if column.numeric and any(map(cells.spread, own)):
            bare = [cells.number(x) if cells.spread(x) else x for x in own]
            means[column.name] = replace(column, distinct=bare)
            sds[column.name] = replace(column, distinct=[*map(cells.spread, own)])
    return means, sds


def _labels(table: Table, options: ReadOptions) -> tuple[Column | None, list[Column], list[Column]]:
    """The columns that name the algorithm, that name the problem, and that describe it."""
    algorithm = table.find(names.ALGORITHM, options.algorithm_column)
    naming = table.find_all(names.PROBLEM | names.INSTANCE, options.problem_column)
    naming = naming or [c for c in table.columns[:1] if not c.numeric and c is not algorithm]
    return algorithm, naming, [c for c in table.columns if c.key in _DESCRIBING]


def _by_owner(table: Table, statistic: str) -> dict[str, Column]:
    """The columns of a statistic, by the rest of their names: "jSO" of "jSO mean"."""
    word = re.compile(rf"(^|[ _(]+)({statistic})( error)?([ _).]+|$)", re.IGNORECASE)
    columns = [c for c in table.columns if c.numeric and word.search(c.name)]
    return {re.sub(r"^\((.*)\)$", r"\1", word.sub("", c.name)): c for c in columns}
