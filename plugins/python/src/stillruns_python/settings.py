"""The `pins.python` section of the configuration. config/pins.yaml explains each key."""

from datetime import date

from attrs import frozen

from stillruns.api import Config


@frozen
class Settings:
    default: str
    versions: dict[str, date]
    beside_interpreter: tuple[str, ...]
    kernel: str
    fallback_dates: tuple[date, ...]
    never_build: tuple[str, ...]
    from_conda: dict[str, str]
    imports: dict[str, str]
    common: tuple[tuple[str, ...], ...]


def read_settings(config: Config) -> Settings:
    return config.section("pins.python", Settings)
