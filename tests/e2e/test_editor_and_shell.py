"""What helps a user to write a study: starters, the JSON Schema, docstrings and completion."""

import inspect
import json
import os
import shlex
import subprocess
import sys
import tomllib

import pytest
from jsonschema import Draft202012Validator

import eet_bench as eet
from docs.tools.reference import public_methods
from eet_bench.cli.starters import STARTERS
from tests.e2e.pages import examples
from tests.in_process import eet_here
from tests.support import ROOT


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(eet_here("schema", cwd=ROOT).stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def mistakes(validator, text):
    return [error.message for error in validator.iter_errors(tomllib.loads(text))]


def test_the_schema_accepts_every_config_that_is_shipped_or_shown(validator):
    texts = [path.read_text("utf-8") for path in (ROOT / "configs").rglob("*.toml")]
    blocks = (block for page in (ROOT / "docs").rglob("*.md") for block in examples(page))
    texts += (text for language, *_, text in blocks if language == "toml")
    assert len(texts) > 20
    assert [found for text in texts for found in mistakes(validator, text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "budgte = 100",
        "experiment.alpha = 2",
        "experiment.measure = 3",
        "algorithms.a.parms = { F = 1 }",
        'tuning.trials = "many"',
    ],
)
def test_the_schema_marks_a_mistake(validator, text):
    assert len(mistakes(validator, text)) == 1


def test_the_schema_offers_names_and_explains_every_key(validator):
    tables = validator.schema["$defs"]
    for table, name in (("AlgorithmTable", "eet:lshade"), ("ProblemTable", "cec:2022")):
        assert name in tables[table]["properties"]["use"]["anyOf"][0]["enum"]
    for table in (validator.schema, *tables.values()):
        assert [name for name, key in table["properties"].items() if not key["description"]] == []


@pytest.mark.parametrize("name", [x for x in STARTERS if x not in ("operator", "irace")])
def test_a_how_to_runs_the_commands_that_a_starter_suggests(name, tmp_path):
    """test_docs.py follows each how-to, and test_examples.py runs the other starters."""
    pages = (path.read_text("utf-8") for path in (ROOT / "docs/how-to").glob("*.md"))
    (page,) = (text for text in pages if f"$ eet init --starter {name}\n" in text)
    _, *commands = eet_here("init", "--starter", name, cwd=tmp_path).stdout.splitlines()
    assert commands
    assert [command for command in commands if f"\n$ {command.strip()}" not in page] == []
    assert (tmp_path / STARTERS[name].to_edit).is_file()


def test_a_starters_config_names_its_schema(validator, tmp_path):
    eet_here("init", cwd=tmp_path)
    directive, path = (tmp_path / "study.toml").read_text().splitlines()[0].split()
    assert directive == "#:schema"
    assert json.loads((tmp_path / path).read_text()) == validator.schema
    assert "'solver'" in eet_here("init", "--starter", "solvr", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("name", eet.__all__)
def test_a_public_name_has_an_example_and_explains_its_arguments(name):
    """The examples run as doctests."""
    target = getattr(eet, name)
    assert ">>> " in target.__doc__
    calls = [target] if inspect.isfunction(target) else public_methods(target).values()
    for call in calls:
        text = inspect.getdoc(call)
        if not text.startswith("For the package's own use"):
            arguments = inspect.signature(call).parameters.keys() - {"self"}
            assert [x for x in arguments if f"{x}: " not in text] == [], call.__name__


def test_bash_completes_commands_options_starters_and_files(tmp_path):
    program = tmp_path / "eet"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m eet_bench "$@"\n')
    program.chmod(0o755)
    script = """
        eet --install-completion > /dev/null
        source ~/.bashrc
        function=$(complete -p eet | sed 's/.*-F //; s/ .*//')
        tab() { COMP_WORDS=(eet "$@"); COMP_CWORD=$#; $function eet; echo "${COMPREPLY[*]}"; }
        tab tu
        tab run --retry
        tab init --starter s
        tab run stu
        complete -p eet
    """
    environment = os.environ | {"HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["bash", "-ec", script], env=environment, text=True)
    *offered, registered = printed.splitlines()
    assert offered == ["tune", "--retry-failed", "solver slurm", ""]
    assert "-o default" in registered  # So where eet offers nothing, bash offers files.
