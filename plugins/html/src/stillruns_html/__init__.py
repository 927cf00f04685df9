"""Writes the report as one self-contained web page."""

from stillruns.api import Reporter, hookimpl


@hookimpl
def stillruns_reporters() -> list[Reporter]:
    from stillruns_html.page import HtmlReporter

    return [HtmlReporter()]
