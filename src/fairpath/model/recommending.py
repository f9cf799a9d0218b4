"""From tables of people to a table of recommendations."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.data.cohort import read_ids
from fairpath.data.groups import read_groupings
from fairpath.data.interests import Interests
from fairpath.data.labels import counted, some
from fairpath.data.likes import liker_column, read_likes
from fairpath.data.ratings import YES_OR_NO, read_ratings
from fairpath.data.table import Table
from fairpath.errors import InputError
from fairpath.model.explain import Reason, explain, is_explainable
from fairpath.model.model import Model


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Recommendations:
    table: pl.DataFrame  # id, rank, major, score; with explanations also fit_rank and reasons
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def read_newcomers(
    model: Model, people: Table | None, likes: Table | None, id_column: str
) -> tuple[pl.Series, Interests, list[str]]:
    """Ids, interests in the model's items, and notes on what was left out."""
    if model.scale is None or (likes is not None and model.scale == YES_OR_NO):
        if likes is None:
            raise InputError("This model was trained on likes. Give a table of id, item with --likes.")
        listed = (
            likes.text(liker_column(likes, id_column)).drop_nulls()
            if people is None
            else read_ids(people, id_column, required=True)
        )
        ids = listed.unique(maintain_order=True)
        every_like, notes = read_likes(likes, id_column, ids)
        known = every_like.about(model.items)
        if not known.matrix.nnz:
            raise InputError(
                f"{likes.name} has no item that the model knows, such as {some(model.items, 3)}. Check the items' "
                "names."
            )
        if model.scale and len(only_others := ids.filter((known.per_person() == 0) & (every_like.per_person() > 0))):
            notes.append(f"Taken to answer no to every question, as they like only other items: {some(only_others)}.")
        if unseen := every_like.matrix.nnz - known.matrix.nnz:
            notes.append(f"Skipped {counted(unseen, 'like')} of items that the model does not know.")
        return ids, model.view(every_like), notes

    if people is None or likes is not None:
        raise InputError(f"This model reads ratings, not likes. Give a table with the columns {some(model.items)}.")
    # Row numbers under the name `id` would be joined to a column such as `Student ID`, and land on the wrong people.
    has_own_ids = any(re.search(r"(\b|_)(?i:id)(\b|_)|[a-z]I[dD]\b", column) for column in people.columns)
    ids = read_ids(people, id_column, required=has_own_ids)
    present = [item for item in model.items if people.has(item)]
    absent = [item for item in model.items if not people.has(item)]
    if len(present) < model.fewest_answers:
        raise InputError(
            f"{people.name} has {len(present)} of the model's {len(model.items)} questions, and a list takes at least "
            f"{model.fewest_answers}. Add the columns {some(absent)}."
        )
    ratings = replace(read_ratings(people, present, model.scale), items=tuple(present)).about(model.items)
    notes = [f"{people.name} has no column for {some(absent)}; they count as unanswered."] if absent else []
    if not people.has(id_column):
        notes.append(f"{people.name} has no id column, so people go by their row numbers.")
    return ids, ratings, notes


def recommend(
    model: Model, people: Table | None, likes: Table | None, *, id_column: str, k: int, explained: bool
) -> Recommendations:
    if k < 1:
        raise InputError(f"-k must be at least 1, not {k}.")
    ids, interests, notes = read_newcomers(model, people, likes, id_column)
    usable, answered = model.can_rank(interests), interests.per_person()
    skipped = tuple(Skipped(ids[int(at)], _too_few(model, answered[at])) for at in np.flatnonzero(~usable))
    if not usable.any():
        reasons = some((f"{person.id} ({person.reason})" for person in skipped), 3)
        raise InputError(f"Nobody has enough known interests for a list: {reasons}. Check the answers and item names.")
    rows = np.flatnonzero(usable)
    interests = interests.take(rows)

    grouping = None
    if model.group_heads:
        if people and all(map(people.has, model.group_columns)):
            grouping = read_groupings(people, model.group_columns)[-1].take(rows)
        else:
            notes.append(f"Without a column for {some(model.group_columns)}, everyone gets the debiased list.")
    profiles = model.profile(interests, grouping)
    ranking = model.rank(profiles, k)
    k = ranking.majors.shape[1]
    columns = {
        "id": ids.gather(np.repeat(rows, k)),
        "rank": pl.Series(np.tile(np.arange(1, k + 1), len(rows))),
        "major": pl.Series(model.majors).gather(ranking.majors.ravel()),
        "score": pl.Series(ranking.scores.ravel()),
    }
    if explained:
        columns["fit_rank"] = pl.Series(ranking.fit_ranks.ravel())
        if is_explainable(model):
            columns["reasons"] = pl.Series(
                "; ".join(map(_in_words, explanation.reasons(model.items, place)))
                for explanation in explain(model, interests, profiles, ranking.majors)
                for place in range(k)
            )
        else:
            notes.append(f"The {model.method} method's scores do not split over answers, so there are no reasons.")
    table = pl.DataFrame(columns)
    if model.synthetic or (people and people.is_synthetic()):
        table = table.with_columns(synthetic=pl.lit("yes"))
        notes.append("These lists rest on synthetic data.")
    return Recommendations(table, skipped, tuple(notes))


def _too_few(model: Model, answered: int) -> str:
    if not answered:
        return "has no interest that the model knows"
    return f"answered {counted(answered, 'question')}, and a list takes {model.fewest_answers}"


def _in_words(reason: Reason) -> str:
    answer = "" if reason.answer is None else f" = {reason.answer:g}"
    return f"{reason.item}{answer} (+{reason.effect:.2f})"
