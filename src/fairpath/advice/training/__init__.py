"""Fitting a model to past students: reading them, choosing questions, and balancing the lists."""
