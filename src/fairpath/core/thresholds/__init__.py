"""Fair thresholds on anyone's scores.

`counts` holds the people, `goal` says what is wanted, and `search` chooses a `rule` from each
group's `menus`. Where the rule leaves a decision to chance, `lots` settles it.
"""
