"""Draws the detectors that searches found beside the baselines, as quality against cost."""

from pathlib import Path

from matplotlib.figure import Figure

AXES = {
    "average_precision": "Classifiers: test AP",
    "centre_error": "Positioners: centre error in pixels",
}

# MACs and figures on the test split of RoboEireann's patches. docs/performance.md says what
# these networks are.
FIXED = [
    (19_520, 0.915),
    (19_520, 0.936),
    (47_104, 0.969),
    (47_104, 0.964),
    (101_184, 0.981),
    (101_184, 0.940),
]
PUBLISHED = {
    "average_precision": {
        "HULKs preclassifier": (52_121, 0.857),
        "B-Human": (603_376, 0.947),
        "HULKs": (722_444, 0.958),
    },
    "centre_error": {"HULKs": (353_558, 2.03)},
}


def draw_frontier(found: list[tuple[int, dict[str, float]]], file: Path) -> None:
    """Each one found is its MACs and its test metrics."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    classifiers, positioners = figure.subplots(1, 2)
    for plot, (metric, title) in zip((classifiers, positioners), AXES.items(), strict=True):
        plot.set(title=title, xlabel="MACs", xscale="log", xlim=(8_000, 3_000_000))
        plot.grid(alpha=0.3)
        ours = [(macs, metrics[metric]) for macs, metrics in found if metric in metrics]
        plot.plot(*zip(*ours, strict=True), "o", label="brood, ten minutes")
        theirs = PUBLISHED[metric]
        plot.plot(*zip(*theirs.values(), strict=True), "s", label="published, from other data")
        for name, point in theirs.items():
            plot.annotate(name, point, xytext=(7, 0), textcoords="offset points", va="center")
    classifiers.plot(*zip(*FIXED, strict=True), "x", label="fixed networks")
    positioners.set_ylim(bottom=0, top=1.2 * positioners.get_ylim()[1])
    figure.legend(*classifiers.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(file, dpi=130)
