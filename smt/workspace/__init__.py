"""Where heavy work runs and its data lies: within a memory budget, spilling to disk, and perhaps on a cluster."""

from smt.workspace.opening import Cluster, open_workspace

__all__ = ["Cluster", "open_workspace"]
