"""Writes findings into a folder."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from eet_bench import __version__
from eet_bench.report.document import DETAILS
from eet_bench.report.findings import RULES, Findings
from eet_bench.store.folder import make_folder, write_bytes, write_text

RESULT, EARLIER = "result.json", "earlier"
FIRST_RELEASES = "0.1.0"  # Three of them, whose results do not state it.
_OUTPUTS: tuple[str, ...] = (
    "result*.json",
    "report.*",
    DETAILS,
    "methods.tex",
    "references.bib",
    "tables/*",
)
_OUTPUTS += ("figures/*", "tuned.toml", "designed.*")
_LEDGER = ".written"


def json_text(data: Mapping[str, object]) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def write_reports(findings: Findings, folder: Path, jobs: int = 1, study: str = "") -> None:
    from eet_bench.report.files import report_files

    _keep_earlier(folder)
    write_text(make_folder(folder) / RESULT, json_text(findings.to_dict()))
    files = report_files(findings, jobs, study or folder.resolve().name)
    for name, content in files.items():
        write_bytes(folder / name, content)
    # A figure left from an earlier version of the study could end up in a paper.
    with suppress(OSError):
        for name in set((folder / _LEDGER).read_text().splitlines()) - files.keys():
            is_fragment = (
                Path(name).parent.name in ("figures", "tables") and len(Path(name).parts) == 2
            )
            if is_fragment or name == DETAILS:
                (folder / name).unlink(missing_ok=True)
    write_text(folder / _LEDGER, "\n".join(files) + "\n")


def _keep_earlier(folder: Path) -> None:
    """Copy the result and the reports of another release, which a paper may rest on."""
    try:
        with (folder / RESULT).open("rb") as file:
            opening = file.read(100).decode(errors="replace")
    except OSError:
        return
    rules, release = (re.search(rf'"{key}": "?([\w.]+)', opening) for key in ("rules", "release"))
    judged_by = f"{release[1] if release else FIRST_RELEASES}-rules-{rules[1] if rules else 1}"
    kept = folder / EARLIER / judged_by
    if judged_by == f"{__version__}-rules-{RULES}" or kept.exists():
        return
    draft = kept.with_name(".part")  # So that a kill leaves no half of a copy under its name.
    for path in (x for pattern in _OUTPUTS for x in folder.glob(pattern) if x.is_file()):
        write_bytes(draft / path.relative_to(folder), path.read_bytes())
    draft.rename(kept)
