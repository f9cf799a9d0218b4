import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import fairpath
from fairpath.advice.datasets.synthetic import simulate
from fairpath.core.groups import Grouping
from fairpath.core.levelling import kept_exposure
from fairpath.errors import InputError
from fairpath.report.document import Finding, Grid

MAJORS = {"a": "art", "b": "biology", "c": "chemistry", "d": "drama", "e": "engineering"}
# Synthetic. Fit alone shows engineering to 20% of women and 60% of men, and the lists show it to 5% of each.
KINDS = [
    # people, gender, own major, order by fit, order in the list
    (5, "female", "e", "eabcd", "eabcd"),
    (15, "female", "e", "eabcd", "abced"),
    (80, "female", "a", "abcde", "abcde"),
    (5, "male", "e", "eabcd", "aebcd"),
    (55, "male", "e", "eabcd", "abced"),
    (40, "male", "a", "abcde", "bcdae"),
]
PEOPLE = [kind[1:] for kind in KINDS for _ in range(kind[0])]
EVERY_MAJOR = pl.DataFrame(
    {
        "id": person,
        "gender": gender,
        "own": MAJORS[own],
        "rank": place + 1,
        "major": MAJORS[letter],
        "fit_rank": by_fit.index(letter) + 1,
        "score": 0.5 ** by_fit.index(letter),
    }
    for person, (gender, own, by_fit, listed) in enumerate(PEOPLE)
    for place, letter in enumerate(listed)
)
TOP_THREE = EVERY_MAJOR.filter(pl.col("rank") <= 3)
LISTS = TOP_THREE.drop("fit_rank")
BASELINE = EVERY_MAJOR.select("id", "major", rank="fit_rank").filter(pl.col("rank") <= 3)


def audit(lists, **options):
    return fairpath.audit(lists, group="gender", truth="own", **options)


def parts(report, kind):
    return [
        part
        for section in report.document.sections
        for part in section.parts
        if isinstance(part, kind)
    ]


def accusations(report):
    of_others = [text for text in parts(report, str) if " hidden, by " in text]
    return [finding.text for finding in parts(report, Finding) if finding.verdict] + of_others


@pytest.mark.parametrize(
    "source, lists, baseline",
    [
        ("baseline", LISTS, BASELINE.reverse().with_columns(pl.col("major").str.to_uppercase())),
        ("score", EVERY_MAJOR.drop("fit_rank").reverse(), None),
        ("fit_rank", EVERY_MAJOR.drop("score"), None),
    ],
)
def test_lists_that_hide_engineering_are_caught_from_each_source(source, lists, baseline):
    report = audit(lists, baseline=baseline)
    found = report.to_dict()["lists"]
    assert report.result.fit_alone == source
    assert found["closest_fit"]["shown"]["value"] == pytest.approx(90 / 200)
    assert found["closest_fit"]["first"]["value"] == pytest.approx(85 / 200)

    kept = {entry.major.lower(): entry for entry in report.result.lists.tables[0].kept_exposure}
    engineering = kept["engineering"]
    assert (engineering.group, engineering.by_fit, engineering.rate) == ("female", 0.2, 0.05)
    assert (engineering.lost, engineering.gained) == (15, 0)
    assert [major for major, entry in kept.items() if entry.hidden] == ["engineering"]
    assert "for female, engineering is shown to 5.0%, against 20.0% by fit alone" in " ".join(
        str(report).lower().split()
    )

    # The minorities are 40 men in art, none of whom sees it, and 20 women in engineering, of whom 5 do.
    assert found["minority_hit_rate"]["value"] == pytest.approx(5 / 60)
    assert found["minority_hit_rate_by_fit"]["value"] == 1
    assert [
        (entry["groups"], entry["n"], entry["hit_rate"]["value"], entry["by_fit"]["value"])
        for entry in found["tables"][0]["minority_hits"]
    ] == [(["male"], 40, 0, 1), (["female"], 20, 0.25, 1)]


def test_fit_ranks_of_a_short_list_give_only_the_closest_fit():
    report = audit(TOP_THREE)
    lists = report.result.lists
    assert (lists.closest_fit.shown.value, lists.closest_fit.first.value) == pytest.approx(
        (0.45, 0.425)
    )
    assert lists.tables[0].kept_exposure is None and lists.minority_hit_rate_by_fit is None
    assert "--baseline" in str(report)


def test_without_fit_alone_the_report_says_what_to_give_and_has_no_empty_column():
    report = audit(LISTS)
    assert report.result.fit_alone is None and report.result.lists.closest_fit is None
    assert str(report).count("--baseline") == 1
    for grid in parts(report, Grid):
        assert all(set(column) != {"–"} for column in zip(*grid.rows, strict=True)), grid.title


def test_scores_of_one_list_for_everyone_are_not_taken_for_fit_alone():
    same = EVERY_MAJOR.filter(pl.col("major") < "d").drop("fit_rank")
    assert (
        audit(same.with_columns(pl.col("rank").rank("ordinal").over("id"))).result.fit_alone is None
    )


def test_tied_scores_lose_nothing():
    report = audit(EVERY_MAJOR.drop("fit_rank").with_columns(score=1))
    assert report.result.lists.closest_fit.first.value == 1 and not accusations(report)


def test_short_lists_are_compared_with_as_many_places_by_fit():
    firsts = BASELINE.filter(pl.col("rank") == 1).join(
        LISTS.select("id", "gender", "own").unique(), on="id"
    )
    kept = audit(firsts, baseline=BASELINE).result.lists.tables[0].kept_exposure
    assert {entry.major: (entry.by_fit, entry.rate) for entry in kept} == {
        "art": (0.4, 0.4),
        "engineering": (0.2, 0.2),
    }


@pytest.mark.parametrize(
    "lists, options, message",
    [
        (
            LISTS,
            {"baseline": BASELINE.filter(pl.col("id") > 0)},
            "row 1: this person has no list in the baseline",
        ),
        (
            LISTS,
            {"baseline": BASELINE.with_columns(pl.col("id") + 1)},
            "baseline table, row .*its id is not in",
        ),
        (LISTS, {"baseline": BASELINE.drop("rank")}, "`baseline` takes lists"),
        (LISTS, {"baseline": BASELINE.with_columns(rank=1)}, "baseline table, row .*ranks must be"),
        (LISTS, {"baseline": BASELINE, "decision": "rank"}, "`baseline` goes with ranked lists"),
        (TOP_THREE.with_columns(fit_rank=1), {}, "fit_rank must be"),
        (TOP_THREE.with_columns(pl.col("fit_rank") - 1), {}, "fit_rank must be"),
    ],
)
def test_bad_fit_alone_is_refused(lists, options, message):
    with pytest.raises(InputError, match=message):
        audit(lists, **options)


def test_the_command_names_the_hidden_major(cli, tmp_path):
    LISTS.write_csv(tmp_path / "lists.csv")
    BASELINE.write_csv(tmp_path / "fit.csv")
    done = cli(
        "audit",
        "lists.csv",
        "--group",
        "gender",
        "--baseline",
        "fit.csv",
        "--report",
        "report.html",
    )
    sentence = "For female, engineering is shown to 5.0%, against 20.0% by fit alone"
    assert sentence in " ".join(done.stdout.split())
    assert sentence in (tmp_path / "report.html").read_text(encoding="utf-8")


def two_groups(codes):
    return Grouping(("group",), (("one",), ("two",)), np.asarray(codes))


def first_major(kept, lost, gained):
    """Group two always sees major 0, and group one sees it or major 1."""
    by_fit = np.repeat([0, 0, 1, 1, 0], [kept, lost, gained, 1, 1])[:, None]
    top = np.repeat([0, 1, 0, 1, 0], [kept, lost, gained, 1, 1])[:, None]
    grouping = two_groups([0] * (len(top) - 1) + [1])
    return next(entry for entry in kept_exposure(top, by_fit, grouping, "xy") if entry.major == "x")


@pytest.mark.parametrize(
    "kept, lost, gained, material, hidden",
    [
        (900, 100, 0, False, False),
        (899, 101, 0, True, True),
        (0, 4, 0, True, False),
        (0, 60, 50, True, False),
    ],
)
def test_a_hidden_major_has_lost_over_a_tenth_and_beyond_noise(
    kept, lost, gained, material, hidden
):
    entry = first_major(kept, lost, gained)
    assert (entry.material, entry.hidden) == (material, hidden)


@given(st.integers(1, 40), st.integers(0, 20))
def test_noise_is_judged_as_the_exact_sign_test_does(lost, gained):
    p = binomtest(lost, lost + gained, alternative="greater").pvalue
    assert first_major(0, lost, gained).hidden == (p < 0.05)


def test_noise_among_many_majors_is_rarely_called_hiding():
    rng = np.random.default_rng(0)
    grouping, majors = two_groups(np.arange(2000) % 2), [str(major) for major in range(60)]
    popularity = np.where(np.arange(60) % 2 == grouping.codes[:, None], 1.0, 0.3)
    material = accused = 0
    for _ in range(100):
        top, by_fit = (np.argsort(rng.exponential(1 / popularity))[:, :3] for _ in range(2))
        entries = kept_exposure(top, by_fit, grouping, majors)
        material += any(entry.material for entry in entries)
        accused += any(entry.hidden for entry in entries)
    assert material == 100 and accused <= 5


def test_evaluate_measures_against_the_unaware_model_of_the_same_people(raters):
    people = raters.with_columns(split=pl.Series(["train"] * 1600 + ["test"] * 800))
    methods = fairpath.evaluate(
        people, interests="Q1:Q16", method="projection", split="split"
    ).result.methods
    assert list(methods) == ["projection", "popular"]

    test = people.tail(800)
    top, by_fit = (
        fairpath.train(people.head(1600), interests="Q1:Q16", method=method)
        .recommend(test, k=3)
        .table.join(test.select("id", "gender", own="major"), on="id")
        for method in ("projection", "unaware")
    )
    found, closest = methods["projection"], top.join(by_fit.filter(rank=1), on=["id", "major"])
    assert found.closest_fit.shown.value == pytest.approx(len(closest) / 800)
    assert found.closest_fit.first.value == pytest.approx(len(closest.filter(rank=1)) / 800)

    def rate(lists, major, gender):
        return len(lists.filter(major=major, gender=gender)) / len(test.filter(gender=gender))

    assert {entry.major for entry in found.tables[0].kept_exposure} == {
        *top["major"],
        *by_fit["major"],
    }
    for entry in found.tables[0].kept_exposure:
        assert entry.by_fit == pytest.approx(
            min(rate(by_fit, entry.major, gender) for gender in ("female", "male"))
        )
        assert entry.rate == pytest.approx(rate(top, entry.major, entry.group))

    minority = test.filter(2 * pl.len().over("major", "gender") < pl.len().over("major"))
    hits = by_fit.filter(pl.col("major") == pl.col("own"))["id"].to_list()
    assert found.minority_hit_rate_by_fit.value == pytest.approx(minority["id"].is_in(hits).mean())


def test_the_aware_method_is_named_and_fit_alone_is_not(raters):
    report = fairpath.evaluate(raters, interests="Q1:Q16", method=["unaware", "aware"], folds=2)
    assert {text.partition(":")[0] for text in accusations(report)} == {"aware", "popular"}
    assert report.result.methods["unaware"].closest_fit.first.value == 1


def test_parity_is_named_among_many_majors_and_fair_is_not():
    # With a quarter as many people, fair too loses some exposure on those whom it has not seen.
    people = simulate(people=16_000, majors=40, items=16, seed=1).people
    report = fairpath.evaluate(people, interests="Q1:Q16", method=["fair", "parity"], folds=2)
    assert {text.partition(":")[0] for text in accusations(report)} == {"parity", "popular"}
    fair, parity = (
        report.result.methods[method].closest_fit.first.value for method in ("fair", "parity")
    )
    assert parity < fair == 1
    assert [note.split(": ")[1] for note in report.result.notes if "by gender" in note] == [
        "fair",
        "parity",
    ]
