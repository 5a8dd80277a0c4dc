"""The decomposition paper: its experiments, tables and claims."""
