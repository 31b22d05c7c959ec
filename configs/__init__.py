"""The system presets and experiments, installed as smt.configs."""
