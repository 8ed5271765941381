"""Every file under a path, looking inside folders, compression and archives."""

import io
import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from xopen import xopen

from .tally import READ_ERRORS, Tally
from .tar_header import BriefHeader

HEAD = 1 << 16
"""Most messages are shorter, and so take a single read."""
MAX_NESTING = 3
COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd")


class File(NamedTuple):
    """A file that is open until the next one is asked for."""

    name: str
    """Its path with forward slashes, running on through any archive."""
    head: bytes
    rest: IO[bytes] | None
    modified: float


@contextmanager
def decompressed(source: Path | IO[bytes], ahead: bool = True) -> Iterator[IO[bytes]]:
    """With `ahead`, another core does the decompressing."""
    with xopen(source, "rb", threads=1 if ahead else 0) as stream:
        yield io.BufferedReader(_Reader(b"", stream), HEAD)


def files(path: Path, tally: Tally) -> Iterator[File]:
    for found in _paths(path, tally):
        try:
            with found.open("rb") as stream:
                file = _begin(found.as_posix(), stream, os.fstat(stream.fileno()).st_mtime)
                yield from _unpack(file, tally, 0)
        except READ_ERRORS as error:
            tally.unreadable(found, error)


def _paths(path: Path, tally: Tally) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=lambda e: tally.unreadable(e.filename, e)):
        folders.sort()
        # Opening a pipe or a device could block for ever.
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def _begin(name: str, stream: IO[bytes], modified: float) -> File:
    head = stream.read(HEAD)
    return File(name, head, stream if len(head) == HEAD else None, modified)


def _unpack(file: File, tally: Tally, depth: int) -> Iterator[File]:
    if file.head.startswith(COMPRESSED):
        opener = _from_compressed
    elif file.head[257:262] == b"ustar":
        opener = _from_tar
    elif file.head.startswith(b"PK\x03\x04") and (not depth or file.name.endswith(".zip")):
        opener = _from_zip
    else:
        yield file
        return
    if depth > MAX_NESTING:
        tally.problem(file.name, "archives are nested too deeply")
        return
    try:
        for inner in opener(file, depth):
            yield from _unpack(inner, tally, depth + 1)
    except (*READ_ERRORS, RuntimeError, ValueError) as error:  # a password, or a garbled name
        tally.unreadable(file.name, error)


def _from_compressed(file: File, depth: int) -> Iterator[File]:
    large = not depth and file.rest is not None
    with decompressed(Path(file.name) if large else _whole(file), ahead=large) as stream:
        yield _begin(file.name, stream, file.modified)


def _from_tar(file: File, depth: int) -> Iterator[File]:
    with tarfile.open(fileobj=_whole(file), mode="r:", tarinfo=BriefHeader) as archive:
        while member := archive.next():
            archive.members.clear()  # pyright: ignore  # or it keeps every header
            name = f"{file.name}/{member.name}"
            if member.isfile() and not member.issparse() and 0 <= member.size < HEAD:
                # A file object for each small message would cost as much as parsing it.
                if len(content := archive.fileobj.read(member.size)) < member.size:
                    raise EOFError("unexpected end of data")
                yield File(name, content, None, member.mtime)
            elif member.isfile() and (stream := archive.extractfile(member)):
                yield _begin(name, stream, member.mtime)
        # tarfile takes a garbled or missing header for the end, which is only ever zeros.
        rest = iter(lambda: archive.fileobj.read(HEAD), b"")
        cut = archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE
        if cut or any(block.strip(b"\0") for block in rest):
            raise EOFError("unexpected end of data")


def _from_zip(file: File, depth: int) -> Iterator[File]:
    if depth:
        raise zipfile.BadZipFile("a zip inside another archive must be unpacked first")
    with zipfile.ZipFile(file.name) as archive:
        for member in archive.infolist():
            if not member.filename.endswith("/"):
                with archive.open(member) as stream:
                    yield _begin(f"{file.name}/{member.filename}", stream, file.modified)


def _whole(file: File) -> IO[bytes]:
    """A file from its start again, since a stream cannot be rewound."""
    return io.BufferedReader(_Reader(file.head, file.rest or io.BytesIO()), HEAD)


class _Reader(io.RawIOBase):
    """Reads `head`, then `rest`. It seeks forwards only, and fails with `OSError` alone."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + self._position * (whence == os.SEEK_CUR)
        if target < self._position or whence == os.SEEK_END:
            raise io.UnsupportedOperation("a stream cannot be rewound")
        while self._position < target and self.read(min(HEAD, target - self._position)):
            pass
        return self._position

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        except OSError:
            raise
        except Exception as error:  # each decompressor has a class of its own
            raise OSError(str(error)) from None
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
