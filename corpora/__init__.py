"""The sample corpus, installed as smt.corpora."""
