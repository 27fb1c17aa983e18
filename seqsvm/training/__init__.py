"""Running splits: tuning, thresholds, calibration and learned kernel weights."""
