"""National figures for one major, from its rows of `college_tables.awarded`."""

import polars as pl

from fairpath.advice.starter.outlook import (
    AWARDS,
    LEVEL_NAMES,
    Degrees,
    Graduates,
    Level,
    StudyLevel,
)

MIN_COLLEGES = 5  # fewer say more about the colleges than about the major
MIN_DEGREES = 100  # for a share of women
# A major is offered at a level if this many colleges give this many awards in it a year.
OFFERED: dict[StudyLevel, tuple[int, int]] = {"bachelor": (20, 300), "short": (50, 1000)}
MOSTLY = 2 / 3
NEAREST_HUNDRED = -2


def at_level(programmes: pl.DataFrame, level: StudyLevel) -> pl.DataFrame:
    return programmes.filter(pl.col("level").is_in(AWARDS[level]))


def levels_of(programmes: pl.DataFrame) -> list[StudyLevel]:
    """The study levels at which a good many colleges award the major."""
    return [
        level
        for level, (colleges, awards) in OFFERED.items()
        if (rows := at_level(programmes, level))["id"].n_unique() >= colleges
        and rows["degrees"].sum() >= awards
    ]


def usual_level(programmes: pl.DataFrame, levels: list[StudyLevel]) -> StudyLevel:
    """The bachelor's, unless the major is mostly taken in two years or less."""
    if len(levels) == 1:
        return levels[0]
    short = at_level(programmes, "short")["degrees"].sum()
    return "short" if short > MOSTLY * programmes["degrees"].sum() else "bachelor"


def degrees_of(programmes: pl.DataFrame) -> Degrees:
    counts = {level: int(programmes.filter(level=level)["degrees"].sum()) for level in LEVEL_NAMES}
    total = sum(counts.values())
    women = int(programmes["women"].sum())
    share = round(women / total, 3) if total >= MIN_DEGREES else None
    return Degrees(**counts, share_women=share)


def graduates_of(programmes: pl.DataFrame, titles: dict[str, str]) -> Graduates | None:
    """For the commonest award among these rows that has enough published figures.

    A median covers a college's whole field, so colleges where the major is most of its field are
    used alone, if there are enough.
    """
    awards = programmes.group_by("level").agg(pl.sum("degrees"))
    commonest_first = awards.sort("degrees", "level", descending=True)["level"]
    for rows in (programmes.filter(broader=False), programmes):
        for level in commonest_first:
            if graduates := _graduates(rows.filter(level=level), level, titles):
                return graduates
    return None


def _graduates(rows: pl.DataFrame, level: Level, titles: dict[str, str]) -> Graduates | None:
    published = rows.drop_nulls("earnings")
    earnings = _weighted_median(published, "earnings")
    if earnings is None:
        return None
    by_field = published.group_by("field").agg(pl.sum("degrees"))
    in_broader = published.filter(broader=True)["degrees"].sum()
    return Graduates(
        level=level,
        earnings=earnings,
        first_year_earnings=_weighted_median(rows, "first_year_earnings"),
        debt=_weighted_median(rows, "debt"),
        colleges=published["id"].n_unique(),
        field=titles[by_field.sort("degrees", "field")["field"][-1]],
        broader=in_broader > published["degrees"].sum() / 2,
    )


def _weighted_median(programmes: pl.DataFrame, figure: str) -> int | None:
    rows = programmes.drop_nulls(figure).sort(figure)
    # Branches of one college repeat its median, and count as one.
    if rows[figure].n_unique() < MIN_COLLEGES:
        return None
    upper_half = rows.filter(pl.col("degrees").cum_sum() >= pl.sum("degrees") / 2)
    return round(upper_half[figure][0], NEAREST_HUNDRED)
