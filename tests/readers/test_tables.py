import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eet_bench as eet
from eet_bench.readers import delimited
from tests.support import eet_command

DATA = {"GA": [1234.5, 2.25, 30.0, 4.125, 5.5], "DE é": [6.5, 7.75, 8000.0, -9.5, 0.001]}
WIDE = pd.DataFrame(DATA)
LONG = WIDE.melt(var_name="algorithm", ignore_index=False).reset_index(names="run")
CSV = WIDE.to_csv(index=False)


def read(tmp_path, content, name="runs.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return eet.read(tmp_path / name, **options)


def values(results):
    return {name: results[name].tolist() for name in results.algorithms}


def workbook(engine, frame=WIDE, **options):
    stream = io.BytesIO()
    frame.to_excel(stream, engine=engine, **options)
    return stream.getvalue()


def xls():
    import xlwt

    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("runs")
    for column, (name, cells) in enumerate(DATA.items()):
        for row, cell in enumerate([name, *cells]):
            sheet.write(row, column, cell)
    book.save(stream)
    return stream.getvalue()


SAME = {
    "clean": CSV,
    "index": WIDE.to_csv(),
    "r_table": WIDE.to_csv(sep=" ", index_label=False),
    "fenced": f"```csv\n{CSV}```\n",
    "tabs": WIDE.to_csv(sep="\t", index_label="Run"),
    "german": WIDE.to_csv(sep=";", decimal=",", index=False)
    .replace("1234", "1.234")
    .encode("cp1252"),
    "french": WIDE.to_csv(sep=";", decimal=",", index=False).replace("1234", "1\u202f234"),
    "thousands": CSV.replace("1234.5", '"1,234.5"'),
    "quoted_commas": WIDE.to_csv(decimal=",", index=False),
    "utf16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "bom_and_hint": ("sep=,\n" + CSV).encode("utf-8-sig"),
    "old_mac": CSV.replace("\n", "\r"),
    "title": "Results of 2024, final\nbudget,10000\n\n" + CSV,
    "offset": ",,,\n" + "".join(f",,{line}\n" for line in CSV.splitlines()),
    "spaces_and_gaps": CSV.replace(",", " , ").replace("\n", " \n\n"),
    "units": CSV.replace("é\n", "é\n(s),(s)\n"),
    "long_units": LONG.to_csv(index=False).replace("value\n", "value\n-,-,s\n"),
    "mixed_accents": LONG.to_csv(index=False).replace("é", "e\u0301", 1),
    "printed_arrays": LONG.assign(time=1.0, fitness=[f"[{x}]" for x in LONG.value])
    .drop(columns="value")
    .to_csv(index=False),
    "printed_scalars": WIDE.map(lambda x: f"np.float64({x})").to_csv(index=False),
    "unknown_footer": WIDE.to_csv(index_label="Run") + "St. Dev.,2.1,7.1\nTime (s),1,5\n",
    "labelled_statistics": pd.concat([WIDE, WIDE.agg(["mean", "std"])]).to_csv(),
    "bare_statistics": pd.concat([WIDE, WIDE.agg(["mean", "std"]).round(2)]).to_csv(index=False),
    "note": CSV + "\nMade on the cluster\n",
    "fortran": CSV.replace("1234.5", "1.2345D+03").replace("-9.5", "\u22129.5"),
    "seeds": WIDE.assign(Seed=[11, 5, 9, 2, 7]).to_csv(index=False),
    "long": LONG.to_csv(index=False),
    "long_other_names": LONG[["value", "run", "algorithm"]].to_csv(
        index=False, header=["Best Fitness", "REP", "Solver"]
    ),
    "long_unknown_names": LONG[["algorithm", "value"]].to_csv(
        index=False, header=["Verfahren", "Wert"]
    ),
    "long_no_header": LONG[["algorithm", "value"]].to_csv(index=False, header=False),
    "long_with_time": LONG.assign(seconds=range(10)).to_csv(index=False),
    "joined_files": LONG[:5].to_csv(index=False) + LONG[5:].to_csv(index=False),
    "transposed": WIDE.T.add_prefix("run ").to_csv(),
    "markdown": "| GA | DE é |\n|---|---|\n"
    + "".join(f"| {a} | {b} |\n" for a, b in zip(*DATA.values(), strict=True)),
    "json": json.dumps(DATA),
    "json_pandas": WIDE.to_json(),
    "json_records": json.dumps({"note": "x", "runs": LONG.to_dict("records")}),
    "json_lines": LONG.to_json(orient="records", lines=True),
    "xlsx": workbook("openpyxl", startrow=3, startcol=2),
    "ods": workbook("odf", LONG),
    "xls": xls(),
}


@pytest.mark.parametrize("name", SAME)
def test_every_ordinary_way_of_saving_gives_the_same(tmp_path, name):
    assert values(read(tmp_path, SAME[name])) == DATA


@pytest.mark.parametrize(
    "content",
    [
        "1.5\n2\n3.25\n",
        "cost\n1,5\n2\n3,25\n",
        "1.5 2 3.25",
        "1.5,2,3.25",
        "1,1.5\n2,2\n3,3.25\n",
        "1,5\n2\n3,25",
        "[1.5, 2, 3.25]",
        "# made today\n1.5\n2\n3.25\n",
    ],
)
def test_one_sample_a_file(tmp_path, content):
    (tmp_path / "new.txt").write_text(content)
    np.save(tmp_path / "base.npy", np.array([4, 5]))
    assert values(eet.read(tmp_path / "new.txt", tmp_path / "base.npy")) == {
        "new": [1.5, 2, 3.25],
        "base": [4, 5],
    }


def test_short_columns_missing_infinite_and_censored_values(tmp_path):
    results = read(tmp_path, "a,b\n1,Inf\nNA,>50\n,5\n2,\n3\n")
    assert np.array_equal(results["a"], [1, np.nan, np.nan, 2, 3], equal_nan=True)
    assert results["b"].tolist() == [np.inf, 50, 5]
    assert eet.compare(results).comparisons[0].test.name == "log_rank"


def test_folders_name_algorithms_when_files_do_not(tmp_path):
    for algorithm in ("ga", "de"):
        for problem in ("f1", "f2"):
            (tmp_path / algorithm).mkdir(exist_ok=True)
            (tmp_path / algorithm / f"{problem}.txt").write_text("1\n2\n")
    results = eet.read(tmp_path)
    assert (results.algorithms, results.problems) == (("de", "ga"), ("f1", "f2"))


def test_dimensions_are_never_pooled_and_pairs_go_by_run_number(tmp_path):
    rows = [
        f"{a},f1,{d},{run},{run * 10 + (a == 'b')}"
        for d in (2, 5)
        for a, runs in (("a", range(8)), ("b", range(7, -1, -1)))
        for run in runs
    ]
    results = read(tmp_path, "\n".join(["algorithm,problem,dim,run,value", *rows]))
    assert results.problems == ("f1 d2", "f1 d5")
    assert [
        [x.delta == 1 for x in eet.compare(results, paired=p).comparisons] for p in (True, None)
    ] == [[True, True], [False, False]]


def test_a_hypervolume_is_never_minimised_silently(tmp_path):
    def study(column, name="runs.csv", **keys):
        return eet.compare(
            read(tmp_path, f"algorithm,{column}\n" + "a,0.9\nb,0.1\n" * 6, name), **keys
        )

    assert study("HV").comparisons[0].verdict == "better"
    assert study("HV", maximize=False).comparisons[0].verdict == "worse"
    with pytest.raises(eet.InputError, match="--maximize"):
        study("value", "hypervolume.csv")
    for name in ("NormalizedHypervolume", "HVs", "SuccessRate", "rewards"):
        assert study(name).comparisons[0].verdict == "better"
    for stated in (f"Hypervolume on ZDT1\n{CSV}", f"{CSV}\nLarger values are better\n"):
        assert read(tmp_path, stated).maximize == {"": True}
    assert read(tmp_path, f"Hypervolume gap, to be minimised\n{CSV}").maximize == {"": False}
    series = [WIDE[name].rename("hypervolume") for name in DATA]
    assert eet.compare(*series).delta == -eet.compare(*DATA.values()).delta != 0


def bomb():
    source, stream = zipfile.ZipFile(io.BytesIO(workbook("openpyxl"))), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'r="C6"', b'r="XFD1048576"'))
    return stream.getvalue()


REFUSED = {
    "row 4, column 1 .GA.: '3O.0' is not a number": CSV.replace("30.0", "3O.0"),
    "row 2, column 3 .value.: 'oops'": LONG.to_csv(index=False).replace("1234.5", "oops"),
    "is a summary": "problem,a,b\nf1,1.2 (0.3),1.4 (0.2)\nf2,2.0 ± 0.1,3 ± 1\n",
    "are summaries": "problem,mean,std\nf1,1.2,0.3\nf2,2.0,0.1\n",
    "--decimal": 'a,b\n"1,234",5\n"2,345",6\n',
    "has a decimal comma, but": "a;b\n1,5;2.5\n3,5;4.5\n",
    "no heading above it": "a,b\n1,5,2,5\n3,5,4,5\n7,5,8,5\n",
    "Best and Std are summaries": "function,stat,a,b\nf1,Best,1,2\nf1,Std,3,4\n",
    "a_std and b_std are": "function,a_mean,a_std,b_mean,b_std\nf1,1,2,3,4\nf2,5,6,7,8\n",
    "'Generation' suggests": "Generation,a,b\n100,5,6\n200,4,5\n300,3,4\n",
    "stands alone": "Sphere\nrun,a,b\n1,5,6\n2,4,5\nRastrigin\nrun,a,b\n1,3,4\n2,7,8\n",
    "several metrics": "metric,a,b\nHV,1,2\nHV,3,4\nIGD,5,6\nIGD,7,8\n",
    "one value or two": "7,5\n2,25\n3,75\n",
    "'1.5 at best' is not": "algorithm,run,value,time\na,1,1.5 at best,3\nb,1,2.5 at best,4\n",
    "--metric": "algorithm,metric,value\na,HV,1\na,IGD,2\n",
    "--value-column": "algorithm,f,g\na,1,2\na,3,4\nb,1,5\nb,6,7\n",
    "with another generation": "algorithm,run,generation,value\na,1,1,5\na,1,2,4\n",
    "checkpoints": "algorithm,generation,value\na,1,5\na,2,4\n",
    "--run-column": "nummer,a,b\n" + "".join(f"{n},{n}.5,7\n" for n in range(1, 7)),
    "--layout": "1.5,2,3,4\n5,6,7,8\n",
    "spaces cannot show": "a b c\n1 2 3\n4 5\n6 7 8\n",
    "names 2 algorithms": "a,a\n1,2\n3,4\n",
    "the name is missing": "algorithm,value\na,1\n,2\nb,3\n",
    "cut short": CSV[: CSV.rindex(",")],
    "quote is not closed": CSV.replace("2.25", '"2.25'),
    "it is empty": "",
    "not a text file": bytes(range(256)),
    "damaged, cut short": workbook("openpyxl")[:900],
    "expands past the limit": bomb(),
    "ends too early": json.dumps(DATA)[:-4],
    "nested more than": "[" * 100_000,
    "not an array of numbers": b"\x93NUMPY\x01\x00\x10\x00{'descr': '|O'}\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, message):
    with pytest.raises(eet.InputError, match=message):
        read(tmp_path, REFUSED[message])


def test_several_files_of_the_same_algorithms_need_a_word(tmp_path):
    WIDE.to_csv(tmp_path / "f1.csv")
    (WIDE + 1).to_csv(tmp_path / "f2.csv")
    with pytest.raises(eet.InputError, match="--files batches"):
        eet.read(tmp_path)
    assert eet.read(tmp_path, files="problems").problems == ("f1", "f2")
    assert len(eet.read(tmp_path, files="batches")["GA"]) == 10
    WIDE.to_csv(tmp_path / "f1 copy.csv")
    with pytest.raises(eet.InputError, match="Leave the copy out"):
        eet.read(tmp_path, files="batches")


@given(
    st.integers(0, 10**6),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_random_tables_in_random_dialects(
    tmp_path_factory, seed, delimiter, comma, long, encoding, newline, title
):
    rng = np.random.default_rng(seed)
    names = rng.choice(
        ["GA", "DE/rand/1", "ES (5, 35)", "é;x", 'my "v2"', "PSO 2"],
        rng.integers(2, 5),
        replace=False,
    ).tolist()
    data = {
        name: (rng.normal(size=rng.integers(3, 12)) * 10.0 ** rng.integers(-9, 9)).tolist()
        for name in names
    }
    cell = lambda value: repr(value).replace(".", "," if comma else ".")  # noqa: E731
    if long:
        rows = [["Algorithm", "Value"], *([name, cell(x)] for name in names for x in data[name])]
    else:
        height = max(map(len, data.values()))
        rows = [
            names,
            *(
                [cell(data[name][i]) if i < len(data[name]) else "" for name in names]
                for i in range(height)
            ),
        ]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows(
        [["My results"], []] * title + rows
    )
    assert values(read(tmp_path_factory.mktemp("table"), text.getvalue().encode(encoding))) == data


@pytest.mark.parametrize(
    "tail", ["", "Mean,,1.5\n", "a,99999,oops\n", "a,99999,NA\n", "\n\n", "a,99999,1,2\n", "a,99"]
)
def test_the_fast_path_agrees_with_the_careful_one(tmp_path, monkeypatch, tail):
    runs = np.random.default_rng(0).normal(size=11_000).tolist()
    text = (
        "algorithm,run,value\n"
        + "".join(f"{'ab'[i % 2]},{i},{x}\n" for i, x in enumerate(runs))
        + tail
    )

    def outcome():
        try:
            return repr(values(read(tmp_path, text)))
        except eet.InputError as error:
            return str(error)

    careful = outcome()
    monkeypatch.setattr(delimited, "_FAST_FROM", 0)
    assert outcome() == careful


def test_pandas_objects_and_standard_input(tmp_path):
    expected = eet.compare(*DATA.values()).delta
    assert (
        eet.compare(WIDE).comparisons[0].delta == eet.compare(LONG).comparisons[0].delta == expected
    )
    series = eet.compare(WIDE["GA"], WIDE["GA"].rename("more")[::-1] + 1, paired=True)
    assert (series.a, series.b, series.delta) == ("GA", "more", 1)
    done = eet_command("compare", "-", "--json", cwd=tmp_path, input=CSV)
    assert json.loads(done.stdout)["comparisons"][0]["delta"] == expected
    assert "2 algorithms (GA and DE é), with 5 values each" in done.stderr


@pytest.mark.parametrize("footer", ["Total time,50,70", "Geomean,24,24", "Mean,25,35\nSpeed,1,2"])
def test_a_footer_is_no_problem_but_a_problem_may_sound_like_one(tmp_path, footer):
    results = read(tmp_path, f"b,X,Y\nB1,20,10\nSum of squares,30,60\n{footer}\n")
    assert results.problems == ("B1", "Sum of squares")


@pytest.mark.parametrize("factor", ["dim", "landscape"])
def test_a_wide_table_is_split_by_what_its_rows_differ_in(tmp_path, factor):
    levels = ("10", "30") if factor == "dim" else ("flat", "steep")
    rows = [f"{run},{level},{run}.5,7" for level in levels for run in (1, 2)]
    assert read(tmp_path, "\n".join([f"run,{factor},a,b", *rows])).problems == levels


def test_algorithms_may_have_the_names_of_columns_and_statistics(tmp_path):
    data = dict.fromkeys(("Model", "ID", "GA"), DATA["GA"])
    assert values(eet.read(data)) == data
    assert read(tmp_path, "run,heuristic,GA\n1,2.5,3\n2,4.5,5\n").algorithms == ("heuristic", "GA")
    assert read(tmp_path, "algorithm,value\nrand,1\nrand,2\nbest,3\nbest,4\n").algorithms == (
        "rand",
        "best",
    )


def test_a_file_for_each_algorithm_with_a_time_column(tmp_path):
    for name in ("ga", "de"):
        (tmp_path / f"{name}.csv").write_text("run,best,time\n1,0.5,9\n2,0.25,8\n")
    assert values(eet.read(tmp_path, value_column="best")) == {"de": [0.5, 0.25], "ga": [0.5, 0.25]}


def test_shared_seeds_pair_runs_whatever_their_numbers(tmp_path):
    rows = [f"a,{n},{n},{10 * n}\nb,{n},{9 - n},{10 * (9 - n) + 1}" for n in range(10)]
    results = read(tmp_path, "\n".join(["algorithm,run,seed,value", *rows]))
    assert eet.compare(results, paired=True).comparisons[0].delta == 1
