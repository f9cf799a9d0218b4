"""Whether leaving a group column out keeps the group out of a model.

`people` draws and splits a sample, `features` reads its columns, and `models` learns from them.
`leakage`, `unawareness` and `individual` are the three tests.
"""
