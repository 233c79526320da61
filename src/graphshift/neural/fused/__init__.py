"""The CPU backend: compiled kernels with hand-written gradients, and no array of edges by width.

Each kernel shares `Batch.lanes`, runs of whole graphs, among its threads. Nothing is written across a
graph's bounds, so there are no atomics and the results do not depend on the number of threads.
"""
