"""The frozen records of the pipeline. Paths in an artifact are relative, with `/`."""
