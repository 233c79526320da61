"""The default method, and the estimate of its accuracy."""
