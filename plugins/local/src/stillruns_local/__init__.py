"""Fetches folders, archives and single files on this machine."""

from stillruns.api import Fetcher, hookimpl


@hookimpl
def stillruns_fetchers() -> list[Fetcher]:
    from stillruns_local.fetcher import LocalFetcher

    return [LocalFetcher()]
