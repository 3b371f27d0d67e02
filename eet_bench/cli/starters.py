"""The commands for getting started."""

from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from eet_bench.cli import console
from eet_bench.cli.console import AsJson
from eet_bench.model.errors import InputError

_STARTER = {"study.toml": "configs/quickstart.toml", "operators.py": "problems/operators.py"}


def _examples() -> Path:
    """They are inside an installed package, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "examples" if (package / "examples").is_dir() else package.parent


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
    examples: Annotated[
        bool, typer.Option("--examples", help="Also write every example study.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a starter study."""
    with console.command():
        from eet_bench.runtime.folder import make_folder, write_bytes

        root = _examples()
        files = {
            name: (root / source).read_bytes().replace(b"../problems/", b"")
            for name, source in _STARTER.items()
        }
        files["study.toml"] = files["study.toml"].replace(b"configs/quickstart.toml", b"study.toml")
        for part in ("configs", "problems") if examples else ():
            found = (
                x for x in sorted((root / part).rglob("*")) if x.is_file() and x.suffix != ".pyc"
            )
            files |= {path.relative_to(root).as_posix(): path.read_bytes() for path in found}
        for name, content in files.items():
            if (path := folder / name).exists() and not (
                path.is_file() and path.read_bytes() == content
            ):
                raise InputError(
                    str(path),
                    "it exists already, so nothing was written.",
                    "Name another folder: eet init DIR",
                )
        make_folder(folder)
        for name, content in files.items():
            write_bytes(folder / name, content)
    if as_json:
        console.print_json(
            {"files": [folder / name for name in files], "config": folder / "study.toml"}
        )
    else:
        print(
            f"Wrote {len(files)} files. Edit {folder / 'operators.py'}, or try it as it is:\n  "
            f"eet run {folder / 'study.toml'}"
        )


def list_names(as_json: AsJson = False) -> None:
    """List the algorithms, problems, operators and tests that can be named."""
    with console.command():
        from eet_bench.adapters.loading import ENTRY_POINT_GROUP
        from eet_bench.adapters.measures import TITLES
        from eet_bench.config.providers import ROLES, providers
        from eet_bench.core.policy import choices_by_node
        from eet_bench.core.template import standard_template
        from eet_bench.experimental.schedule import SCHEDULES
        from eet_bench.experimental.spending import SPENDING
        from eet_bench.generation.primitives import PRIMITIVES
        from eet_bench.report.blocks import Paragraph

        nodes = choices_by_node(standard_template())
        everyone = providers()
        names = {
            **{
                f"{role}s": [f"{x.prefix}:{name}" for x in everyone for name in x.names(role)]
                for role in ROLES
            },
            "primitives": list(PRIMITIVES),
            "measures": list(TITLES),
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
