"""A tar header read for its name, size and time alone."""

import tarfile
from typing import Self

TYPE, NAME_PREFIX = 156, 345
CHECKSUM_AS_SPACES = 8 * ord(" ")


class BriefHeader(tarfile.TarInfo):
    """Decoding every field of a header takes longer than parsing the message behind it."""

    __slots__ = ()

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        try:
            size, modified = _octal(buf[124:136]), _octal(buf[136:148])
            total = sum((buf[:148] + buf[156:]).translate(None, b"\0")) + CHECKSUM_AS_SPACES
            sound = len(buf) == tarfile.BLOCKSIZE and _octal(buf[148:156]) == total and size >= 0
        except ValueError:
            return super().frombuf(buf, encoding, errors)
        if not sound or buf[TYPE] != ord(tarfile.REGTYPE) or buf[NAME_PREFIX]:
            return super().frombuf(buf, encoding, errors)
        header = cls(buf[:100].partition(b"\0")[0].decode(encoding, errors))
        header.size, header.mtime = size, modified
        return header


def _octal(field: bytes | bytearray) -> int:
    return int(field.rstrip(b" \0"), 8)
