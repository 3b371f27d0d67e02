"""What a study's standing means for its verdicts."""

from collections.abc import Iterator

from eet_bench.model.numbers import count
from eet_bench.report.blocks import Block, Paragraph
from eet_bench.report.findings import Findings


def in_the_answer(findings: Findings) -> Iterator[Block]:
    if (standing := findings.standing) is None:
        return
    if standing.name == "exploratory":
        yield Paragraph(
            f"This study is exploratory: {_tried(findings)}, so its verdicts have no error rate. "
            "Once it is final, run it with --confirm (confirm=True)."
        )
    elif standing.name == "confirmed":
        yield Paragraph(f"This study is confirmed: {_confirmed(findings)}.")


def in_the_methods(findings: Findings) -> Iterator[str]:
    if (standing := findings.standing) is None:
        return
    yield {
        "planned": "Nothing that could bias the study was changed after results had been seen. ",
        "exploratory": f"The study was exploratory: {_tried(findings)}, so its p-values and "
        "intervals are nominal, and no error rate is claimed. ",
        "confirmed": f"The study was a confirmation: {_confirmed(findings)}. ",
    }[standing.name]


def _tried(findings: Findings) -> str:
    standing = findings.standing
    assert standing is not None
    earlier = (
        f", with {count(standing.confirmations, 'confirmation')}" if standing.confirmations else ""
    )
    return f"{max(standing.versions, 2)} versions were tried while results were in view{earlier}"


def _confirmed(findings: Findings) -> str:
    standing = findings.standing
    assert standing is not None
    before = standing.versions - standing.versions_since
    after = f"after {before} versions had been tried, " if before > 1 else ""
    text = f"{after}the design was frozen and run on new seeds, and only those runs count"
    if standing.versions_since:
        text += f"; {count(standing.versions_since, 'further version')} came later"
    if (times := standing.confirmations) > 1:
        text += (
            f"; the folder has had {times} confirmations, and since the k-th is tested at "
            f"alpha / k\u00b2, this one had alpha = {findings.policy.alpha:.2g}"
        )
    return text
