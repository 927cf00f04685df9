"""Writing strangers' trees to disk: out of zip and tar archives, or member by member."""

from __future__ import annotations

import errno
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self

from attrs import evolve, frozen

from stillruns.errors import FetchError, ToolError
from stillruns.files import OUTPUT_MARKER, is_litter, join, parent
from stillruns.records.source import Finding
from stillruns.settings import Limits
from stillruns.text import printable, shorten
from stillruns.units import format_size

if TYPE_CHECKING:
    import tarfile
    import zipfile

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz")
_CHUNK = 2**20
_LONGEST_PATH = 4096
_MACOS_LITTER = re.compile(r"(^|/)(__MACOSX(/|$)|\.DS_Store$|\._)")
_PAPERWORK = re.compile(r"(?i)(read_?me|licen[cs]e|copying)([-_ ][^.]*)?(\.(md|txt|rst|pdf))?")
_NOT_ON_WINDOWS = re.compile(
    r'(?i)[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)'
)
_Kind = Literal["file", "folder", "link", "hard-link", "device"]


@frozen
class Unpacked:
    root: Path
    findings: tuple[Finding, ...] = ()
    date: str | None = None
    """The day of the newest file in the innermost archive."""


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def list_archive(archive: Path, limits: Limits) -> list[str]:
    """Name the files that `unpack` would write."""
    budget = _Budget(limits, _shown(archive.name))
    with _reading(archive, budget) as members:
        return [member.path for member in members if member.kind in ("file", "hard-link")]


def unpack(archive: Path, target: Path, limits: Limits) -> list[Finding]:
    """Unpack into `target`, keeping what is there already. Return what was left out."""
    return list(_unpack(archive, TreeWriter(target, limits, archive.name)).findings)


def unpack_artifact(source: Path, scratch: Callable[[str], Path], limits: Limits) -> Unpacked:
    """Find the root of an archive or folder, inside wrapper folders and lone archives.

    `scratch` makes an empty folder, as `Session.scratch` does. `source` is never written.
    """
    found = Unpacked(_unwrap(source) if source.is_dir() else source)
    budget = _Budget(limits, _shown(source.name))
    for depth in range(limits.archive_depth + 1):
        archive, paperwork = _lone_archive(found.root) if found.root.is_dir() else (source, [])
        if archive is None:
            break
        if depth == limits.archive_depth:
            message = f"{archive.name} was not opened: it lies inside {depth} other archives."
            fix = "Pack the files in one archive."
            note = Finding("archive-unopened", message, archive.name, severity="warning", fix=fix)
            return evolve(found, findings=(*found.findings, note))
        writer = TreeWriter(scratch("unpacked"), limits, archive.name)
        writer.budget = budget
        inner = _unpack(archive, writer)
        root = _unwrap(inner.root)
        folder = root.relative_to(inner.root).as_posix()
        _carry_over(paperwork, folder, writer)
        found = Unpacked(root, (*found.findings, *_rebase(inner.findings, folder)), inner.date)
    return found


class TreeWriter:
    """Writes members under one folder, within the limits, replacing nothing that it did not write.

    Links are made last, by `finish`, so that no write can pass through one.
    """

    def __init__(self, target: Path, limits: Limits, label: str) -> None:
        target.mkdir(parents=True, exist_ok=True)
        self.root = target.resolve()
        self.budget = _Budget(limits, _shown(label))
        self.written: set[str] = set()
        self._findings: list[Finding] = []
        self._folders = {"."}
        self._links: dict[str, str] = {}

    def folder(self, path: str) -> None:
        with self._placing(path) as path:
            self._make_folders(path)

    def file(
        self,
        path: str,
        chunks: Iterable[bytes],
        executable: bool = False,
        time: float | None = None,
    ) -> None:
        with self._placing(path) as path:
            self._make_folders(parent(path))
            if path in self.written:
                os.unlink(self.root / path)
            # Exclusive creation refuses links, and names that the disk cannot tell apart.
            with open(self._place(path), "xb") as file:
                self.written.add(path)
                for chunk in chunks:
                    self.budget.spend(size=len(chunk))
                    file.write(chunk)
            os.chmod(self.root / path, 0o755 if executable else 0o644)
            if time is not None:
                with suppress(OverflowError, ValueError, OSError):
                    os.utime(self.root / path, (time, time))

    def link(self, path: str, target: str) -> None:
        with self._placing(path) as path:
            self._links[path] = target

    def leave_out(self, kind: str, path: str, why: str) -> None:
        message, fix = f"{_shown(path)} {why}, and was left out.", "Put the real file in its place."
        self._findings.append(Finding(kind, message, path, severity="warning", fix=fix, value=path))

    def finish(self) -> list[Finding]:
        """Make the links that lead to something in the tree. Return all that was left out."""
        made = [path for path, target in self._links.items() if self._make_link(path, target)]
        for path, fault in [(path, self._link_fault(path)) for path in made]:
            if fault:
                os.unlink(self.root / path)
                self.leave_out("broken-link", path, fault)
        self._links.clear()
        return self._findings

    @contextmanager
    def _placing(self, path: str) -> Iterator[str]:
        path = _inside(path, self.budget.label)
        self.budget.spend(files=1)
        try:
            yield path
        except FileExistsError:
            self.leave_out("name-clash", path, "has a name that is already taken")
        except OSError as error:
            if error.errno is None:
                raise
            if error.errno not in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ):
                raise ToolError(f"{_shown(path)} cannot be written: {error.strerror}.") from error
            self.leave_out("unreadable-file", path, "has a name that this disk cannot hold")

    def _place(self, path: str) -> Path:
        if os.name == "nt" and _NOT_ON_WINDOWS.search(path):
            raise OSError(errno.EINVAL, "Windows reads this name as a device, a drive or a stream")
        return self.root / path

    def _make_folders(self, path: str) -> None:
        missing = []
        while path not in self._folders:
            missing.append(path)
            path = parent(path)
        for index, folder in reversed(list(enumerate(missing))):
            place = self._place(folder)
            self.budget.spend(files=1 if index else 0)
            try:
                place.mkdir()
                place.chmod(0o755)
            except FileExistsError:
                status = place.lstat()
                is_junction = getattr(status, "st_reparse_tag", 0)
                if is_junction or not stat.S_ISDIR(status.st_mode):
                    raise
            self._folders.add(folder)

    def _make_link(self, path: str, target: str) -> bool:
        if _is_absolute(target) or join(parent(path), target.replace("\\", "/")) is None:
            self.leave_out("broken-link", path, "is a link that leads out of the artifact")
            return False
        try:
            self._make_folders(parent(path))
            os.symlink(target, self._place(path))
        except (OSError, ValueError):
            self.leave_out("broken-link", path, "is a link that could not be made")
            return False
        return True

    def _link_fault(self, path: str) -> str | None:
        """A link that stays inside by its text may still leave through another link."""
        try:
            real = Path(os.path.realpath(self.root / path, strict=True))
        except (OSError, RecursionError):
            return "is a link that loops, or whose target is missing"
        return (
            None if real.is_relative_to(self.root) else "is a link that leads out of the artifact"
        )


class _Budget:
    def __init__(self, limits: Limits, label: str) -> None:
        self.limits, self.label = limits, label
        self._size = self._files = 0

    def spend(self, size: int = 0, files: int = 0) -> None:
        self._size += size
        self._files += files
        if self._size > self.limits.unpacked:
            most = format_size(self.limits.unpacked)
            raise FetchError(f"{self.label} unpacks to more than {most} (limits.unpacked).")
        if self._files > self.limits.files:
            most = str(self.limits.files)
            raise FetchError(f"{self.label} holds more than {most} files (limits.files).")


@frozen
class _Member:
    path: str
    kind: _Kind
    size: int
    mode: int
    time: float | None
    chunks: Callable[[], Iterator[bytes]]
    target: str = ""


def _unpack(archive: Path, writer: TreeWriter) -> Unpacked:
    times = []
    with _reading(archive, _Budget(writer.budget.limits, _shown(archive.name))) as members:
        for member in members:
            _write(member, writer)
            times += [member.time] if member.kind == "file" and member.time else []
    # Reproducible archives stamp files with 1970 or 1980, and wrong clocks with the future.
    latest = datetime.now(UTC).timestamp() + 86400
    newest = max((time for time in times if 347155200 < time < latest), default=None)
    date = datetime.fromtimestamp(newest, UTC).date().isoformat() if newest else None
    return Unpacked(writer.root, tuple(writer.finish()), date)


def _write(member: _Member, writer: TreeWriter) -> None:
    path, executable = member.path, bool(member.mode & 0o100)
    if member.kind == "folder":
        writer.folder(path)
    elif member.kind == "file":
        writer.file(path, member.chunks(), executable, member.time)
    elif member.kind == "link":
        writer.link(path, member.target)
    elif member.kind == "device":
        writer.leave_out("broken-link", path, "is a device or a pipe")
    elif (original := posixpath.normpath(member.target)) not in writer.written:
        writer.leave_out("broken-link", path, "is a link whose target is not in the archive")
    elif original != path:
        writer.file(path, _file_chunks(writer.root / original), executable, member.time)


@contextmanager
def _reading(archive: Path, declared: _Budget) -> Iterator[Iterator[_Member]]:
    """Give the members, and turn whatever a damaged archive raises into one line."""
    import lzma
    import struct
    import tarfile
    import zipfile
    import zlib

    damage = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error)
    try:
        with open(archive, "rb") as file:
            start = file.read(6)
            file.seek(0)
            if start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
                yield _screen(_zip_members(file, declared), declared)
            else:
                yield _screen(_tar_members(_decompressed(file, start), declared), declared)
    except NotImplementedError as error:
        message = f"{declared.label} is packed by a method that cannot be read: use plain zip."
        raise FetchError(message) from error
    except (*damage, EOFError, OSError, ValueError, OverflowError, RecursionError) as error:
        if isinstance(error, OSError) and error.filename:
            raise FetchError(f"{declared.label} cannot be read: {error.strerror}.") from error
        message = f"{declared.label} is truncated, corrupt, or not a zip or tar archive."
        raise FetchError(message) from error


def _screen(members: Iterator[_Member], declared: _Budget) -> Iterator[_Member]:
    """Count what is skipped too: passing over it in a compressed stream is also work."""
    for member in members:
        path = _inside(member.path.replace("\\", "/"), declared.label)
        declared.spend(size=max(member.size, 0), files=1)
        if path != "." and not _MACOS_LITTER.search(path):
            yield evolve(member, path=path)


def _zip_members(file: IO[bytes], declared: _Budget) -> Iterator[_Member]:
    import zipfile

    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        if any(entry.flag_bits & 0x1 for entry in entries):
            raise FetchError(f"{declared.label} is encrypted, and needs a password.")
        # A zip states its sizes at the start, so a bomb is refused before anything is written.
        total = sum(entry.file_size for entry in entries)
        _Budget(declared.limits, declared.label).spend(total, len(entries))
        for entry in entries:
            yield _zip_member(archive, entry)


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> _Member:
    name, mode, time = entry.filename, entry.external_attr >> 16, None
    if not entry.flag_bits & 0x800:
        # macOS writes UTF-8 without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    with suppress(ValueError):
        time = datetime(*entry.date_time, tzinfo=UTC).timestamp()
    member = _Member(
        name, "file", entry.file_size, mode, time, partial(_zip_chunks, archive, entry)
    )
    if name.endswith(("/", "\\")) or stat.S_ISDIR(mode):
        return evolve(member, kind="folder")
    if stat.S_ISLNK(mode):
        target = b"".join(member.chunks()) if entry.file_size <= _LONGEST_PATH else b""
        return evolve(member, kind="link", target=target.decode(errors="replace"))
    # Not pipes: zip marks as one a file that it read from standard input.
    return evolve(member, kind="device") if stat.S_ISCHR(mode) or stat.S_ISBLK(mode) else member


def _zip_chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    import zipfile

    # zipfile bounds only deflate's output. Other methods must be fed little at a time.
    size = _CHUNK if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) else 256
    with archive.open(entry) as stream:
        stream.MIN_READ_SIZE = 256  # type: ignore[attr-defined]
        yield from iter(partial(stream.read, size), b"")


class _ShortReads:
    """tarfile reads a whole extended header into memory, whatever size it claims."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell
        self.seekable = stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 4 * _CHUNK:
            raise ValueError("oversized header")
        data: bytes = self._stream.read(size)
        return data


def _decompressed(file: IO[bytes], start: bytes) -> Any:
    import bz2
    import gzip
    import lzma

    if start.startswith(b"\x1f\x8b"):
        return _ShortReads(gzip.GzipFile(fileobj=file))
    if re.match(rb"BZh[1-9]", start):
        return _ShortReads(bz2.BZ2File(file))
    return _ShortReads(lzma.LZMAFile(file) if start == b"\xfd7zXZ\0" else file)


def _tar_members(stream: Any, declared: _Budget) -> Iterator[_Member]:
    import tarfile

    class StrictHeader(tarfile.TarInfo):
        """tarfile takes a damaged or missing header for the end of the archive."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise tarfile.ReadError(str(error)) from error

    with tarfile.TarFile(fileobj=stream, tarinfo=StrictHeader, encoding="utf-8") as archive:
        for entry in archive:
            chunks = partial(_tar_chunks, archive, entry)
            facts = (_tar_kind(entry), entry.size, entry.mode, entry.mtime)
            yield _Member(entry.name, *facts, chunks, entry.linkname)
    # The compressor's checksum comes after the last member.
    while padding := stream.read(_CHUNK):
        declared.spend(size=len(padding) if len(padding) == _CHUNK else 0)


def _tar_kind(entry: tarfile.TarInfo) -> _Kind:
    if entry.issym() or entry.islnk():
        return "link" if entry.issym() else "hard-link"
    return "folder" if entry.isdir() else "file" if entry.isreg() else "device"


def _tar_chunks(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
    if stream := archive.extractfile(entry):
        yield from iter(partial(stream.read, _CHUNK), b"")


def _file_chunks(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(partial(file.read, _CHUNK), b"")


def _is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", path))


def _inside(name: str, label: str) -> str:
    """Normalise a member's name. Some zips have an entry `/` for their top folder."""
    path = "." if name == "/" else None if _is_absolute(name) else join(".", name)
    if path is None:
        raise FetchError(f"{label} holds {_shown(name)!r}, which escapes its folder.")
    if "\0" in path or len(path) > _LONGEST_PATH or path.count("/") > 200:
        raise FetchError(f"{label} holds {_shown(name)!r}, which no disk can hold as a name.")
    return path


def _shown(name: str) -> str:
    return shorten(printable(name), 120)


def _contents(folder: Path) -> list[Path]:
    try:
        entries = [folder / name for name in os.listdir(folder) if not is_litter(name)]
    except OSError as error:
        raise FetchError(f"{_shown(folder.name)} cannot be listed: {error.strerror}.") from error
    if len(entries) > 20:
        return entries
    return [entry for entry in entries if not os.path.lexists(entry / OUTPUT_MARKER)]


def _unwrap(folder: Path) -> Path:
    """Go down through lone folders. The top of a checkout is the root, whatever it holds."""
    while not os.path.lexists(folder / ".git") and len(entries := _contents(folder)) == 1:
        if entries[0].name.startswith(".") or entries[0].is_symlink() or not entries[0].is_dir():
            break
        folder = entries[0]
    return folder


def _lone_archive(folder: Path) -> tuple[Path | None, list[Path]]:
    """Find an archive that has only a README or a licence beside it, and those files."""
    entries = _contents(folder)
    rest = [e for e in entries if not (_PAPERWORK.fullmatch(e.name) and _is_plain(e))]
    if len(rest) == 1 and is_archive(rest[0].name) and _is_plain(rest[0]):
        return rest[0], [entry for entry in entries if entry != rest[0]]
    return None, []


def _is_plain(path: Path) -> bool:
    return not path.is_symlink() and path.is_file() and os.access(path, os.R_OK)


def _carry_over(paperwork: list[Path], folder: str, writer: TreeWriter) -> None:
    for file in paperwork:
        if not os.path.lexists(writer.root / folder / file.name):
            writer.file(f"{folder}/{file.name}", _file_chunks(file), time=file.stat().st_mtime)


def _rebase(findings: Iterable[Finding], folder: str) -> Iterator[Finding]:
    """Name paths from the wrapper folder, which is now the root."""
    for finding in findings:
        path = finding.value.removeprefix(f"{folder}/")
        message = finding.message.removeprefix(f"{folder}/")
        yield evolve(finding, message=message, path=path, value=path)
