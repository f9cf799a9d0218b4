"""The same audit wherever the rows live."""

import shutil
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fairpath

RNG = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "Sex ": RNG.choice(["F", "f ", "M", "", None], 500).tolist(),
        "band": RNG.choice([1, 2, None], 500).tolist(),
        "score": np.where(RNG.random(500) < 0.05, np.nan, RNG.random(500)),
        "hired": RNG.choice([True, False, None], 500).tolist(),
        "good": RNG.choice(["yes", "no", None], 500).tolist(),
        "tries": RNG.integers(4, 9, size=500),
        "who": RNG.choice([*range(200), None], 500).tolist(),
        "count": RNG.integers(4, size=500),
    }
)
REQUESTS = [
    {"group": ["sex", "band"], "decision": "hired", "truth": "good"},
    {
        "group": "sex",
        "decision": "score",
        "threshold": 0.4,
        "truth": "good",
        "given": "band",
        "sampling_weight": "count",
    },
    {"group": "sex", "decision": "good", "where": ["band=1", "band="], "missing": ["m", "9"]},
    {"group": "band", "decision": "score", "threshold": "median", "weight": "count"},
    {"group": "score", "bands": "score=0.3,0.6", "decision": "hired", "adverse": True},
    {"group": "sex", "decision": "count", "out_of": "tries", "missing": "band=2"},
    {"group": "sex", "decision": "hired", "given": "band", "id": "who", "missing": "9"},
]


def in_spark(path, request):
    sql = pytest.importorskip("pyspark.sql", reason="PySpark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    request.getfixturevalue("monkeypatch").setenv("SPARK_LOCAL_IP", "127.0.0.1")
    request.getfixturevalue("monkeypatch").setenv("PYSPARK_PYTHON", sys.executable)
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    session = (
        builder.config("spark.driver.host", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", 1)
        .getOrCreate()
    )
    request.addfinalizer(session.stop)
    return session.read.parquet(str(path))


ENGINES = {
    "parquet": lambda path, _: path,
    "csv": lambda path, _: ROWS.write_csv(path.with_suffix(".csv")) or path.with_suffix(".csv"),
    "lazy polars": lambda path, _: pl.scan_parquet(path),
    "pandas": lambda path, _: pd.DataFrame(ROWS.to_dict(as_series=False)),
    "categorical pandas": lambda path, _: pd.DataFrame(ROWS.to_dict(as_series=False)).astype(
        {"Sex ": "category", "good": "category"}
    ),
    "duckdb": lambda path, _: pytest.importorskip(
        "duckdb", reason="DuckDB is not installed"
    ).read_parquet(str(path)),
    "spark": in_spark,
}


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_gives_the_same_audit(engine, tmp_path, request):
    ROWS.write_parquet(tmp_path / "rows.parquet")
    source = ENGINES[engine](tmp_path / "rows.parquet", request)
    for options in REQUESTS:
        assert (
            fairpath.audit(source, **options).to_dict() == fairpath.audit(ROWS, **options).to_dict()
        )
