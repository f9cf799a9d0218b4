"""`fairpath.audit` against Aequitas and Fairlearn, its memory, and how honest its intervals are.

Name the parts to run (speed, memory, honesty), or none for all. Aequitas needs pandas 2 and Python
3.13 or older, so `speed` takes the interpreter of its own environment:

    python3.13 -m venv aequitas-env && aequitas-env/bin/pip install aequitas pyarrow
    AEQUITAS_PYTHON=aequitas-env/bin/python python benchmarks/audit.py speed
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from subprocess import PIPE

import numpy as np
import pandas as pd
import polars as pl
from measuring import FAIRPATH, median_seconds, run

import fairpath

OPTIONS = {"group": ["sex", "race"], "decision": "score", "truth": "label_value"}


def decisions(rows, rng):
    truth = rng.random(rows) < 0.4
    return pl.DataFrame(
        {
            "sex": pl.Series(["female", "male"]).gather(rng.integers(2, size=rows)),
            "race": pl.Series(["Asian", "Black", "Hispanic", "Other", "White"]).gather(
                rng.integers(5, size=rows)
            ),
            "score": (rng.random(rows) < np.where(truth, 0.7, 0.2)).astype(int),
            "label_value": truth.astype(int),
        }
    )


def speed(rng, rounds=15):
    rows = decisions(1_000_000, rng)
    frame = pd.DataFrame(rows.to_dict(as_series=False))
    as_objects = frame.astype({"sex": object, "race": object})  # as pandas 2 holds text
    frames = {"pandas": frame, "pandas, text as objects": as_objects, "Polars": rows}
    peers, ours = [], {name: [] for name in frames}
    with tempfile.TemporaryDirectory() as folder:
        rows.write_parquet(path := Path(folder, "decisions.parquet"))
        command = [os.environ["AEQUITAS_PYTHON"], Path(__file__).with_name("audit_peer.py"), path]
        with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as peer:
            for _ in range(rounds):  # in turns, so that a busy machine slows each alike
                print(file=peer.stdin, flush=True)
                answer = next(line for line in peer.stdout if line.startswith("seconds"))
                peers.append(float(answer.split()[1]))
                for name, table in frames.items():
                    ours[name].append(median_seconds(partial(fairpath.audit, table, **OPTIONS), 1))
    print(f"A million synthetic rows, best of {rounds}:\n  Aequitas: {min(peers):.3f} s")
    for name, seconds in ours.items():
        print(f"  {name}: {min(seconds):.3f} s, {min(peers) / min(seconds):.1f} times as fast")
    print(f"  Fairlearn, once: {median_seconds(partial(fairlearn, frame), 1):.1f} s")


def fairlearn(frame):
    from fairlearn import metrics

    rates = (metrics.selection_rate, metrics.true_positive_rate, metrics.false_positive_rate)
    metrics.MetricFrame(
        metrics={rate.__name__: rate for rate in rates},
        y_true=frame["label_value"],
        y_pred=frame["score"],
        sensitive_features=frame[["sex", "race"]],
    )


def memory(rng):
    flags = ["--group", "sex", "--group", "race", "--decision", "score", "--truth", "label_value"]
    million = decisions(1_000_000, rng).lazy()
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "decisions.csv"), Path(folder, "decisions.parquet")
        pl.concat([million] * 35).sink_csv(csv)
        pl.concat([million] * 100).sink_parquet(parquet)
        files = {"35 million rows of CSV": csv, "100 million rows of Parquet": parquet}
        for name, path in files.items():
            command = (*FAIRPATH, "audit", path, *flags)
            print(f"{name}: {run(*command)}; as scores: {run(*command, '--threshold', 1)}")


def honesty(rng, studies=500):
    """A fair classifier with 20 groups, and an unfair one with two."""
    cells = pl.DataFrame(
        {"g": np.repeat(range(20), 4), "d": [1, 0, 1, 0] * 20, "t": [1, 1, 0, 0] * 20}
    )

    def audited(sizes, chances):
        counts = np.concatenate(
            [rng.multinomial(size, chance) for size, chance in zip(sizes, chances, strict=True)]
        )
        rows = cells.head(len(counts)).with_columns(n=counts)
        return fairpath.audit(rows, group="g", decision="d", truth="t", weight="n").result.tables[0]

    def covers(measure, truth):
        return measure.value is None or measure.low <= truth <= measure.high

    fair, unfair = [0.28, 0.12, 0.12, 0.48], [0.16, 0.24, 0.04, 0.56]
    for name, sizes in {
        "10": [10] * 20,
        "100": [100] * 20,
        "5 to 2,000": np.geomspace(5, 2000, 20).astype(int),
    }.items():
        tables = [audited(sizes, [fair] * 20) for _ in range(studies)]
        rates = np.mean([covers(g.selection_rate, 0.4) for table in tables for g in table.groups])
        errors = np.mean(
            [covers(g.true_positive_rate, 0.7) for table in tables for g in table.groups]
        )
        findings = np.mean(
            [any(c.verdict == "not met" for c in table.criteria.values()) for table in tables]
        )
        print(
            f"20 fair groups of {name}: coverage {rates:.1%} (selection), {errors:.1%} (TPR); convicted {findings:.1%}"
        )
    tables = [audited([200, 200], [fair, unfair]) for _ in range(4 * studies)]
    ratio = np.mean([covers(table.groups[1].impact_ratio, 0.5) for table in tables])
    gap = np.mean([covers(table.criteria["independence"].measure, 0.2) for table in tables])
    print(
        f"Two unequal groups of 200: coverage {ratio:.1%} (impact ratio), {gap:.1%} (parity gap, simultaneous)"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, honesty)}
    for name in sys.argv[1:] or parts:
        parts[name](np.random.default_rng(0))
