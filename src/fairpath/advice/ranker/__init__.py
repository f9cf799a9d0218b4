"""The fair rule, for the scores of any recommender."""
