"""Occupations' pay, growth, openings and usual education, from the Bureau of Labor Statistics."""

from pathlib import Path

import polars as pl

from fairpath.advice.starter.outlook import Occupation

GRADUATE_DEGREES = ("Master's degree", "Doctoral or professional degree")
DEGREES_FROM_BACHELOR = ("Bachelor's degree", *GRADUATE_DEGREES)
COMBINED = {  # published with a neighbour, as this code
    "21-1014": "21-1018",
    "25-2056": "25-2052",
    "25-9042": "25-9045",
    "25-9043": "25-9045",
    "53-1042": "53-1047",
}
LAB_TECHNICIANS = "29-2012"  # published with technologists, who need more education
WIDER_GROUP = "These figures are for a wider group of jobs that includes this one."
EXPERIENCE = "People usually reach this job after experience in a related one."
NO_YEARLY_PAY = "No yearly pay is published, because this work is seldom full time all year."


class LaborStatistics:
    def __init__(self, folder: Path) -> None:
        wages = pl.read_excel(folder / "bls-wages-2025.xlsx", infer_schema_length=0)
        self.wages = {row["OCC_CODE"]: row for row in wages.to_dicts()}
        projections = pl.read_excel(
            folder / "bls-projections-2024-34.xlsx",
            sheet_name="Table 1.2",
            read_options={"header_row": 1},
            infer_schema_length=0,
        )
        self.projections = {
            row["2024 National Employment Matrix code"]: row for row in projections.to_dicts()
        }

    def occupation(self, code: str, title: str) -> Occupation:
        published = self._published_code(code)
        wages, projection = self.wages[published], self.projections[published]
        # A specialty's group can mislead: intelligence analysts are counted with detectives.
        is_specialty = "." in code or code == LAB_TECHNICIANS
        education = None if is_specialty else projection["Typical education needed for entry"]
        pay, note = None if wages["HOURLY"] else int(wages["A_MEDIAN"]), None
        if pay is None:
            note = NO_YEARLY_PAY
        elif published != code:
            note = WIDER_GROUP
        elif projection["Work experience in a related occupation"] != "None":
            note = EXPERIENCE
        thousands = float(projection["Occupational openings, 2024–34 annual average"])
        return Occupation(
            title=title,
            code=code,
            pay=pay,
            growth=round(float(projection["Employment change, percent, 2024–34"]) / 100, 3),
            openings=round(thousands * 1000),
            education=education,
            needs_graduate_degree=education in GRADUATE_DEGREES,
            note=note,
        )

    def _published_code(self, code: str) -> str:
        """O*NET's specialties, and a few occupations, are published only within their group."""
        detailed = code.partition(".")[0]
        for candidate in (COMBINED.get(detailed, detailed), detailed[:-1] + "0"):
            if candidate in self.wages and candidate in self.projections:
                return candidate
        raise SystemExit(f"majors.toml: the Bureau of Labor Statistics has no figures for {code}.")
