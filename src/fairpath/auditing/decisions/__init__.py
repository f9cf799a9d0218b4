"""Auditing a classifier's decisions, and the scores behind them.

`input` opens the table where it lives, and `counts` reduces it to people by group, decision and
outcome. `groups`, `criteria`, `strata`, `scores` and `models` work from such counts alone.
`findings` says what their figures amount to, and `report` lays it all out.
"""
