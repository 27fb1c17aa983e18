"""How the run was made: a paragraph to paste into a paper, and all that is needed to repeat it."""

from collections.abc import Iterator

from seqsvm.core.wording import listed
from seqsvm.report.blocks import Block, Paragraph, ReportTable
from seqsvm.report.sections.heading import setting
from seqsvm.report.sections.run import RunView


def paragraph(run: RunView) -> Iterator[Block]:
    if not run.result.methods:
        return
    version = f" {run.result.versions['seqsvm']}" if "seqsvm" in run.result.versions else ""
    sentences = [f"The analysis used seqsvm{version}.", *_data(run), run.result.methods, *_measures(run)]
    yield Paragraph(" ".join(filter(None, sentences)), "quotable")
    yield Paragraph(
        "This was written from the settings that the run used, to be pasted into a paper.", "quiet"
    )


def _data(run: RunView) -> Iterator[str]:
    """The sentences under the title, made whole."""
    data = f"The data were {setting(run)}"
    yield data.replace(". Tested ", ". Models were tested ").replace(". Trained ", ". Models were trained ")
    yield run.dataset.grouping


def _measures(run: RunView) -> Iterator[str]:
    figures = [figure.name for figure in run.task.headlines if figure.of(run.best.metrics) is not None]
    if figures:
        yield f"Performance was measured by {listed(figures)}."
    if comparison := run.result.metrics.get("comparison"):
        yield (
            f"The {comparison['confidence']:.0%} confidence intervals came from {comparison['resamples']:,} "
            f"bootstrap resamples of the {comparison['units']:,} tested {comparison['resampled']}."
        )
        if comparison["figures"]:
            yield "Models were compared by a paired test on those resamples, adjusted for multiple pairs."


def provenance(run: RunView) -> Iterator[Block]:
    if run.dataset.credit:
        yield Paragraph(f"Data: {run.dataset.credit}")
    if run.result.config:
        yield Paragraph("Running these settings repeats the run.", "quiet")
        yield Paragraph(run.result.config, "listing")
    for title, header, pairs in [
        ("Inputs", ["File", "SHA-256"], run.dataset.hashes),
        ("Versions", ["Software", "Version"], run.result.versions),
    ]:
        if pairs:
            yield ReportTable(title, header, list(pairs.items()), words=2)
