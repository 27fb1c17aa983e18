"""Training models on splits: the plan, the inputs, tuning, thresholds and calibration."""
