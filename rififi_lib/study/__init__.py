"""What the notebooks need: data sets, baselines, experiments and their stored results."""
