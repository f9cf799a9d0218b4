import json
import re
import subprocess
import sys

import polars as pl
import pytest
from typer.main import get_command

from fairpath.cli import app


def test_from_simulated_people_to_lists_and_a_report(cli, tmp_path):
    cli("data", "simulate", "--people", 600, "--items", 12, "-o", "demo")
    assert "synthetic" in cli("train", "demo/people.csv", "--interests", "Q1:Q12", "-o", "m").stdout
    printed = cli("recommend", "demo/people.csv", "--model", "m", "--explain").stdout
    table = pl.read_csv(printed.encode())
    assert table.columns == [
        "id",
        "rank",
        "major",
        "score",
        "fit_rank",
        "reasons",
        "because",
        "role",
        "why",
        "synthetic",
    ]
    assert len(table) == 1800

    cli(
        "evaluate",
        "demo/people.csv",
        "--interests",
        "Q1:Q12",
        "--json",
        "e.json",
        "--report",
        "e.html",
    )
    assert list(json.loads((tmp_path / "e.json").read_text())["methods"])[-1] == "popular"
    page = (tmp_path / "e.html").read_text(encoding="utf-8")
    assert "<figcaption>Each method" in page and "Synthetic data" in page


def test_labels_stay_text_in_the_terminal_and_the_report(cli, raters, tmp_path):
    major, group = "<script>$\\bad{$</script>", "[/bold] _$x$ \x1b[2J"
    raters.with_columns(
        pl.col("major").replace(raters["major"].mode()[0], major),
        pl.col("gender").replace("male", group),
    ).write_csv(tmp_path / "p.csv")
    printed = cli(
        "evaluate", "p.csv", "--interests", "Q1:Q16", "--method", "fair", "--report", "r.html"
    ).stdout
    assert "[/bold] _$x$ \\x1b[2J" in printed
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    drawn = "".join(re.findall(r">([^<>]*)</text>", page))  # a long label takes two lines
    assert "&lt;script&gt;$\\bad{$&lt;/script&gt;" in drawn


def test_one_thread_and_two_give_the_same_model(cli, likers, tmp_path):
    likers.people.write_csv(tmp_path / "p.csv")
    likers.likes.write_csv(tmp_path / "l.csv")
    for threads in "12":
        limits = dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], threads
        )
        cli("train", "p.csv", "--likes", "l.csv", "-o", threads, env=limits)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "absent.csv", "-o", "kept"), "absent.csv does not exist"),
        (("train", "p.csv", "-o", "kept"), "--interests"),
        (("train", "p.csv", "-o", "kept.csv"), "not a table"),
        (("data", "simulate", "-o", "kept.csv"), "may be real data"),
        (("evaluate", "p.csv", "--json", "e.html", "--report", "e.html"), "same name"),
        (("train", "p.csv", "-o", "p.csv"), "also an input"),
        (("recommend", "p.csv", "--model", "p.csv", "-o", "kept.csv"), "not a fairpath model"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(cli, raters, tmp_path, arguments, message):
    raters.head(30).write_csv(tmp_path / "p.csv")
    for name in ("kept", "kept.csv"):
        (tmp_path / name).write_text("earlier work")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (line,) = cli(*arguments, fails=True).stderr.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_every_command_has_an_example():
    pending = [get_command(app)]
    for command in pending:
        assert "Example: fairpath" in command.help
        pending += getattr(command, "commands", {}).values()


def test_help_imports_no_numerical_library():
    check = (
        "import sys, fairpath.cli; sys.exit(bool({'numpy', 'polars', 'django'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
