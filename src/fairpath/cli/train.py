from pathlib import Path
from typing import Annotated

from typer import Option

import fairpath
from fairpath.cli import options
from fairpath.cli.output import progress, say
from fairpath.data.writing import check_model_output


def train(
    people: options.People,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
    interests: options.Interests = None,
    likes: options.Likes = None,
    id: options.Id = "id",
    major: options.Major = "major",
    group: options.Groups = None,
    method: Annotated[str, Option(help=f"One of {options.METHOD_NAMES}.")] = "fair",
    popularity: options.Popularity = 0.5,
    questions: options.Questions = None,
    aliases: options.Aliases = None,
    scale: options.Scale = None,
    min_major: options.MinMajor = 3,
    negatives: options.Negatives = 5,
    seed: options.Seed = 0,
) -> None:
    """Fit a recommender to past students' interests and majors.

    Example: fairpath train people.csv --interests R1:C8 --group gender -o model.fairpath
    """
    check_model_output(output, (people, likes, aliases, questions))
    with progress() as step:
        recommender = fairpath.train(
            people,
            interests=interests,
            likes=likes,
            id=id,
            major=major,
            group=group,
            method=method,
            popularity=popularity,
            questions=questions,
            aliases=aliases,
            scale=scale,
            min_major=min_major,
            negatives=negatives,
            seed=seed,
            progress=step,
        )
    recommender.save(output)
    say(repr(recommender), f"Wrote {output}", stderr=False)
