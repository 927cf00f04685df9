"""Naming the cause of a Python error, and proposing mends."""
