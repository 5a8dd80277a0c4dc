"""Our numbers beside the published ones, and the verdict on each claim."""
