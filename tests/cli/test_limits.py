"""Refusals under a cap on memory and processor time, and earlier output under a full disk or an interrupt."""

import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.tables.writing import write_table

resource = pytest.importorskip("resource", reason="process limits need a POSIX system")


def limited(folder, limits, *arguments):
    def apply():
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    # Each thread reserves memory, so the cap must not depend on the number of cores.
    threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS"], "2")
    command = [sys.executable, "-B", "-m", "fairpath", *map(str, arguments)]
    done = subprocess.run(
        command,
        cwd=folder,
        preexec_fn=apply,
        env=os.environ | threads,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def oversized(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("oversized"), np.random.default_rng(0), 200_000
    labels = {
        name: rng.integers(count, size=rows)
        for name, count in {"q": 5, "d": 2, "a": 60, "b": 60, "many": 6000}.items()
    }
    labels["q"] += 1
    pl.DataFrame(
        {"id": range(rows), "gender": labels["d"], "major": labels["q"], **labels}
    ).write_csv(folder / "p.csv")
    (folder / "wide.csv").write_text(
        ",".join(f"c{n}" for n in range(30_000)) + "\n" + ",".join("1" * 30_000)
    )
    with (folder / "huge.csv").open("w") as file:
        file.truncate(5 * 10**9)  # sparse, so it takes no room
    return folder


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train p.csv --interests q --group id -o m", "looks like an id"),
        ("evaluate p.csv --interests q --group id", "looks like an id"),
        ("audit p.csv --decision d --group id", "looks like an id"),
        ("proxies p.csv --group id", "looks like an id"),
        ("train p.csv --interests q --group a --group b -o m", "limit is 2,000"),
        ("audit p.csv --decision d --group a --group b", "limit is 2,000"),
        ("train p.csv --interests q --major many -o m", "limit is 5,000"),
        ("recommend wide.csv", "20,000"),
        ("study analyze huge.csv", "limit is 4 GB"),
    ],
)
def test_input_past_a_limit_is_refused_cheaply(oversized, command, message):
    assert message in limited(
        oversized, {resource.RLIMIT_DATA: 2 * 10**9, resource.RLIMIT_CPU: 20}, *command.split()
    )


@pytest.mark.parametrize(
    "command",
    [
        "train p.csv --interests Q1:Q16 -o kept.fairpath",
        "audit p.csv --group gender --decision Q1 --threshold 3 --json kept.json",
        *(f"recommend p.csv --model m -o kept.{kind}" for kind in ("csv", "xlsx", "parquet")),
    ],
)
def test_a_full_disk_leaves_earlier_output_whole(raters, tmp_path, command):
    raters.write_csv(tmp_path / "p.csv")
    fairpath.train(raters, interests="Q1:Q16").save(tmp_path / "m")
    (tmp_path / command.split()[-1]).write_text("earlier work")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "Cannot write kept." in limited(
        tmp_path, {resource.RLIMIT_FSIZE: 2000}, *command.split()
    )
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_interrupt_leaves_earlier_output_whole(raters, tmp_path, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    (tmp_path / "kept.csv").write_text("earlier work")
    monkeypatch.setattr(os, "fsync", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_table(raters, tmp_path / "kept.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("kept.csv", "earlier work")
    ]
