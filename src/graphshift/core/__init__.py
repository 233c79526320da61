"""The graph container, the estimator base, labels, errors and the model file."""
