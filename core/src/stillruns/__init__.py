"""stillruns checks whether a research artifact still runs."""
