"""Full-size runs and benchmarks. Not part of the installed package."""
