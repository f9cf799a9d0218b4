"""A rule of each version, fitted to synthetic people, keeps giving the same decisions and lots."""

from pathlib import Path

import polars as pl
import pytest

import fairpath


@pytest.mark.parametrize("name", ["rule-1/decided.csv", "rule-1/lots.csv", "rule-2/lots.csv"])
def test_a_stored_rule_decides_as_it_did(name):
    path = Path(__file__).parent / name
    decided = pl.read_csv(path)
    again = fairpath.decide(decided.drop("decision"), rule=path.with_name("rule.json"))
    assert again.table.rows() == decided.rows()
    assert any("Drew lots" in note for note in again.notes)
