import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from scipy.stats import t, ttest_ind
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.multitest import multipletests

import fairpath
from fairpath import InputError
from fairpath.report.files import as_html
from fairpath.study.analysis.acceptance import TERMS, association
from fairpath.study.analysis.data import read_responses
from fairpath.study.analysis.statistics import holm
from fairpath.study.folder import DEFAULT_STUDY
from fairpath.tables.reading import read_table


@pytest.fixture(scope="module")
def ratings():
    return fairpath.simulate_study(people=300, seed=1)


@pytest.fixture(scope="module")
def result(ratings):
    return fairpath.analyze(ratings).result


@pytest.fixture(scope="module")
def frame(ratings):
    """The same data, scored apart from the product's code."""
    rows = pd.DataFrame(ratings.to_dict(as_series=False))
    rows["score"] = rows.accept.map({"yes": 1, "unsure": 0.5, "no": 0})
    rows["biased"] = 6 - rows.stereotype
    rows["binary"] = rows.gender.isin(["female", "male"])
    rows["pgc"] = np.where(
        rows.binary & (rows.perceived != "unsure"), rows.perceived == rows.gender, 0.5
    )
    return rows


def figures(effect):
    return effect.estimate, effect.low, effect.high, effect.p


def theirs(fit, term):
    return pytest.approx((fit.params[term], *fit.conf_int().loc[term], fit.pvalues[term]))


def test_a_case_worked_by_hand():
    """Means 1, 1/2 against 1/2, 0, 1/4, three times over: Welch's variance is 1/80 + 1/192."""
    answers = {
        "a": "yes yes",
        "b": "yes no",
        "c": "unsure unsure",
        "d": "no no",
        "e": "no unsure",
        "f": "no no",
    }
    rows = [
        (
            f"{name}{copy}",
            "debiased" if name in "abf" else "aware",
            "non-binary" if name == "f" else "female",
            answer,
        )
        for name, given_answers in answers.items()
        for answer in given_answers.split()
        for copy in range(3)
    ]
    found = fairpath.analyze(
        pl.DataFrame(rows, ["participant", "arm", "gender", "accept"], orient="row")
    ).result
    assert found.primary.estimate == pytest.approx(0.5)
    assert found.primary.high - 0.5 == pytest.approx(
        2.160369 * np.sqrt(1 / 80 + 1 / 192)
    )  # t with 13 df
    assert found.as_published.estimate == pytest.approx(3 / 6 - 1.5 / 6)
    assert found.description.not_randomised.people == 3


def test_the_primary_and_published_results_match_direct_calls(result, frame):
    people = (
        frame[frame.binary]
        .groupby(["participant", "arm", "gender", "open"], as_index=False)
        .score.mean()
    )
    assert figures(result.primary) == theirs(
        smf.ols("score ~ arm + gender * open", people).fit(cov_type="HC2", use_t=True),
        "arm[T.debiased]",
    )
    assert result.as_published.p == pytest.approx(
        ttest_ind(*(frame.score[frame.arm == arm] for arm in ("debiased", "aware"))).pvalue
    )


@pytest.mark.parametrize(
    ("name", "formula", "term"),
    [
        ("stereotype", "biased", "biased"),
        ("pgc", "pgc", "pgc"),
        ("disparity_personal_x_pgc", "disparity_personal * pgc", "disparity_personal:pgc"),
        ("gender", "1", "gender[T.male]"),
        ("open", "open", "open[T.yes]"),
    ],
)
def test_the_papers_glms_match_direct_calls(result, frame, name, formula, term):
    rows = frame[frame.binary] if "disparity" in name else frame
    found = next(entry for entry in result.associations if entry.name == name)
    assert figures(found.as_published) == theirs(
        smf.glm(f"score ~ {formula} + age + gender + standing", rows).fit(), term
    )


def test_the_sound_secondary_tests_match_direct_calls(result, frame):
    means = frame.groupby(["participant", "age", "gender", "standing"], as_index=False).score.mean()
    full, without = (
        smf.ols(f"score ~ age + gender {more}", means).fit() for more in ("+ standing", "")
    )
    assert result.associations[7].sound.p == pytest.approx(full.compare_f_test(without)[1])

    # Bell and McCaffrey's formulas, with every matrix written out.
    fit = smf.ols("score ~ pgc + age + gender + standing", frame).fit()
    inverse = np.linalg.pinv(fit.model.exog)
    weights = inverse[fit.model.exog_names.index("pgc")]
    leftover = np.eye(len(frame)) - fit.model.exog @ inverse
    columns = np.column_stack(
        [
            leftover[:, rows]
            @ fractional_matrix_power(leftover[np.ix_(rows, rows)], -0.5).real
            @ weights[rows]
            for rows in frame.groupby("participant").indices.values()
        ]
    )
    spectrum = np.linalg.eigvalsh(columns.T @ columns)
    error = np.linalg.norm(frame.score.to_numpy() @ columns)
    law, estimate = t(spectrum.sum() ** 2 / (spectrum**2).sum(), scale=error), fit.params["pgc"]
    assert figures(result.associations[2].sound) == pytest.approx(
        (estimate, *(estimate + np.array(law.interval(0.95))), 2 * law.sf(abs(estimate)))
    )

    people = frame[frame.binary].drop_duplicates("participant")
    ordinal = OrderedModel.from_formula(
        "use_again ~ arm + gender * open", people, distr="logit"
    ).fit(method="bfgs", disp=False)
    assert result.usability[0].sound.estimate == pytest.approx(
        np.exp(ordinal.params["arm[T.debiased]"]), rel=1e-3
    )

    sound = [entry.sound for entry in (*result.associations, *result.usability)]
    assert [e.p_holm for e in sound] == pytest.approx(
        multipletests([e.p for e in sound], method="holm")[1]
    )


def test_a_small_study_of_random_answers_seldom_gives_a_secondary_finding():
    rows = read_responses(read_table(fairpath.simulate_study(people=26, seed=2))).ratings
    rng, studies, found = np.random.default_rng(0), 100, 0
    for _ in range(studies):
        drawn = rows.with_columns(score=rng.choice([0, 0.5, 1], len(rows)))
        tests = holm([association(drawn, term, sound=True) for term in TERMS])
        found += min(test.p_holm for test in tests if test.p is not None) < 0.05
    assert found / studies <= 0.06


def test_the_papers_test_is_described_without_a_claim_about_its_certainty(ratings):
    report = fairpath.analyze(ratings)
    [said] = [part.text for part in report.document.sections[0].parts if "paper's" in part.text]
    assert f"of acceptance gives {report.result.as_published.estimate:+.3f}" in said
    assert "certainty" not in said


def test_perceptions_never_move_the_primary_result_and_spacing_never_moves_a_sound_belief_test(
    ratings,
):
    two_apart, one_apart = (
        fairpath.analyze(
            ratings.with_columns(
                pl.col("disparity_personal").clip(1, 3).replace(3, top), perceived=pl.lit(seen)
            )
        ).result
        for top, seen in ((5, "male"), (3, "female"))
    )
    assert two_apart.primary == one_apart.primary
    assert two_apart.associations[1].sound.p == pytest.approx(one_apart.associations[1].sound.p)
    assert two_apart.associations[1].as_published.p != pytest.approx(
        one_apart.associations[1].as_published.p
    )


def test_three_arms_and_labels_that_look_like_code(ratings, tmp_path):
    odd = "=x_1 & $y% ~ <b>C(z)"
    third = (pl.col("arm") == "debiased") & pl.col("participant").str.contains("[0-4]$")
    renamed = ratings.with_columns(
        arm=pl.when(third).then(pl.lit(odd)).otherwise("arm"), standing=pl.col("standing") + ") + 1"
    )
    report = fairpath.analyze(renamed)
    assert [c.arm for c in report.result.contrasts] == [
        "debiased",
        odd,
    ] and report.result.primary.arm == "debiased"
    assert fairpath.analyze(renamed, reference="debiased").result.contrasts[
        1
    ].estimate == pytest.approx(-report.result.primary.estimate)
    assert "<b>" not in as_html(report.document)
    report.save_tables(tmp_path)
    latex = (tmp_path / "acceptance.tex").read_text()
    assert (
        r"=x\_1 \& \$y\% \textasciitilde{} \textless{}b\textgreater{}C(z)" in latex
        and "Synthetic" in latex
    )
    assert "'=x_1" in (tmp_path / "acceptance.csv").read_text()


PARTIAL = {
    "empty": (lambda t: t.clear(), "nobody has rated"),
    "one arm": (lambda t: t.filter(arm="debiased"), "only one arm"),
    "five people": (lambda t: t.head(15), "Too few to compare"),
    "a constant answer": (lambda t: t.with_columns(accept=pl.lit("no")), "everyone gave the same"),
    "one missing age": (
        lambda t: t.with_columns(age=pl.when(pl.int_range(pl.len()) > 2).then("age")),
        "1 person with no age",
    ),
    "no ages": (lambda t: t.with_columns(age=None), "nobody has answers for age"),
    "no convergence": (
        lambda t: t.with_columns(use_again=1 + 4 * (pl.col("arm") == "aware")),
        "cannot converge",
    ),
}


@pytest.mark.parametrize("case", PARTIAL)
def test_thin_data_gives_a_partial_report_that_says_why(ratings, case):
    change, reason = PARTIAL[case]
    report = fairpath.analyze(change(ratings))
    assert reason in as_html(report.document)
    assert {"estimate", "low", "high", "p"} <= set(report.to_dict()["primary"])


@settings(max_examples=15)
@given(
    st.lists(st.integers(0, 899), max_size=60, unique=True),
    st.sets(st.sampled_from(["age", "open", "standing", "perceived", "use_again", "major"])),
)
def test_any_part_of_a_study_can_be_analysed(ratings, rows, dropped):
    primary = fairpath.analyze(ratings[rows].drop(dropped)).to_dict()["primary"]
    assert (
        primary["reason"]
        if primary["p"] is None
        else primary["low"] < primary["estimate"] < primary["high"]
    )


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("accept", "maybe", "row 6, column 'accept': 'maybe' is not a known code"),
        ("gender", "F", "row 6, column 'gender'"),
        ("stereotype", "0", "row 6, column 'stereotype'"),
        ("arm", "other", "row 6: this participant has another arm"),
        ("rank", "1", "row 6: this participant already has"),
    ],
)
def test_bad_rows_are_refused(ratings, tmp_path, column, value, message):
    ratings.with_columns(ratings[column].cast(pl.String).scatter(4, value)).write_csv(
        tmp_path / "r.csv"
    )
    with pytest.raises(InputError, match=message):
        fairpath.analyze(tmp_path / "r.csv")


def test_simulated_output_and_everything_made_from_it_is_marked(cli, tmp_path):
    cli("study", "simulate", "-o", "made")
    done = cli(
        "study", "analyze", "made", "--json", "a.json", "--figures", "figures", "--tables", "tables"
    )
    assert "Synthetic" in done.stdout and json.loads((tmp_path / "a.json").read_text())["synthetic"]
    files = [*tmp_path.glob("figures/[!.]*"), *tmp_path.glob("tables/[!.]*")]
    assert len(files) == 6 + 2 * 7 and all(
        b"synthetic" in path.read_bytes().lower() for path in files
    )


def test_the_headline_follows_the_correction_for_three_arms(tmp_path):
    third = '[[arms]]\nname = "unaware"\nmodel = "starter-unaware"\n'
    (tmp_path / "study.toml").write_bytes(DEFAULT_STUDY.read_bytes() + third.encode())
    report = fairpath.analyze(
        fairpath.simulate_study(people=300, seed=4, effect=-0.088, study=tmp_path)
    )
    assert report.result.primary.p < 0.05 < report.result.primary.p_holm
    headline = report.document.summary
    assert "no clear difference" in headline and f"{report.result.primary.p_holm:.3f}" in headline


def test_five_people_are_too_few_and_each_is_accounted_for():
    report = fairpath.analyze(fairpath.simulate_study(people=5))
    assert report.document.summary.startswith("Too few to compare")
    assert report.result.primary.low is None
    flow = report.result.description.flow
    assert (flow["Randomised"][""], flow["Randomised, and so compared"][""]) == (5, 4)
