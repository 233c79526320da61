"""Suites, the runner, tables and figures."""
