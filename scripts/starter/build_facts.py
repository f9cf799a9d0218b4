"""Check the codes in majors.toml against the public sources and write the starter's tables.

Run `python scripts/starter/build_facts.py`. FAIRPATH_DATA names the data folder (default:
../shared/data).
"""

import csv
import json
import os
import tomllib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import polars as pl
from college_tables import awarded, college_files
from graduate_figures import at_level, degrees_of, graduates_of, levels_of, usual_level
from occupation_figures import DEGREES_FROM_BACHELOR, LaborStatistics

from fairpath.advice.starter.outlook import Occupation, StudyLevel

ROOT = Path(__file__).resolve().parents[2]
OUTPUT = ROOT / "src/fairpath/advice/starter"
MAJORS = tomllib.loads((ROOT / "scripts/starter/majors.toml").read_text(encoding="utf-8"))
MIN_SAMPLE = 30  # a median of fewer earners is too noisy to show
TOO_FEW = "Too few colleges publish earnings for this major. See the pay of the jobs instead."
GRADUATE_SCHOOL = {
    "doctorate": "This profession usually takes a professional doctorate: three or four years of "
    "graduate school after college.",
    "masters": "This profession usually takes a master's degree after college.",
    "often": "You can find work with a bachelor's degree, but some of this field's best-known jobs "
    "usually take graduate school.",
}
PROFESSIONS = ("doctorate", "masters")
TRANSFER = (
    "A certificate or an associate's degree in this field is mostly a step toward a bachelor's "
    "degree. Many of its jobs usually take a bachelor's or more."
)


def read(path: Path, key: str, delimiter: str = ",") -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file, delimiter=delimiter)}


def occupation_titles(folder: Path) -> dict[str, str]:
    """Titles by code, without the ", Except ..." clauses that only a classifier needs."""
    crosswalk = pl.read_excel(folder / "cip-soc-crosswalk.xlsx", sheet_name="CIP-SOC")
    titles = dict(crosswalk.select("SOC2018Code", "SOC2018Title").iter_rows())
    for code, row in read(folder / "onet-occupations.tsv", "O*NET-SOC Code", "\t").items():
        titles[code.removesuffix(".00")] = row["Title"]
    return {code: title.split(", Except ")[0] for code, title in titles.items()}


def figures(recent: dict[str, str], all_ages: dict[str, str]) -> dict:
    # Some published copies have the head counts shifted against the majors, which this exposes.
    if recent["Total"] and int(recent["Employed"]) + int(recent["Unemployed"]) > int(
        recent["Total"]
    ):
        raise SystemExit(
            f"recent-grads.csv: {recent['Major']} has more workers than graduates. "
            "Use a corrected copy."
        )
    return {
        "survey_field": all_ages["Major"].title().replace(" And ", " and "),
        "early_earnings": int(recent["Median"])
        if int(recent["Sample_size"]) >= MIN_SAMPLE
        else None,
        "earnings": int(all_ages["Median"]),
        "unemployment": round(float(all_ages["Unemployment_rate"]), 3),
        "share_women": round(float(recent["ShareWomen"]), 3) if recent["ShareWomen"] else None,
    }


def build_majors(folder: Path) -> dict[str, dict]:
    cips = read(folder / "cip-2020.csv", "CIPCode")
    recent = read(folder / "recent-grads.csv", "Major_code")
    all_ages = read(folder / "all-ages.csv", "Major_code")
    titles = occupation_titles(folder)
    no_figures = dict.fromkeys(
        ["survey_field", "early_earnings", "earnings", "unemployment", "share_women"]
    )
    facts = {}
    for name, major in MAJORS.items():
        cip, acs = major["cip"], str(major.get("acs", ""))
        unknown = [code for code in major["soc"] + major.get("short_soc", []) if code not in titles]
        unknown += [start for start in major["programmes"] if start not in cips]
        if cip not in cips or cips[cip]["Action"] in ("Deleted", "Moved from"):
            unknown.append(cip)
        if acs and not (acs in recent and acs in all_ages):
            unknown.append(acs)
        if unknown:
            raise SystemExit(
                f"majors.toml, {name}: the sources have no current code {', '.join(unknown)}."
            )
        facts[name] = {
            "description": major["description"],
            "cip": cip,
            "occupations": [titles[code] for code in major["soc"]],
            **(figures(recent[acs], all_ages[acs]) if acs else no_figures),
        }
    return facts


def build_outlooks(
    folder: Path, programmes: pl.DataFrame, titles: dict[str, str]
) -> dict[str, dict]:
    jobs = occupation_titles(folder / "majors")
    statistics = LaborStatistics(folder / "majors")
    states = pl.read_parquet(folder / "colleges/institutions.parquet").select(
        "state", id=pl.col("unitid").cast(pl.Int64)
    )
    outlooks = {}
    for name, major in MAJORS.items():
        own = programmes.filter(major=name)
        levels, usual = study_levels(name, major, own)
        by_level = {}
        for level in levels:
            codes = major.get("short_soc", major["soc"]) if level == "short" else major["soc"]
            occupations = [statistics.occupation(code, jobs[code]) for code in codes]
            by_level[level] = level_outlook(major, level, usual, own, occupations, titles)
        by_state = states.join(own, on="id", how="semi").group_by("state").len().sort("state")
        outlooks[name] = {
            "levels": by_level,
            "usual_level": usual,
            "degrees": awards(major, own),
            "cip_codes": major["programmes"],
            "colleges_by_state": dict(by_state.iter_rows()),
        }
    return outlooks


def study_levels(
    name: str, major: dict, programmes: pl.DataFrame
) -> tuple[list[StudyLevel], StudyLevel]:
    """The levels at which the major is offered, and its usual one."""
    if "levels" in major:
        return sorted(major["levels"]), major["levels"][0]
    if major.get("graduate_school") in PROFESSIONS:
        return ["bachelor"], "bachelor"
    levels = levels_of(programmes)
    if not levels:
        raise SystemExit(f"majors.toml, {name}: few colleges award it, so state its levels.")
    return levels, usual_level(programmes, levels)


def level_outlook(
    major: dict,
    level: StudyLevel,
    usual: StudyLevel,
    programmes: pl.DataFrame,
    occupations: list[Occupation],
    titles: dict[str, str],
) -> dict:
    rows = at_level(programmes, level)
    graduates, note = None, major.get("graduates_note")
    if major.get("undergraduate_figures", True):
        # In a four-year field, people often add a certificate to a degree, and earn by the degree.
        earners = rows if usual == "short" else rows.filter(pl.col("level") != "certificate")
        graduates = graduates_of(earners, titles)
        note = note if graduates else TOO_FEW
    return {
        "graduates": asdict(graduates) if graduates else None,
        "graduates_note": note,
        "graduate_school": further_study(major, level, occupations),
        "degrees": awards(major, rows),
        "occupations": [asdict(occupation) for occupation in occupations],
    }


def further_study(major: dict, level: StudyLevel, occupations: list[Occupation]) -> str | None:
    """A sentence, where the level's award is not enough for the major's usual work."""
    if level == "bachelor":
        return GRADUATE_SCHOOL[major["graduate_school"]] if "graduate_school" in major else None
    if "short_note" in major:
        return major["short_note"]
    out_of_reach = sum(job.education in DEGREES_FROM_BACHELOR for job in occupations)
    return TRANSFER if 2 * out_of_reach >= len(occupations) else None


def awards(major: dict, programmes: pl.DataFrame) -> dict:
    degrees = degrees_of(programmes)
    if major.get("graduate_school") == "doctorate":  # few of its entrants took this major
        degrees = replace(degrees, share_women=None)
    return asdict(degrees)


def write_tables(folder: Path, output: Path) -> None:
    cips = read(folder / "majors/cip-2020.csv", "CIPCode")
    titles = {code: row["CIPTitle"].removesuffix(".") for code, row in cips.items()}
    programmes = awarded(folder / "colleges", MAJORS)
    write_json(output / "majors.json", build_majors(folder / "majors"))
    write_json(output / "outlook.json", build_outlooks(folder, programmes, titles))
    with ZipFile(output / "colleges.zip", "w") as archive:
        for name, content in college_files(folder / "colleges", programmes, titles).items():
            undated = ZipInfo(f"{name}.json")  # so that the same data gives the same file
            archive.writestr(undated, json.dumps(content, separators=(",", ":")), ZIP_DEFLATED)


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_tables(Path(os.environ.get("FAIRPATH_DATA", ROOT.parent / "shared/data")), OUTPUT)
    print(f"Wrote the facts about {len(MAJORS)} majors to {OUTPUT.relative_to(ROOT)}.")
