"""`fairpath questionnaire` on a synthetic cohort of the paper's size, with its LDA route beside bare tomotopy."""

import sys
import tempfile
from pathlib import Path

from measuring import FAIRPATH, PAPER_SIZE, run

from fairpath.advice.datasets.synthetic import simulate
from fairpath.advice.training.topics import ITERATIONS, TOPICS, WORKERS

BARE = f"""
import sys, polars as pl, tomotopy
model = tomotopy.LDAModel(k={TOPICS}, min_df=5, seed=0)
for (items,) in pl.read_csv(sys.argv[1]).group_by("id").agg("item").select("item").iter_rows():
    model.add_doc(items)
model.train({ITERATIONS}, workers={WORKERS})
[model.get_topic_words(topic) for topic in range({TOPICS})]
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        people, likes = Path(folder, "people.csv"), Path(folder, "likes.csv")
        made = simulate(**PAPER_SIZE, seed=1)
        made.people.write_csv(people)
        made.likes.write_csv(likes)
        command = (
            *FAIRPATH,
            "questionnaire",
            people,
            "--likes",
            likes,
            "-o",
            Path(folder, "questions.csv"),
        )
        print(f"The default: {run(*command, repeats=3)}")
        ours, bare = run(*command, "--way", "topics"), run(sys.executable, "-c", BARE, likes)
        print(f"Topics: {ours}. Bare tomotopy: {bare}. Ratio {ours.seconds / bare.seconds:.2f}.")
