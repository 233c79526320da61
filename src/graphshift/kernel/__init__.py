"""DGL, the vector baselines and the yardstick: plain functions under thin estimators."""
