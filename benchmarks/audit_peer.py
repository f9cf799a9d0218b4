"""Aequitas on a Parquet file. Each line of input starts one audit, whose seconds are printed."""

import sys
from timeit import timeit

import pandas as pd
from aequitas.bias import Bias
from aequitas.group import Group
from pyarrow import parquet

frame = pd.DataFrame(parquet.read_table(sys.argv[1]).to_pydict())


def audit():
    crosstabs, _ = Group().get_crosstabs(frame)
    Bias().get_disparity_predefined_groups(crosstabs, frame, {"sex": "male", "race": "White"})


for _ in sys.stdin:
    print("seconds", timeit(audit, number=1), flush=True)
