import json
import sys
import tracemalloc

import pytest

import eet_bench as eet
from eet_bench.model.runs import RunSpec, run_difference
from eet_bench.studies.session import Session
from tests.support import ROOT, write

ECHO = (
    f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv[1:], open('argv.json', 'w'))\n"
    "print('1.5e2 0.3')"
)


def one_run(tmp_path, algorithm, script, setting=None):
    config = (
        f'budget = 7\n[algorithms.a]\n{algorithm}\n[algorithms.b]\nextends = "a"\n[problems.p]\n'
        'instance = ["one", "two 2"]\n'
    )
    path = write(tmp_path, {"study.toml": config, "solver": script})
    (tmp_path / "solver").chmod(0o755)
    code = Session.prepare("run", path, {}).code
    run = code.problems["p"].instances_in_order.index("two 2") + 1
    return code.execute(
        RunSpec(algorithm="a", problem="p", run=run, seed=42, setting=setting or {})
    )


def test_the_example_keeps_the_contract():
    session = Session.prepare("run", ROOT / "configs/program.toml", {})
    specs = [RunSpec(algorithm="annealing", problem="towns", run=1, seed=seed) for seed in (1, 2)]
    first, other = map(session.code.execute, specs)
    assert first.status == "ok"
    assert not run_difference(first, session.run_all(specs[:1], 1)[0])
    assert run_difference(first, other)


def test_arguments_never_pass_through_a_shell(tmp_path):
    algorithm = """command = ["./solver", "s={seed}", "{instance}", "{budget}", "{{x}}", "{params}"]
        pattern = '(\\S+) 0'
        params = { note = "; touch pwned $(touch pwned) {seed}", fast = true }"""
    assert one_run(tmp_path, algorithm, ECHO).value == 150
    expected = [
        "s=42",
        "two 2",
        "7",
        "{x}",
        "--note",
        "; touch pwned $(touch pwned) {seed}",
        "--fast",
        "true",
    ]
    assert json.loads((tmp_path / "argv.json").read_text()) == expected
    assert not (tmp_path / "pwned").exists()


def test_an_irace_target_runner_works_unchanged(tmp_path):
    write(
        tmp_path,
        {
            "parameters.txt": 'algorithm "--" c (as,mmas)\nants "--ants " i (5, 100)\n'
            'q "-q=" r (0, 1)\n'
        },
    )
    algorithm = 'target_runner = "./solver"\nspace = "parameters.txt"'
    assert (
        one_run(tmp_path, algorithm, ECHO, {"algorithm": "mmas", "ants": 9, "q": 0.5}).value == 150
    )
    assert json.loads((tmp_path / "argv.json").read_text())[1:] == [
        "2",
        "42",
        "two 2",
        "--mmas",
        "--ants",
        "9",
        "-q=0.5",
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo no licence >&2; exit 3", "exited with status 3"),
        ("echo no licence, 12 of 30 seats", "no single number"),
        ("echo no licence; kill -SEGV $$", "SIGSEGV"),
    ],
)
def test_a_failure_shows_the_command_its_output_and_how_to_rerun_it(tmp_path, body, cause):
    result = one_run(
        tmp_path, 'command = ["./solver", "{seed}", "{instance}"]', f"#!/bin/sh\n{body}\n"
    )
    assert cause in result.cause
    assert "solver 42 'two 2'" in result.error
    assert "no licence" in result.error


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        ('command = ["./solver", "{sede}"]', "Did you mean 'seed'"),
        ('command = ["./solver"]', "not given the seed"),
        ('command = ["./solvr", "{seed}"]', "no program"),
        (
            'command = ["./solver", "{seed}"]\nparams = { x = 1 }',
            "never receives the parameter 'x'",
        ),
    ],
)
def test_bad_commands(tmp_path, algorithm, message):
    with pytest.raises(eet.InputError, match=message):
        one_run(tmp_path, algorithm, ECHO)


@pytest.mark.parametrize(
    ("pattern", "body"),
    [
        ("", "yes 'best 1' | head -c 30000000; echo; echo 42"),
        ("", "echo 42; yes '' | head -c 3000000; head -c 30000000 /dev/zero >&2"),
        ("^best (.*)", "echo best 7; echo best 42; yes 'not best 1' | head -c 30000000"),
        # The match lies across the place where the first window ends.
        (
            "best\\n(\\d+)",
            "head -c 1048570 /dev/zero; printf 'best\\n42'; head -c 3000000 /dev/zero",
        ),
    ],
)
def test_long_output_is_read_in_bounded_memory(tmp_path, pattern, body):
    algorithm = 'command = ["./solver", "{seed}"]' + (f"\npattern = '{pattern}'" if pattern else "")
    one_run(tmp_path, algorithm, "#!/bin/sh\n")  # For the imports.
    tracemalloc.start()
    try:
        assert one_run(tmp_path, algorithm, f"#!/bin/sh\n{body}\n").value == 42
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()
