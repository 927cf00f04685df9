"""Fetches one commit of a git repository, and dates a checkout by its history."""

from stillruns.api import Detector, Fetcher, hookimpl


@hookimpl
def stillruns_fetchers() -> list[Fetcher]:
    from stillruns_git.components import GitFetcher

    return [GitFetcher()]


@hookimpl
def stillruns_detectors() -> list[Detector]:
    from stillruns_git.components import CheckoutDate

    return [CheckoutDate()]
