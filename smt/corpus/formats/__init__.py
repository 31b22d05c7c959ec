"""Translators' file formats: pairs read from them and written to them, and their empty targets filled."""
