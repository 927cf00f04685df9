"""Building Python environments."""
