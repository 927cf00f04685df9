"""Git LFS objects, through the batch API. Where they are kept is the artifact's word."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import requests
from attrs import asdict, evolve, frozen
from dulwich.config import ConfigFile

from stillruns.api import FetchError
from stillruns_git.access import Access, status_of
from stillruns_git.address import Address, as_https, parse_remote
from stillruns_git.remote import Remote

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*"
)
_MEDIA_TYPE = "application/vnd.git-lfs+json"
_BATCH = 100
_CHUNK = 2**20


@frozen(order=True)
class Pointer:
    oid: str
    size: int


def parse_pointer(data: bytes) -> Pointer | None:
    match = _POINTER.fullmatch(data) if len(data) < 1024 else None
    return Pointer(match[1].decode(), int(match[2])) if match else None


class LfsStore:
    """One repository's objects, each kept only if its size and hash are the pointer's."""

    def __init__(self, remote: Remote, config: ConfigFile, access: Access) -> None:
        self.failures: dict[Pointer, str] = {}
        self._remote, self._config, self._access = remote, config, access
        self._folder = access.session.scratch("lfs")
        access.closing.callback(self._clear)

    def download(self, pointers: Collection[Pointer]) -> None:
        self._access.reserve(sum(pointer.size for pointer in pointers))
        self._access.session.progress(f"Downloading LFS files of {self._remote.address.shown}")
        wanted = [pointer for pointer in sorted(pointers) if not self._copy_local(pointer)]
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            with self._trying(batch):
                answers = self._ask(batch)
                for pointer in batch:
                    with self._trying([pointer]):
                        self._get(pointer, answers.get(pointer.oid, {}))

    def chunks(self, pointer: Pointer) -> Iterator[bytes]:
        return _read(self._folder / f"{pointer.oid}-{pointer.size}")

    @cached_property
    def _endpoint(self) -> Address:
        for section, key in (((b"lfs",), b"url"), ((b"remote", b"origin"), b"lfsurl")):
            with suppress(KeyError):
                return parse_remote(self._config.get(section, key).decode(errors="replace"))
        if self._usual_endpoint is None:
            raise FetchError("The local repository does not hold it.")
        return self._usual_endpoint

    @cached_property
    def _usual_endpoint(self) -> Address | None:
        address = self._remote.address
        if address.scheme == "file":
            return None
        address = address if address.scheme.startswith("http") else as_https(address)
        return evolve(address, url=f"{address.url.removesuffix('.git')}.git/info/lfs")

    @cached_property
    def _http(self) -> requests.Session:
        usual = self._usual_endpoint.url if self._usual_endpoint else ""
        return self._access.http(self._remote.address, from_artifact=True, also=usual)

    @contextmanager
    def _trying(self, pointers: Iterable[Pointer]) -> Iterator[None]:
        try:
            with self._access.reaching("The LFS server"):
                yield
        except FetchError as error:
            self.failures.update(dict.fromkeys(pointers, str(error)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.failures.update(dict.fromkeys(pointers, "The LFS server's answer is malformed."))

    def _ask(self, batch: list[Pointer]) -> dict[str, Any]:
        body = {"operation": "download", "transfers": ["basic"], "objects": [*map(asdict, batch)]}
        headers = {"Accept": _MEDIA_TYPE, "Content-Type": _MEDIA_TYPE}
        url, text = f"{self._endpoint.url}/objects/batch", b""
        for chunk in self._request("POST", url, headers, json.dumps(body)):
            text += chunk
            if len(text) > self._access.limits.text_file:
                raise FetchError("The LFS server's answer is too long.")
        return {answer["oid"]: answer for answer in json.loads(text)["objects"]}

    def _get(self, pointer: Pointer, answer: dict[str, Any]) -> None:
        action = (answer.get("actions") or {}).get("download")
        if not action:
            said = (answer.get("error") or {}).get("message") or "no download is offered"
            raise FetchError(f"The LFS server said: {self._access.quote(str(said))}.")
        self._keep(pointer, self._request("GET", action["href"], action.get("header") or {}))

    def _request(
        self, method: str, url: str, headers: dict[str, str], body: str | None = None
    ) -> Iterator[bytes]:
        is_signed = any(name.lower() == "authorization" for name in headers)
        auth = None if is_signed else self._access.auth(self._endpoint, url)
        with self._http.request(
            method, url, headers=headers, data=body, auth=auth, stream=True
        ) as response:
            if response.status_code != 200:
                raise FetchError(f"The LFS server answered {status_of(response)}.")
            yield from response.iter_content(_CHUNK)

    def _copy_local(self, pointer: Pointer) -> bool:
        if folder := self._remote.lfs_folder:
            with suppress(OSError, FetchError):
                self._keep(
                    pointer, _read(folder / pointer.oid[:2] / pointer.oid[2:4] / pointer.oid)
                )
                return True
        return False

    def _keep(self, pointer: Pointer, chunks: Iterable[bytes]) -> None:
        checksum, size = hashlib.sha256(), 0
        with open(self._folder / f"{pointer.oid}-{pointer.size}", "wb") as file:
            for chunk in chunks:
                if (size := size + len(chunk)) > pointer.size:
                    break
                self._access.spend(len(chunk))
                checksum.update(chunk)
                file.write(chunk)
        if Pointer(checksum.hexdigest(), size) != pointer:
            raise FetchError("What was sent does not have the pointer's size and SHA-256.")

    def _clear(self) -> None:
        for file in self._folder.iterdir():
            file.unlink()


def _read(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")
