"""Addresses that the code reads, downloaded beforehand so that the run can stay offline."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from stillruns.api import (
    Environment,
    FetchError,
    Mount,
    Need,
    Site,
    format_size,
    http_session,
    shorten,
)

_MOST = 100


def with_downloads(environment: Environment, needs: Sequence[Need], site: Site) -> Environment:
    """Take only addresses that are spelled out in the code, so that a run can send nothing."""
    urls = list(dict.fromkeys(need.value for need in needs if need.kind == "url"))[:_MOST]
    folder, served, notes = site.session.scratch("urls"), {}, []
    budget = int(site.session.limits.download)
    for number, url in enumerate(urls):
        site.session.progress(f"Downloading {url}")
        try:
            sha256, size = _download(url, folder / str(number), budget, site)
        except (FetchError, OSError) as error:
            notes.append(f"{url} could not be downloaded: {shorten(str(error), 120)}")
            continue
        served[url], budget = str(number), budget - size
        notes.append(f"{url} was served from a copy with SHA-256 {sha256}.")
    (folder / "index.json").write_text(json.dumps(served))
    for file in folder.iterdir():
        file.chmod(0o644)
    mounts = (*environment.mounts, Mount(folder, "/env/urls"))
    return evolve(environment, mounts=mounts, notes=(*environment.notes, *notes))


def _download(url: str, file: Path, budget: int, site: Site) -> tuple[str, int]:
    sha256 = hashlib.sha256()
    with http_session(site.session.limits, trusted=False) as http, file.open("wb") as copy:
        response = http.get(url, stream=True)
        response.raise_for_status()
        for chunk in response.iter_content(2**20):
            if copy.tell() + len(chunk) > budget:
                copy.truncate(0)
                raise FetchError(f"it is larger than the {format_size(budget)} that is left")
            sha256.update(chunk)
            copy.write(chunk)
        return sha256.hexdigest(), copy.tell()
