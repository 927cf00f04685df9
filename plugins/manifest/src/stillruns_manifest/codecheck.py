"""codecheck.yml (specification 1.0): the files that a check must recreate, and the paper."""

from typing import ClassVar

from attrs import frozen

from stillruns_manifest.notes import Notes
from stillruns_manifest.reading import Reader
from stillruns_manifest.records import Entry, Manifest, Paper


@frozen(kw_only=True)
class _Output(Entry):
    short: ClassVar[str] = "file"
    file: str
    comment: str = ""


@frozen(kw_only=True)
class _Paper(Entry):
    short: ClassVar[str] = "reference"
    title: str = ""
    reference: str = ""


@frozen(kw_only=True)
class _Codecheck(Entry):
    manifest: tuple[_Output, ...] = ()
    paper: _Paper = _Paper()


def read_codecheck(document: object, notes: Notes) -> Manifest:
    read = Reader(notes, extra_keys=True).record(document, _Codecheck)
    if not read.manifest:
        message = f"{notes.path} lists no files under `manifest`."
        notes.warn("manifest-key", message, None, "List each output as `- file: PATH`.")
    notes.comments.update({output.file: output.comment for output in read.manifest})
    return Manifest(
        title=read.paper.title,
        paper=Paper(doi=read.paper.reference, line=read.paper.line),
        expected=tuple(output.file for output in read.manifest),
    )
