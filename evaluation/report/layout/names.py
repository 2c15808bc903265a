"""Shorter names for tables and charts. The run's folders, the JSON and the CSV keep the whole ones."""

from dataclasses import replace

from ..comparisons import Side
from ..summary import Summary


def shared_ways(summary: Summary) -> list[str]:
    """Those in which every result was asked. One alone is short enough to stay in the names."""
    modes = [result.mode.split("+")[1:] for result in summary.results]
    shared = [way for way in modes[0] if all(way in mode for mode in modes)] if modes else []
    return shared if len(shared) > 1 else []


def with_short_names(summary: Summary) -> Summary:
    shared = shared_ways(summary)

    def short(name: str) -> str:
        config, *ways = name.split("+")
        return "+".join([config, *(way for way in ways if way not in shared)])

    def side(one: Side) -> Side:
        return replace(one, config=short(one.config))

    return replace(
        summary,
        results=[replace(one, config=short(one.config), mode=short(one.mode)) for one in summary.results],
        comparisons=[replace(one, base=side(one.base), other=side(one.other)) for one in summary.comparisons],
        rankings=[
            replace(ranking, standings=[replace(one, mode=short(one.mode)) for one in ranking.standings])
            for ranking in summary.rankings
        ],
    )
