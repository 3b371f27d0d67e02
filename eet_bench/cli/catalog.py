"""The commands that show what a config may hold."""

import json
from importlib import metadata

from eet_bench.cli import console
from eet_bench.cli.console import AsJson


def schema() -> None:
    """Print the JSON Schema of a config, for completion in an editor."""
    with console.command():
        text = schema_text()
    print(text, end="")


def schema_text() -> str:
    from eet_bench.config.json_schema import json_schema
    from eet_bench.config.schema import Config

    return json.dumps(json_schema(Config), indent=1) + "\n"


def list_(as_json: AsJson = False) -> None:
    """List the algorithms, problems, operators and tests that can be named."""
    with console.command():
        from eet_bench.config.providers import providers
        from eet_bench.core.policy import choices_by_node
        from eet_bench.core.template import standard_template
        from eet_bench.experimental.schedule import SCHEDULES
        from eet_bench.experimental.spending import SPENDING
        from eet_bench.generation.primitives import PRIMITIVES
        from eet_bench.measures.built_in import MEASURES
        from eet_bench.problems.provider import ROLES
        from eet_bench.report.blocks import Paragraph
        from eet_bench.usercode.loading import ENTRY_POINT_GROUP

        nodes = choices_by_node(standard_template())
        everyone = providers()
        listed = [x for x in everyone if x.is_listed]
        names = {
            **{
                f"{role}s": [f"{x.prefix}:{name}" for x in listed for name in x.names(role)]
                for role in ROLES
            },
            "primitives": list(PRIMITIVES),
            "measures": list(MEASURES),
            "tests": ["cliff", "tree", *nodes["test"]],
            "effects": list(nodes["effect"]),
            "nodes": list(nodes),
            "spending": list(SPENDING),
            "schedules": list(SCHEDULES),
            "plugins": sorted(metadata.entry_points(group=ENTRY_POINT_GROUP).names),
        }
    if as_json:
        console.print_json(names)
        return
    lines = [
        f"{title.capitalize()}: {', '.join(found) or 'none installed'}"
        for title, found in names.items()
    ]
    lines += filter(None, (provider.advice() for provider in everyone))
    console.print_blocks(Paragraph(text) for line in lines for text in (line, ""))
