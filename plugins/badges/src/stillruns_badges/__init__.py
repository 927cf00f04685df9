"""Maps a report's evidence to badges, by schemes kept as data."""

from stillruns.api import BadgeMapper, Config, hookimpl


@hookimpl
def stillruns_badge_mappers(config: Config) -> list[BadgeMapper]:
    from stillruns_badges.mapper import SchemeMapper
    from stillruns_badges.schemes import Scheme

    schemes = config.section("badges", dict[str, Scheme])
    return [SchemeMapper(key, scheme) for key, scheme in schemes.items() if scheme.enabled]
