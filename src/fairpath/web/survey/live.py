"""`analyze`, which also takes a study's own folder, even while it runs."""

import json
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.report import Report
from fairpath.study.analysis.api import analyze_tables
from fairpath.study.analysis.results import Analysis
from fairpath.study.folder import STUDY_FILE, read_design
from fairpath.study.options import AnalyzeOptions

_SEND_EXPORT = "import sys, fairpath.web.survey.database as d; d.send_export(sys.argv[1])"


@takes(AnalyzeOptions)
def analyze(options: AnalyzeOptions) -> Report[Analysis]:
    """Analyse a study's folder, what `fairpath study export` wrote, or a ratings table."""
    if not isinstance(options.ratings, str | PathLike):
        return analyze_tables(options, "A ratings table")
    source = Path(options.ratings)
    if (source / STUDY_FILE).exists():
        options = _with_answers_so_far(options, source)
    return analyze_tables(options, source.resolve().name)


def _with_answers_so_far(options: AnalyzeOptions, folder: Path) -> AnalyzeOptions:
    # Django takes its settings once in a process, and the caller may have other studies, or a site
    # of their own. So another process reads the database.
    reader = subprocess.run([sys.executable, "-P", "-c", _SEND_EXPORT, folder], capture_output=True)
    if reader.returncode:
        raise InputError(reader.stderr.decode(errors="replace").strip().splitlines()[-1])
    tables, documents = pickle.loads(reader.stdout)
    has_begun = len(tables["participants.csv"]) > 0
    protocols = json.loads(documents["protocols.json"]) if has_begun else {}
    # The file may hold a plan or scales that nobody has begun under. While it has a mistake, the
    # study goes on without it, and so does the analysis.
    with suppress(InputError):
        protocols[STUDY_FILE] = read_design(folder / STUDY_FILE).protocol.model_dump(mode="json")
    return replace(
        options,
        ratings=tables["ratings.csv"],
        participants=tables["participants.csv"],
        protocols=protocols,
        withdrawn=tables["withdrawals.csv"].item(),
    )
