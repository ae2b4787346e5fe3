"""Splits, scores and intervals, on arrays."""
