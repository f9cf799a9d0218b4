"""Recommending majors.

A `model` turns answers to an `instrument`, and marked subjects, into a balanced list. `training`
fits one, `starter` is the one that ships, `colleges` narrows one to a college's majors, and
`advising` uses one. `recommender` is their public face.
"""
