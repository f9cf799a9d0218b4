"""A study's reports lead with their answer, show only what was asked, and fit a paper."""

from itertools import combinations

import polars as pl
import pytest

import fairpath
from fairpath.report.charts import narrow, styled
from fairpath.report.document import Chart, Grid
from fairpath.study.folder import DEFAULT_STUDY
from fairpath.study.preregistration import as_markdown


@pytest.fixture(scope="module")
def ratings():
    return fairpath.simulate_study(people=240, seed=1)


def parts(report, kind):
    return {part.title: part for part in report.document.parts() if isinstance(part, kind)}


def with_arms(ratings, count):
    names = ["aware", "debiased", *(f"explained, with reasons {n}" for n in range(count - 2))]
    place = pl.col("participant").rank("dense") % count
    return ratings.with_columns(arm=place.replace_strict(dict(enumerate(names))))


def test_the_answer_quotes_its_table_and_names_its_input(ratings, tmp_path):
    ratings.write_csv(tmp_path / "spring.csv")
    report = fairpath.analyze(tmp_path / "spring.csv")
    _, _, estimate, interval, *_ = parts(report, Grid)["Differences between arms"].rows[0]
    assert f"{estimate} on a scale of 0 to 1 (95% interval {interval}," in report.document.summary
    assert report.document.examined == "spring.csv: 720 ratings from 240 people"


def test_what_was_not_asked_is_left_out_with_the_reason(ratings):
    assert "non-binary" in ratings["gender"]
    report = fairpath.analyze(ratings.select("participant", "arm", "gender", "accept"))
    assert list(parts(report, Chart)) == ["The difference in acceptance", "Figure 2. Demographics"]
    assert not any(level.people for level in report.result.description.by_pgc["everyone"])
    assert "nobody has answers for age, standing, open" in str(report)
    assert all(set(row[1:]) != {"–"} for grid in parts(report, Grid).values() for row in grid.rows)


def test_an_empty_study_has_no_chart(ratings):
    assert not parts(fairpath.analyze(ratings.clear()), Chart)


def ticks(axis):
    low, high = sorted(axis.get_view_interval())
    shown = [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
    return [label for label in shown if label.get_visible()]


@pytest.mark.parametrize("arms", [2, 4, 12])
def test_no_label_overprints_another_at_column_width(ratings, arms):
    report = fairpath.analyze(with_arms(ratings, arms))
    for title, chart in parts(report, Chart).items():
        with styled(title):
            figure = narrow(chart.draw())
            figure.draw_without_rendering()
        assert figure.axes[-1].get_xlabel() or figure.get_supxlabel()
        labels = list(figure.legends)
        for panel in figure.axes:
            labels += [*ticks(panel.xaxis), *ticks(panel.yaxis), *panel.texts]
            labels += [one for one in (panel.title, panel.xaxis.label) if one.get_text()]
        for one, other in combinations(labels, 2):
            assert not one.get_window_extent().overlaps(other.get_window_extent()), (one, other)


@pytest.mark.parametrize(("target", "is_enough"), [(40, False), (2000, True)])
def test_a_preregistration_opens_with_its_power(tmp_path, target, is_enough):
    plan = f'\n[plan]\ncontrast = ["debiased", "aware"]\ntarget_size = {target}\n'
    (tmp_path / "study.toml").write_bytes(DEFAULT_STUDY.read_bytes() + plan.encode())
    document = fairpath.preregister(tmp_path).document
    power = fairpath.power(people=target).power
    assert f"{power:.1%} power" in document.summary
    assert document.lead.draw().axes[0].lines[1].get_xydata().tolist() == [[target, power]]
    text = as_markdown(document)
    assert ("target is too small" not in text) == is_enough and "contact is empty" in text
