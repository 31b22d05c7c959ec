"""The stages of benchmark.py. Each runs the peers and then `smt` on the same job, and gives named rows of figures."""
