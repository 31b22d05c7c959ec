"""Files, vocabularies and the integer corpus."""
