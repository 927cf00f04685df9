"""Reading code and requirement files, without running either."""
