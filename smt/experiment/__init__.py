"""Whole systems: their settings, training, translation and storage, and experiments that compare them."""
