import pytest

import eet_bench as eet
from eet_bench.studies.session import Session
from tests.support import warned, write

pytestmark = pytest.mark.usefixtures("no_reports")
FILES = {
    f"set/{name}.txt": str(size) for name, size in zip("abcde", (1, 10, 100, 1e3, 1e4), strict=True)
}
ALL = sorted(FILES)


def instances(folder, seed=1, **table):
    """By problem."""
    write(
        folder, FILES | {"set/.hidden": "", "lists/some.lst": "# Two.\n../set/a.txt\nset/b.txt\n"}
    )
    algorithms = dict.fromkeys("xy", lambda seed, problem: 0.0)
    keys = {"algorithms": algorithms, "problems": {"p": table}, "root": str(folder), "seed": seed}
    code = Session.prepare("run", None, keys).code
    return {
        name: [x.replace("lists/../", "") for x in p.instances] for name, p in code.problems.items()
    }


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("set", ALL),
        ("set/*.txt", ALL),
        ("set/[ab].txt", ALL[:2]),
        ("@lists/some.lst", ALL[:2]),
        (["set/e.txt", "set/a*"], ["set/e.txt", "set/a.txt"]),
        (["set"], ["set"]),
        ("f[1]?", ["f[1]?"]),
        (["bbob/f1", "--ratio 1/2.5"], ["bbob/f1", "--ratio 1/2.5"]),
    ],
)
def test_patterns_folders_and_list_files(tmp_path, given, expected):
    assert instances(tmp_path, instance=given) == {"p": expected}


def test_a_split_is_seeded_and_leaves_nothing_out(tmp_path):
    splits = [instances(tmp_path, seed, instance="set", test=0.4) for seed in (1, 1, 2, 3, 4)]
    assert all(len(x["p_test"]) == 2 and sorted(x["p"] + x["p_test"]) == ALL for x in splits)
    assert splits[0] == splits[1] == instances(tmp_path, instance="set", test=2)
    assert any(x != splits[0] for x in splits)


@pytest.mark.parametrize(
    ("table", "best", "message"),
    [
        ({"instance": "set/*.tsp"}, "", r"no file matches 'set/\*.tsp'"),
        ({"instance": "set", "test": "./set/c.txt"}, "", "set/c.txt is in both"),
        ({"instance": "set", "test": 5}, "", "test cannot be 5, with 5 instances"),
        ({"instance": "@best.csv"}, "# None.", "lists no instance"),
        ({"instance": "set/[ab].txt"}, "a,1", "no value for set/b.txt"),
        ({"instance": "set/[ab].txt"}, "a,1\nb,?", "line 2: 'b,.' is not an instance and one"),
        ({"instance": "set/[ab].txt"}, "a,1\nb,2\nb,3", "'b' has several values"),
        ({"instance": "set/[ab].txt"}, "a;1,5\nb;7.542", "7.542 could divide thousands"),
        ({"instance": "set/[ab].txt"}, "a,1\nb,0", "a best known value is 0"),
    ],
)
def test_faults_are_named(tmp_path, table, best, message):
    write(tmp_path, {"best.csv": best})
    with pytest.raises(eet.InputError, match=message):
        instances(tmp_path, **table, **({"best_known": "best.csv"} if "," in best else {}))


@pytest.mark.parametrize(
    "best",
    [
        "instance,value\nset/a.txt,1\nset/b.txt,10.0\nunused,5\n",
        "\ufeffa.txt;1,0\r\nb.txt;10\r\n;\r\n",
        "a : 1\nb : 10\n",
        '"a"   1\n/elsewhere/set/b.txt 1e1',
    ],
)
@pytest.mark.parametrize(("maximize", "gaps"), [(False, (5, -2)), (True, (-5, 2))])
def test_results_read_as_gaps_in_percent(tmp_path, best, maximize, gaps):
    def solver(seed, problem, factor):
        return factor * float(FILES[problem.instance])

    write(tmp_path, FILES | {"best.csv": best})
    study = eet.run(
        algorithms={
            x: {"use": solver, "params": {"factor": f}} for x, f in (("x", 1.05), ("y", 0.98))
        },
        problems={"p": {"instance": "set/[ab].txt", "best_known": "best.csv"}},
        root=str(tmp_path),
        maximize=maximize,
        runs=4,
    )
    assert list(study.runs()["value"]) == pytest.approx([gaps[0]] * 4 + [gaps[1]] * 4)
    assert warned(study, f"beat the best known value of p (by {-min(gaps)}")


def test_files_of_a_known_format_are_the_instances_of_one_problem(tmp_path):
    def square(side, cities):
        corners = [(0, 0), (0, side), (side, side), (side, 0), (side, side / 2)][:cities]
        rows = "".join(f"{n} {x} {y}\n" for n, (x, y) in enumerate(corners, start=1))
        return f"DIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}"

    write(tmp_path, {"t/s.tsp": square(10, 4), "t/l.tsp": square(1000, 5), "b.csv": "s,40\nl,3200"})
    study = eet.run(
        algorithms=dict.fromkeys("xy", "eet:random"),
        problems={"p": {"use": "tsplib:t/*.tsp", "best_known": "b.csv"}},
        root=str(tmp_path),
        budget=200,
        runs=4,
    )
    rows = study.runs()[["instance", "dimension", "value"]].itertuples(index=False, name=None)
    assert set(rows) == {("t/s.tsp", 4, 0), ("t/l.tsp", 5, 25)}
