"""Coverage-guided fuzzing of the project's parsers. Anything but an InputError is a fault.

pip install atheris
python -m benchmarks.fuzz -max_total_time=300 -max_len=4097
"""

import shutil
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import get_args

import atheris

with atheris.instrument_imports(include=["eet_bench"]):
    from eet_bench.existing.preparation import lined_up
    from eet_bench.existing.sources import read_sources
    from eet_bench.model.errors import InputError
    from eet_bench.model.text import decode
    from eet_bench.problems.suites.knapsack import parse_knapsacks
    from eet_bench.problems.suites.qaplib import parse_qaplib
    from eet_bench.problems.suites.tsplib import parse_tsplib
    from eet_bench.readers.options import Files, Layout, ReadOptions
    from eet_bench.sensitivity.irace import parse_irace
    from eet_bench.sensitivity.space import Space

SCRATCH = Path(tempfile.mkdtemp(prefix="eet-fuzz-"))
OPTIONS = [
    ReadOptions(layout=layout, files=files)
    for layout in (None, *get_args(Layout))
    for files in (None, *get_args(Files))
]


def packed(kind: str) -> bytes:
    (folder := SCRATCH / kind).mkdir()
    (folder / "runs.csv").write_text("a,b\n1,2\n3,4\n")
    return Path(shutil.make_archive(str(folder), kind, folder)).read_bytes()[:4096]


# The first byte of an input picks its parser.
SEEDS = (
    b"0Title\n\nrun;GA;DE\n1;1,5;>2\n2;NA;1.234,5\n3;2;inf\nMean;2;3\n",
    b"0algorithm,problem,dim,run,metric,value,status\na,f,2,1,HV,1.5,ok\nb,f,2,1,HV,2,infeasible\n",
    b"0problem a b\nf1 1 2D3\nf2 3 4\n",
    b"0algorithm,run 1,run 2\na,1,2\nb,3,4\n",
    b'0{"a": {"f": [1, 2]}, "b": {"f": [null, true]}}',
    b'0{"algorithm": "a", "value": 1}\n{"algorithm": "b", "value": 2}',
    b'0{"function_id":1,"maximization":true,"algorithm":{"name":"a"},"scenarios":[{"dimension":2,"runs":[{"instance":1,"best":{"y":1}}]}]}',
    b"1funcId = 1, DIM = 2, algId = 'a'\n% c\nf.dat, 1:3|0\n\f% run\n1 0 1e-9 5\n",
    b'1suite = "PBO", funcId = 1, DIM = 2, maximization = "T", algId = "a"\n'
    b'f.dat, 1:3|2\n\f"f"\n1 2 2 2\n',
    b"0Problem,M,D,A,B,Mean\nf,2,7,1.5,2.5,2\nf,3,7,1.5,3.5,2.5\n",
    b"0optimizer_name,name,dimension,budget,loss\na,f,2,10,1.5\na,f,2,20,1\nb,f,2,10,2\n",
    b"6\x00algorithm,problem,value\na,f,1.25\na,f,2\n\falgorithm,problem,mean,sd\nb,f,1,2\n",
    b"6\x03F1,F2\n1.5,2\n3,4\n\fF1,F2\n1.55,2\n3,5\n",
    b"6\x14generation,r1,r2\n1,5,6\n2,4,3\n\frun,step,best\n1,1,5\n1,2,4\n2,1,3\n",
    b"7" + packed("zip"),
    b"8" + packed("tar"),
    b"2DIMENSION: 2\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 1 1\nEOF",
    b"2DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
    b"EDGE_WEIGHT_SECTION\n1 2 3",
    b"32\n0 1 1 0\n0 2 2 0",
    b"41\n2 1 0\n3 4\n1 1\n1",
    b'5a "" c (x,"y")\nb "-b " r,log (1, 9) | a %in% c("x") & !(1 > 2)\n[forbidden]\nround(b) %% '
    b"2 == 0",
)


def parse(data: bytes) -> None:
    kind, content = data[:1], data[1:]
    if kind in (b"0", b"1"):
        path = SCRATCH / ("runs.csv" if kind == b"0" else "runs.info")
        index, _, logged = content.partition(b"\f")
        path.write_bytes(content if kind == b"0" else index)
        (SCRATCH / "f.dat").write_bytes(logged)
        lined_up(read_sources([path], ReadOptions()), paired=True)
    elif kind == b"6":  # Two files, and the options that the next byte picks.
        paths = [SCRATCH / "a.csv", SCRATCH / "b.csv"]
        for path, part in zip(paths, content[1:].partition(b"\f")[::2], strict=True):
            path.write_bytes(part)
        options = OPTIONS[sum(content[:1]) % len(OPTIONS)]
        lined_up(read_sources(paths, options), paired=None)
    elif kind in (b"7", b"8"):
        (path := SCRATCH / ("runs.zip" if kind == b"7" else "runs.tar")).write_bytes(content)
        read_sources([path], ReadOptions())
    elif kind == b"5":
        found = parse_irace(decode(content, "file"), "file")
        Space(found.parameters, found.forbidden).fill(2, seed=0)
    elif parser := {b"2": parse_tsplib, b"3": parse_qaplib, b"4": parse_knapsacks}.get(kind):
        parser(decode(content, "file"), "file")


def attempt(data: bytes) -> None:
    with suppress(InputError), warnings.catch_warnings(action="error"):
        parse(data)


if __name__ == "__main__":
    (corpus := SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(SEEDS):
        parse(seed)
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([*sys.argv, f"-artifact_prefix={SCRATCH}/", "-timeout=10", str(corpus)], attempt)
    atheris.Fuzz()
