"""The frozen records that move through the pipeline. Paths in an artifact are relative, with `/`."""
