"""Writes the report as Markdown."""

from stillruns.api import Reporter, hookimpl


@hookimpl
def stillruns_reporters() -> list[Reporter]:
    from stillruns_markdown.document import MarkdownReporter

    return [MarkdownReporter()]
