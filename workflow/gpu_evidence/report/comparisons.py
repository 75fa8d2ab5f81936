"""A run's timings, grouped by the comparison that they came from."""

from dataclasses import dataclass, field

from ..evidence.summary import PictureFile, Rank, Ranking, Summary, Timing
from ..timing.sentences import sentence, throughput

_SHOWN_BY_DEFAULT = 2


@dataclass
class Comparison:
    name: str
    timings: list[Timing] = field(default_factory=list)
    ranking: Ranking | None = None
    plot: PictureFile | None = None

    @property
    def rows(self) -> list[Rank]:
        """The variants, the quickest first."""
        if self.ranking:
            return self.ranking.rows
        variants = {v.name: v for timing in self.timings for v in timing.variants if v.median_ns}
        rows = (Rank(v.name, v.median_ns, throughput(v)) for v in variants.values())
        return sorted(rows, key=lambda row: row.median_ns or 0)

    @property
    def pairs(self) -> str:
        """Beside a ranking, its rows say why a variant has no ratio."""
        said = (sentence(timing) for timing in self.timings if timing.ratio or not self.ranking)
        return " ".join(f"{words.removesuffix('.')}." for words in said)

    @property
    def headline(self) -> str:
        return f"{self.ranking.sentence}." if self.ranking else self.pairs

    def bar(self, row: Rank) -> int:
        """In per cent of the longest time."""
        longest = max(each.median_ns or 0 for each in self.rows)
        return round(100 * (row.median_ns or 0) / (longest or 1))


def comparisons_in(summary: Summary) -> list[Comparison]:
    plots = {picture.caption: picture for picture in summary.pictures if is_timing_plot(picture)}
    rankings = {ranking.name: ranking for ranking in summary.rankings}
    found: dict[str, Comparison] = {}
    for timing in summary.timings:
        name = timing.name
        # With several variants, a timing is named "comparison: second against first".
        if (start := name.rpartition(": ")[0]) in plots or start in rankings:
            name = start
        if name not in found:
            found[name] = Comparison(name, ranking=rankings.get(name), plot=plots.get(name))
        found[name].timings.append(timing)
    # One that a judge worked out by itself has no samples to plot, and matters less.
    return sorted(found.values(), key=lambda comparison: not comparison.plot)


def main_comparisons(summary: Summary) -> list[Comparison]:
    """Those that the answer rests on, or else the first few."""
    by_name = {comparison.name: comparison for comparison in comparisons_in(summary)}
    named = [by_name[name] for name in summary.answer_rests_on if name in by_name]
    return named or list(by_name.values())[:_SHOWN_BY_DEFAULT]


def is_timing_plot(picture: PictureFile) -> bool:
    return picture.file.endswith(".svg")
