"""From a config and the facts about its code to what the methods section says was run."""

from pathlib import PurePath

from eet_bench.config.algorithms import inherited
from eet_bench.config.facts import StudyFacts
from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.model.json import to_json
from eet_bench.optimizers.base import flatten
from eet_bench.report.setup import AlgorithmSetup, Setup
from eet_bench.usercode.options import title_of


def setup_of(config: Config, study_facts: StudyFacts, origin: Origin) -> Setup:
    members = {name: next(iter(x.members)) for name, x in config.grids.items()}  # One of each.
    algorithms = {
        name: AlgorithmSetup(
            use=_name_of(table.use),
            implementation=study_facts.implementations.get(members.get(name, name), ""),
            params=to_json({k: x for k, x in flatten(table.params).items() if k not in table.grid}),
            counted=members.get(name, name) not in study_facts.uncounted,
            results=PurePath(table.results or "").name,
            is_budget_assumed=any(
                x.is_budget_assumed for x in study_facts.published.get(name, {}).values()
            ),
        )
        for name, table in inherited(config.written_algorithms, origin).items()
    }
    tables = {
        name: to_json(dict(table) | {"use": _name_of(table.use), "params": flatten(table.params)})
        for name, table in config.problems.items()
    }
    return Setup(
        algorithms=algorithms,
        problems={name: x for name, x in study_facts.problems.items() if x.table in tables},
        tables=tables,
        seed=config.seed,
        varying=study_facts.varying,
        timeout=config.experiment.timeout,
        memory=config.experiment.memory,
        left_out=study_facts.trained_on,
        origin_of_settings=config.tuned.account if config.tuned else "",
    )


def _name_of(use: object) -> str:
    return "" if use is None else use if isinstance(use, str) else title_of(use)
