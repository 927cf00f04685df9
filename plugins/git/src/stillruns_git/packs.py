"""Measuring packed objects before dulwich, which holds each whole in memory, inflates them."""

import zlib
from collections.abc import Iterator
from typing import IO

from attrs import frozen
from dulwich.pack import OFS_DELTA, REF_DELTA


@frozen
class Header:
    size: int
    """The most memory that the object, or the delta that makes it, takes."""
    stored: int
    """What its zlib stream inflates to."""
    base: int | bytes | None
    """For a delta, its base's offset or id."""


def sizes(pack: IO[bytes]) -> Iterator[int]:
    """Give the size of each object in a pack, before passing over it."""
    pack.seek(8)
    for _ in range(int.from_bytes(pack.read(4))):
        header = read_header(pack)
        yield header.size
        _skip_stream(pack, header.stored)


def read_header(pack: IO[bytes]) -> Header:
    """Read the header at the file's position, and stop where the zlib stream starts."""
    offset, first = pack.tell(), pack.read(1)[0]
    kind, size = first >> 4 & 7, first & 15
    if first & 0x80:
        size += _number(iter(lambda: pack.read(1)[0], None)) << 4
    if kind not in (OFS_DELTA, REF_DELTA):
        return Header(size, size, None)
    base = pack.read(20) if kind == REF_DELTA else offset - _distance(pack)
    start = pack.tell()
    delta = iter(zlib.decompressobj().decompress(pack.read(1024), 20))
    pack.seek(start)
    return Header(max(size, _number(delta), _number(delta)), size, base)


def _number(data: Iterator[int]) -> int:
    value = 0
    for shift, byte in zip(range(0, 70, 7), data, strict=False):
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a size in the pack does not end")


def _distance(pack: IO[bytes]) -> int:
    value = -1
    for _ in range(10):
        byte = pack.read(1)[0]
        value = (value + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return value
    raise ValueError("an offset in the pack does not end")


def _skip_stream(pack: IO[bytes], size: int) -> None:
    stream = zlib.decompressobj()
    while not stream.eof:
        data = stream.unconsumed_tail or pack.read(min(size + 64, 2**16))
        size -= len(stream.decompress(data, 2**20))
        if size < 0 or not (data or stream.eof):
            raise ValueError("an object in the pack is not of its stated size")
    pack.seek(-len(stream.unused_data), 1)
