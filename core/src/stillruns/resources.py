"""Data that ships with stillruns: config/, images/, schemas/ and the examples."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def data_path(name: str) -> Path:
    """Find shipped data in the installed package or, for an editable install, in the checkout."""
    packed = _PACKAGE / "_data"
    return ((packed if packed.is_dir() else _PACKAGE.parents[2]) / name).resolve(strict=True)
