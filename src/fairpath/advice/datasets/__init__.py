"""People to try things on: synthetic cohorts, and public data sets."""
