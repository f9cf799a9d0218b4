"""`fairpath train` against scikit-learn, on a synthetic cohort of the paper's size."""

import pickle
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import FAIRPATH, PAPER_SIZE, run
from train_peer import like_matrix

import fairpath
from fairpath.advice.datasets.synthetic import simulate

HELD_OUT = 5_000


def ndcg_at_10(lists, own):
    return float(((lists == own[:, None]) @ (1 / np.log2(np.arange(2, 12)))).mean())


def main(folder, seed):
    everyone = PAPER_SIZE["people"] + HELD_OUT
    likes = PAPER_SIZE["likes"] * everyone // PAPER_SIZE["people"]
    made = simulate(**PAPER_SIZE | {"people": everyone, "likes": likes}, seed=seed)
    shuffled = made.people.sample(fraction=1, shuffle=True, seed=seed)
    test, train = shuffled.head(HELD_OUT), shuffled.tail(-HELD_OUT)
    people, liked, model = folder / "people.csv", folder / "likes.csv", folder / "model"
    train.write_csv(people)
    made.likes.join(train, on="id", how="semi").write_csv(liked)
    test_likes, own = made.likes.join(test, on="id", how="semi"), test["major"].to_numpy()

    script = Path(__file__).with_name("train_peer.py")
    peer = run(sys.executable, script, people, liked, model, repeats=3)
    pipeline, items = pickle.loads(model.read_bytes())
    scores = pipeline.decision_function(like_matrix(test_likes, test["id"], items))
    theirs = ndcg_at_10(pipeline.classes_[np.argsort(-scores)[:, :10]], own)
    print(f"Synthetic: {len(train):,} people to train, {HELD_OUT:,} others to test")
    print(f"scikit-learn: {peer}, NDCG@10 {theirs:.4f}")

    for options in (("--popularity", "1"), ()):
        cost = run(*FAIRPATH, "train", people, "--likes", liked, *options, "-o", model, repeats=3)
        lists = fairpath.load(model).recommend(test, likes=test_likes, k=10).table
        gains = (
            lists.join(test, on=["id", "major"])
            .select((1 / (pl.col("rank") + 1).log(2)).sum())
            .item()
        )
        print(
            f"{' '.join(('fairpath train', *options))}: {cost}, {peer.seconds / cost.seconds:.1f} "
            f"times as fast, NDCG@10 {gains / HELD_OUT:.4f} ({gains / HELD_OUT / theirs:.0%} of "
            "theirs)"
        )
    print(f"fairpath --help: {run(*FAIRPATH, '--help', repeats=5)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), seed=int(sys.argv[1]) if sys.argv[1:] else 0)
