"""Fairness measures for decisions and ranked lists, whatever system made them."""
