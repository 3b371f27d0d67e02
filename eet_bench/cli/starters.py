"""`eet init`: a small study for each common job, to run and then to edit."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from eet_bench.cli import console
from eet_bench.cli.catalog import schema_text
from eet_bench.cli.console import AsJson
from eet_bench.model.errors import InputError, suggest

_CONFIG, _SCHEMA = "study.toml", "eet.schema.json"
_OWN_FILES = "configs/starters"


@dataclass(frozen=True, slots=True)
class Starter:
    """Its files are those in the folder of its name in configs/starters, and the borrowed ones."""

    job: str
    to_edit: str
    commands: tuple[str, ...]
    borrowed: Mapping[str, str] = field(default_factory=dict)  # A file or folder, by its new name.


_SOLVER = {"solver.py": "problems/annealer.py", "instances": "problems/instances/tours"}
STARTERS = {
    "operator": Starter(
        "a new mutation for pymoo's GA",
        "operators.py",
        ("eet run study.toml",),
        {_CONFIG: "configs/quickstart.toml", "operators.py": "problems/operators.py"},
    ),
    "results": Starter(
        "results that you already have", "runs.csv", ("eet compare runs.csv --baseline old",)
    ),
    "problem": Starter("an objective of your own", "objective.py", ("eet run study.toml",)),
    "solver": Starter("a program in any language", _CONFIG, ("eet run study.toml",), _SOLVER),
    "irace": Starter("an irace scenario", "scenario.txt", ("eet tune scenario.txt",), _SOLVER),
    "slurm": Starter("a Slurm job array", _CONFIG, ("eet submit study.toml --array 2",)),
    "fronts": Starter("a paper on several objectives", "variant.py", ("eet run study.toml",)),
    "flowshop": Starter("a paper on a combinatorial problem", "shop.py", ("eet run study.toml",)),
    "cec": Starter(
        "an entry for a CEC competition",
        "adaptive.py",
        ("eet run study.toml", "eet export results/study --format cec2026 --out submission"),
        {"adaptive.py": "problems/adaptive.py"},
    ),
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
    name: Annotated[
        str,
        typer.Option(
            "--starter",
            metavar="NAME",
            help=f"The job: {'; '.join(f'{name}, for {x.job}' for name, x in STARTERS.items())}.",
            autocompletion=lambda: list(STARTERS),
        ),
    ] = "operator",
    examples: Annotated[
        bool, typer.Option("--examples", help="Also write every example study.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a small study that runs as it is, for you to edit."""
    with console.command():
        if name not in STARTERS:
            raise InputError("--starter", f"there is no starter '{name}'.", suggest(name, STARTERS))
        files = _starter_files(name) | (_example_files() if examples else {})
        _write(files, folder)
    if as_json:
        config = folder / _CONFIG if _CONFIG in files else None
        console.print_json({"files": [folder / name for name in files], "config": config})
        return
    starter = STARTERS[name]
    print(f"Wrote a starter for {starter.job}. Edit {folder / starter.to_edit}, or try it first:")
    if folder != Path():
        print(f"  cd {shlex.quote(str(folder))}")
    print(*(f"  {command}" for command in starter.commands), sep="\n")


def _starter_files(name: str) -> dict[str, bytes]:
    files = dict(_shipped(f"{_OWN_FILES}/{name}", ""))
    for target, source in STARTERS[name].borrowed.items():
        files |= _shipped(source, target)
    if _CONFIG in files:
        text = files[_CONFIG].decode().replace("../problems/", "")
        text = text.replace(STARTERS[name].borrowed.get(_CONFIG, _CONFIG), _CONFIG)
        files[_CONFIG] = f"#:schema ./{_SCHEMA}\n\n{text}".encode()
        files[_SCHEMA] = schema_text().encode()
    return files


def _example_files() -> dict[str, bytes]:
    files = (*_shipped("configs", "configs"), *_shipped("problems", "problems"))
    return {name: content for name, content in files if not name.startswith(_OWN_FILES)}


def _shipped(source: str, target: str) -> Iterator[tuple[str, bytes]]:
    """The examples are inside an installed package, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    top = (package / "examples" if (package / "examples").is_dir() else package.parent) / source
    for path in (top, *sorted(top.rglob("*"))):
        if path.is_file() and path.suffix != ".pyc":
            yield (target / path.relative_to(top)).as_posix(), path.read_bytes()


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    from eet_bench.store.folder import make_folder, write_bytes

    for name, content in files.items():
        path = folder / name
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            fix = "Name another folder: eet init DIR"
            raise InputError(str(path), "it exists already, so nothing was written.", fix)
    make_folder(folder)
    for name, content in files.items():
        write_bytes(path := folder / name, content)
        if content.startswith(b"#!"):
            path.chmod(path.stat().st_mode | 0o111)
