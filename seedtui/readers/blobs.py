"""A file's bytes: within the limits, decompressed, and as UTF-8 if they are text."""

import codecs
import gzip
import io
import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.options import ReadOptions

NO_TENSORBOARD = (
    "TensorBoard event files are not read. Export the scalars as CSV, or log them to CSV as well."
)

LARGE_BYTES = limits.MIB

_GZIP = b"\x1f\x8b"
_OTHER_PROGRAMS = {
    b"version https://git-lfs": "a Git LFS pointer, not the file itself. Run: git lfs pull",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV.",
    b"SQLite format 3": "an SQLite database. Export the table of runs as CSV.",
    b"\x89HDF": "an HDF5 file. Save the scores as CSV or JSON.",
    b"\x93NUMPY": "a NumPy array. Save the scores as CSV or JSON.",
    b"\x80\x04\x95": "a pickle, which is not safe to open. Save the scores as CSV or JSON.",
    b"\x80\x05\x95": "a pickle, which is not safe to open. Save the scores as CSV or JSON.",
}
# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_FENCED = re.compile(rb"\s*```[\w-]*\n(.*\n)```\s*", re.DOTALL)
_SAMPLE = 4096
_PIECE = 65_536


@dataclass
class Blob:
    """What a format is given. `notes` collects what was assumed in reading it."""

    name: str
    data: bytes
    options: ReadOptions
    verbatim: bool = False
    """Whether every row and every cell must come through as written, as for a table of patients."""
    notes: list[str] = field(default_factory=list)

    @property
    def is_utf8(self) -> bool:
        """Whether it was stored as UTF-8."""
        return self._recoded() is self.data

    @cached_property
    def suffix(self) -> str:
        return split_suffix(self.name)[1]

    @cached_property
    def utf8(self) -> bytes:
        """The text, with `\\n` for every line end. It stays bytes, which pandas parses fastest."""
        data = self._recoded().removeprefix(codecs.BOM_UTF8)
        sample = data[:_SAMPLE]
        if len(_CONTROL.findall(sample)) > max(2, len(sample) // 20):
            raise SeedtuiError(
                f"{self.name} is a binary file, not a table. Save the scores as CSV or JSON."
            )
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\0" in data:
            data = data.replace(b"\0", b"")
        fenced = _FENCED.fullmatch(data)
        data = fenced[1] if fenced else data.removesuffix(b"\x1a")
        if not data or data.isspace():
            raise SeedtuiError(f"{self.name} is empty. Check that it was written in full.")
        return data

    @cached_property
    def head(self) -> str:
        """Enough of the text to tell its format."""
        return self.utf8[:_SAMPLE].decode(errors="ignore").lstrip()

    def _recoded(self) -> bytes:
        encoding = self.options.encoding or _wide_encoding(self.data)
        if encoding is not None:
            try:
                return self.data.decode(encoding).encode()
            except LookupError:
                raise SeedtuiError(f"There is no encoding {encoding!r}. Try cp1251.") from None
            except UnicodeError:
                raise SeedtuiError(
                    f"{self.name} is not {encoding} text. Save it as UTF-8, or give its --encoding."
                ) from None
        if self.data.isascii():
            return self.data
        try:
            # Not final: a file that is being written may end inside a character.
            return self.data[: codecs.utf_8_decode(self.data, "strict", False)[1]]
        except UnicodeDecodeError:
            fix = "save it as UTF-8" if self.verbatim else "add --encoding"
            self.notes.append(f"It is not UTF-8: read as Windows-1252. If names look wrong, {fix}.")
            try:
                return self.data.decode("cp1252").encode()
            except UnicodeDecodeError:
                return self.data.decode("latin-1").encode()


def split_suffix(name: str) -> tuple[str, str]:
    """`Scores.CSV.gz` gives `Scores` and `.csv`. The `.1` of `lr=0.1` is no suffix."""
    plain = name[:-3] if name.lower().endswith(".gz") else name
    stem, dot, suffix = plain.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot and suffix.isalpha() else (plain, "")


def read_bytes(path: str | Path, name: str, limit: int | None = None) -> bytes:
    """The contents of a file or a named pipe, decompressed."""
    limit = limit or limits.MAX_BYTES
    if ".tfevents." in name:
        raise SeedtuiError(f"{name}: {NO_TENSORBOARD}")
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib shows in a large tree)
            size = os.fstat(file.fileno()).st_size
            limits.check_bytes(name, size, limit)
            return read_stream(file, name, limit, size)
    except FileNotFoundError:
        raise SeedtuiError(f"There is no file {name}. Check the path.") from None
    except OSError as error:
        raise SeedtuiError(f"Cannot read {name}: {error.strerror or error}.") from None


def read_start(path: Path, name: str, options: ReadOptions) -> Blob | None:
    """The first lines of a file that is large, within the limit and not compressed."""
    with suppress(OSError), path.open("rb") as file:
        if LARGE_BYTES < os.fstat(file.fileno()).st_size <= limits.MAX_BYTES:
            data = file.read(limits.MIB)
            if b"\0" not in data and not data.startswith((_GZIP, *_OTHER_PROGRAMS)):
                return Blob(name, data[: data.rfind(b"\n") + 1] or data, options)
    return None


def read_stream(stream: IO[bytes], name: str, limit: int | None = None, expected: int = 0) -> bytes:
    limit = limit or limits.MAX_BYTES
    data = _read_within(stream, name, limit, expected)
    if data.startswith(_GZIP):
        try:
            data = _read_within(
                gzip.GzipFile(fileobj=io.BytesIO(data)), f"{name}, unpacked,", limit
            )
        except (OSError, EOFError, zlib.error):
            raise SeedtuiError(
                f"{name} is a damaged or cut-off gzip file. Copy it again."
            ) from None
    for start, what in _OTHER_PROGRAMS.items():
        if data.startswith(start):
            raise SeedtuiError(f"{name} is {what}")
    return data


def _read_within(
    stream: IO[bytes] | gzip.GzipFile, name: str, limit: int, expected: int = 0
) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(max(expected - size, _PIECE)):
        size += len(piece)
        limits.check_bytes(name, size, limit)
        pieces.append(piece)
    return b"".join(pieces)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    if b"\0" not in data[:_SAMPLE]:
        return None
    # Without a mark, UTF-16 shows as a NUL beside nearly every character.
    even, odd = data[:_SAMPLE:2], data[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return encoding
    return None
