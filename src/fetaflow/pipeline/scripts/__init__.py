"""A script for each rule. `run` takes the job's inputs (cache entries) and settings, and returns a Result."""
