"""The tables of nevergrad's benchmarks, and of a search's trials."""

from dataclasses import replace

from eet_bench.model.errors import InputError
from eet_bench.readers import names
from eet_bench.readers.long_form import read_long
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece
from eet_bench.readers.table import Table

_OF_THE_RUN = {"", "elapsedbudget", "elapsedtime", "error", "pseudotime", "seed", "unnamed0"}
_SEARCHES = {  # A column of each, and how those of its parameters begin.
    "Optuna": ("number", "params_"),
    "scikit-learn": ("meanfittime", "param_"),
    "Ray Tune": ("trialid", "config/"),
}


def read_nevergrad(table: Table, reading: Reading) -> Piece | None:
    """Every column that is not about the run is a setting."""
    options, algorithm = reading.options, table.find({"optimizername"})
    if not (algorithm and table.find({"loss"}) and table.find({"budget"})) or options.layout:
        return None
    if options.algorithm_column or table.find(names.RUN):
        return None
    value = table.find({"loss"}, options.value_column or options.metric)
    naming = table.find_all({"name"}, options.problem_column)
    naming = naming or table.find_all(names.PROBLEM | {"functionclass"}, ())
    named = [algorithm, value, *naming]
    settings = [c for c in table.columns if c not in named and c.key not in {"loss", *_OF_THE_RUN}]
    value_column, problem_column = value.name if value else None, [c.name for c in naming]
    options = replace(options, value_column=value_column, problem_column=problem_column)
    others = [c for c in table.columns if c not in (*named, *settings)]
    table = table.without(others, "went unused, as describing a run", reading)
    describing = [c for c in settings if c.key not in names.DIMENSION]
    return read_long(table, algorithm, replace(reading, options=options), describing)


def refuse_trials(table: Table, reading: Reading) -> None:
    """Each trial was chosen in the light of those before it."""
    for tool, (mark, prefix) in _SEARCHES.items():
        if not (table.find({mark}) and any(c.name.startswith(prefix) for c in table.columns)):
            continue
        what = f"it holds the trials of one search by {tool}, which are not independent runs."
        fix = "Repeat each search with several seeds, and give each one's best value as a run."
        raise InputError(table.source, what, fix)
