"""The shape that every report has, and its tables and figures for a paper."""

import re
import shutil
import subprocess

import pytest

import fairpath
from fairpath.report.charts import new_figure
from fairpath.report.document import Chart, Document, Grid, Section


def bars(label):
    def draw():
        figure = new_figure(7, 2)
        figure.subplots().barh([label], [1])
        return figure

    return Chart("Bars", "One bar.", draw)


def report_of(*parts, **opening):
    return fairpath.Report(
        None, Document("T", "The gap is small.", [Section("More", parts)], **opening)
    )


def test_a_page_and_the_terminal_open_alike_and_explain_a_term_once(tmp_path):
    opening = {
        "examined": "a.csv, 9 rows",
        "cautions": ["Few people."],
        "terms": {"Gap": "A difference."},
    }
    report = report_of("Another gap.", lead=bars("x"), **opening)
    report.save_html(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    order = [
        "a.csv, 9 rows",
        "The gap is small.",
        "A difference.",
        "<svg",
        "Few people.",
        "Another gap.",
    ]
    assert sorted(order, key=page.index) == order and page.count("A difference.") == 1
    assert re.search(
        r"a\.csv, 9 rows · \d{4}-\d\d-\d\d · fairpath \d.*The gap.*Few", repr(report), re.S
    )


def test_each_table_has_its_own_files_and_only_our_stale_ones_go(tmp_path):
    grids = [Grid(title, ["a"], [["1"]]) for title in ("By 性别", "By 民族", "By 民族", "Old")]
    report_of(*grids).save_tables(tmp_path)
    assert len(list(tmp_path.glob("*.tex"))) == 4
    (tmp_path / "mine.tex").write_text("mine")
    report_of(grids[0]).save_tables(tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.tex")) == ["by-性别.tex", "mine.tex"]


def test_a_pdf_embeds_truetype_and_never_draws_boxes_for_letters(tmp_path):
    report_of(bars("Économie")).save_figures(tmp_path, "pdf")
    content = (tmp_path / "bars.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content
    with pytest.raises(fairpath.InputError, match="No installed font"):
        report_of(bars("\U000f0041")).save_figures(tmp_path, "pdf")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_every_table_compiles_and_fits_the_page(tmp_path, raters):
    hostile = [[r"\input{x} 50% & $_#" + "long" * 20, *["0.123 (0.100 to 0.150)"] * 12]] * 60
    reports = [
        report_of(Grid("Wide & long", ["Name", *(f"Measure {at}" for at in range(12))], hostile)),
        fairpath.analyze(fairpath.simulate_study(people=80)),
        fairpath.audit(raters, group="gender", decision="Q1", threshold=4),
    ]
    for number, report in enumerate(reports):
        report.save_tables(tmp_path / str(number))
    tables = "\\clearpage\n".join(path.read_text("utf-8") for path in tmp_path.glob("*/*.tex"))
    source = "\\documentclass{article}\n\\begin{document}\n" + tables + "\\end{document}\n"
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Float too large" not in log
    assert max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)), default=0) < 6, log


def test_a_printed_chart_is_legible(browser, tmp_path):
    report = fairpath.audit(group=["a", "a", "b", "b"], decision=[1, 0, 1, 1])
    report.save_html(tmp_path / "r.html")
    page = browser.new_page(viewport={"width": 700, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.goto((tmp_path / "r.html").as_uri())
    pixels = page.locator("svg text:visible").evaluate_all(
        "texts => texts.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a)"
    )
    page.close()
    assert min(pixels) * 72 / 96 >= 9
