"""Times minictk as ratios to baselines in the same run."""
