"""From a ratings table or an export to a study's report."""

import json
from dataclasses import replace
from os import PathLike
from pathlib import Path

from fairpath.errors import InputError
from fairpath.report.report import Report
from fairpath.study.analysis.data import read_sample
from fairpath.study.analysis.report import study_document
from fairpath.study.analysis.results import Analysis, analyse
from fairpath.study.options import AnalyzeOptions
from fairpath.tables.reading import read_table


def analyze_tables(options: AnalyzeOptions, name: str) -> Report[Analysis]:
    if isinstance(options.ratings, str | PathLike) and Path(options.ratings).is_dir():
        options = _with_export(options, Path(options.ratings))
    result = analyse(read_sample(options), options.reference)
    return Report(result, study_document(result, name))


def _with_export(options: AnalyzeOptions, folder: Path) -> AnalyzeOptions:
    if not (ratings := folder / "ratings.csv").exists():
        raise InputError(
            f"{folder} has no ratings.csv. "
            "Name a ratings table, or what `fairpath study export` wrote."
        )
    if (participants := folder / "participants.csv").exists():
        options = replace(options, participants=participants)
    if (withdrawals := folder / "withdrawals.csv").exists():
        withdrawn = read_table(withdrawals).numbers("withdrawn").sum()
        options = replace(options, withdrawn=int(withdrawn))
    if (protocols := folder / "protocols.json").exists():
        try:
            options = replace(options, protocols=dict(json.loads(protocols.read_bytes())))
        except OSError, TypeError, ValueError:
            raise InputError(f"{protocols} cannot be read. Export the study again.") from None
    return replace(options, ratings=ratings)
