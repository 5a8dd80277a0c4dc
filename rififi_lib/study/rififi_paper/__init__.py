"""The RIFIFI paper: its tables and claims. `stand_ins` has the experiments on its generated data."""
