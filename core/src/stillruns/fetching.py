"""From a reference to a tree, through the fetcher that recognises it."""

from attrs import evolve

from stillruns.errors import FetchError, ToolError, UsageError
from stillruns.plugins import boundary
from stillruns.protocols import Fetcher
from stillruns.records.source import Artifact, Reference
from stillruns.session import Session
from stillruns.text import redact


def fetch_artifact(reference: Reference, session: Session) -> Artifact:
    fetcher = _choose(reference, session.plugins.all(Fetcher))
    session.progress(f"Fetching {redact(reference.text)}")
    with boundary(fetcher.name):
        artifact = fetcher.fetch(reference, session)
    source = artifact.source
    source = evolve(source, reference=redact(source.reference), fetcher=fetcher.name)
    return evolve(artifact, source=source)


def _choose(reference: Reference, fetchers: list[Fetcher]) -> Fetcher:
    willing = []
    for fetcher in fetchers:
        with boundary(fetcher.name):
            willing += [fetcher] if fetcher.recognises(reference) else []
    if not willing:
        names = ", ".join(sorted(fetcher.name for fetcher in fetchers)) or "none"
        error = UsageError if reference.trusted else FetchError
        raise error(f"No fetcher recognises {redact(reference.text)!r} (enabled: {names}).")
    if len(willing) > 1 and willing[0].priority == willing[1].priority:
        raise ToolError(
            f"The fetchers {willing[0].name!r} and {willing[1].name!r} both claim this "
            "reference, with the same priority. Disable one."
        )
    return willing[0]
