"""Join colleges' degrees to their graduates' figures, and lay them out by state."""

import re
from pathlib import Path
from typing import Any

import polars as pl

CERTIFICATE_LENGTH = {20: 1, 21: 2, 2: 3, 4: 4}  # IPEDS award levels, ranked by length
LEVEL_OF_AWARD = {**dict.fromkeys(CERTIFICATE_LENGTH, "certificate"), 3: "associate", 5: "bachelor"}
LEVEL_OF_CREDENTIAL = {"1": "certificate", "2": "associate", "3": "bachelor"}  # College Scorecard
MEDIANS = ["earnings", "first_year_earnings", "debt"]
FIELD_AT_COLLEGE = ["id", "field", "level"]  # what the Scorecard publishes a median for
PROGRAMME_COLUMNS = ["cip", "level", "degrees", *MEDIANS, "broader", "pooled"]
WEB_ADDRESS = re.compile(
    r"(?P<scheme>https?://)?(?P<host>([a-z0-9-]+\.)+[a-z]{2,})(?P<path>[/?#][\w\-./?=&%#~+:,]*)?",
    re.IGNORECASE | re.ASCII,
)


def major_of_code(majors: dict[str, dict], codes: list[str]) -> dict[str, str]:
    """The longest of the majors' `programmes` that a code begins with decides."""
    owners: dict[str, str] = {}
    for name, major in majors.items():
        for start in major["programmes"]:
            if start in owners:
                raise SystemExit(f"majors.toml: {start} is in both {owners[start]} and {name}.")
            owners[start] = name
    shortest_first = sorted(owners, key=len)
    return {
        code: owners[start] for start in shortest_first for code in codes if code.startswith(start)
    }


def awarded(folder: Path, majors: dict[str, dict]) -> pl.DataFrame:
    """A row for each college, six-digit code and level, with the figures of its field."""
    completions = _stacked(folder, "degrees-2024", "certificates-2024").filter(
        pl.col("CTOTALT") > 0
    )
    majors_by_code = major_of_code(majors, completions["CIPCODE"].unique().to_list())
    degrees = completions.group_by(
        id="UNITID",
        cip="CIPCODE",
        field=pl.col("CIPCODE").str.head(len("00.00")),
        major=pl.col("CIPCODE").replace_strict(majors_by_code, default=None),
        level=pl.col("AWLEVEL").replace_strict(LEVEL_OF_AWARD),
    ).agg(
        degrees=pl.sum("CTOTALT"),
        women=pl.sum("CTOTALW"),
        length=pl.col("AWLEVEL").replace_strict(CERTIFICATE_LENGTH, default=0).max(),
    )
    major_at_college = [*FIELD_AT_COLLEGE, pl.coalesce("major", "cip")]
    in_major = pl.sum("degrees").over(major_at_college)
    in_field = pl.sum("degrees").over(FIELD_AT_COLLEGE)
    # Medians count only students with federal aid, which short certificates seldom qualify for.
    # So a field's median is its longest certificates': practical nurses', not nursing assistants'.
    is_longest = pl.max("length").over(major_at_college) == pl.max("length").over(FIELD_AT_COLLEGE)
    return (
        degrees.with_columns(broader=in_major < in_field / 2)
        .join(_medians(folder), on=FIELD_AT_COLLEGE, how="left", validate="m:1")
        .with_columns(pl.when(is_longest).then(pl.col(MEDIANS)), pl.col("pooled").fill_null(False))
        .sort(-pl.col("degrees"), "id", "cip", "level")
    )


def college_files(folder: Path, programmes: pl.DataFrame, titles: dict[str, str]) -> dict[str, Any]:
    """The contents of colleges.zip, by file. A college that awarded nothing is left out."""
    by_college = programmes.partition_by("id", as_dict=True)
    codes = {
        # A code newer than the list of titles takes its field's.
        cip: {"title": titles.get(cip, titles[field]), "major": major}
        for cip, field, major in programmes["cip", "field", "major"].unique().sort("cip").rows()
    }
    files: dict[str, Any] = {"codes": codes, "directory": []}
    for row in pl.read_parquet(folder / "institutions.parquet").sort("unitid").to_dicts():
        own = by_college.get((int(row["unitid"]),))
        if own is None:
            continue
        college = _college(row, own)
        files.setdefault(college["state"], []).append(college)
        files["directory"].append([college[key] for key in ("id", "name", "city", "state")])
    return files


def web_link(published: str | None) -> str | None:
    """The address, if it is a well-formed web address. Most are published without a scheme."""
    address = WEB_ADDRESS.fullmatch((published or "").strip())
    if not address:
        return None
    site = (address["scheme"] or "https://") + address["host"]
    return site.lower() + (address["path"] or "")


def _college(row: dict[str, Any], programmes: pl.DataFrame) -> dict[str, Any]:
    return {
        "id": int(row["unitid"]),
        "name": row["inst_name"],
        "city": row["city"],
        "state": row["state"],
        "link": web_link(row["school_url"]),
        "control": row["control"],
        "net_price": None if row["net_price_avg"] is None else round(row["net_price_avg"]),
        "completion_rate": row["completion_rate"],
        "programmes": programmes.select(PROGRAMME_COLUMNS).rows(),
    }


def _stacked(folder: Path, *names: str) -> pl.DataFrame:
    return pl.concat(pl.read_parquet(folder / f"{name}.parquet") for name in names)


def _medians(folder: Path) -> pl.DataFrame:
    code = pl.col("cip_code")
    campuses = pl.read_csv(folder / "campuses.csv", schema_overrides={"opeid6": pl.String})
    # The Scorecard gives one median to all the campuses that share a federal aid id.
    sharing = pl.len().over("opeid6", "field", "level")
    return (
        _stacked(folder, "programmes", "certificate-programmes")
        .select(
            id=pl.col("unitid").cast(pl.Int64, strict=False),
            field=code.str.head(2) + "." + code.str.tail(2),
            level=pl.col("credential_level").replace_strict(LEVEL_OF_CREDENTIAL),
            earnings=pl.col("earnings_median_4yr").cast(pl.Int64),
            first_year_earnings=pl.col("earnings_median_1yr").cast(pl.Int64),
            debt=pl.col("debt_median").cast(pl.Int64),
        )
        .drop_nulls("id")
        .join(campuses, left_on="id", right_on="unitid", how="left", validate="m:1")
        .with_columns(pooled=pl.col("opeid6").is_not_null() & (sharing > 1))
        .drop("opeid6")
    )
