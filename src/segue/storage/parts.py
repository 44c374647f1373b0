"""A part: one immutable file of named arrays and a little JSON, opened by memory-mapping.

    MAGIC | arrays, each 64-byte aligned | index (JSON) | index length, index CRC-32 | MAGIC

The index comes last so that arrays larger than memory can be streamed out. Because a part is a
single file, a reader that has it open keeps working after a newer build deletes it.
"""

import json
import mmap
import os
import struct
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from segue.errors import DamagedError
from segue.storage.arrays import Arrays

MAGIC = b"SEGUE\x00\x00\x01"
_TRAILER = struct.Struct("<QI8s")
_ALIGNMENT = 64


class _Layout(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    start: int


class PartWriter:
    """Writes a part. Set `meta` at any time before the `with` block ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.meta: dict[str, Any] = {}
        self._arrays: dict[str, _Layout] = {}
        self._checksum = 0
        self._file = path.open("wb")
        self._write(MAGIC)

    def add(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, array in arrays.items():
            self.stream(name, array.dtype, [array])
            self._arrays[name] = self._arrays[name]._replace(shape=array.shape)

    def stream(self, name: str, dtype: DTypeLike, chunks: Iterable[NDArray[Any]]) -> None:
        """Add one flat array, a chunk at a time."""
        self._write(bytes(-self._file.tell() % _ALIGNMENT))
        start, length = self._file.tell(), 0
        for chunk in chunks:
            self._write(np.ascontiguousarray(chunk, dtype).reshape(-1).view(np.uint8).data)
            length += chunk.size
        self._arrays[name] = _Layout(np.dtype(dtype).str, (length,), start)

    def _write(self, data: bytes | memoryview) -> None:
        self._checksum = zlib.crc32(data, self._checksum)
        self._file.write(data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        with self._file as file:
            if error is not None:
                return
            stamp = (int(time.time()) - 4) // 2 * 2  # in the past, and exact on any file system
            index = {"meta": self.meta, "arrays": self._arrays, "checksum": self._checksum, "stamp": stamp}
            text = json.dumps(index).encode()
            file.write(text + _TRAILER.pack(len(text), zlib.crc32(text), MAGIC))
            file.flush()
            os.fsync(file.fileno())
        os.utime(self.path, (stamp, stamp))


class Part:
    """An open part. Its arrays are read-only views of the file.

    Summing every byte would make each query read whole models. So the sum is checked only when the
    file's modification time shows that something has touched it, or with `verify`.
    """

    def __init__(self, path: Path, *, verify: bool = False) -> None:
        self.path = path
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._expect(status.st_size >= _TRAILER.size)
            self._bytes = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        length, checksum, magic = _TRAILER.unpack(self._bytes[-_TRAILER.size :])
        self._body = self._bytes[: -_TRAILER.size - length]
        text = self._bytes[len(self._body) : -_TRAILER.size]
        self._expect(magic == MAGIC and zlib.crc32(text) == checksum)
        index = json.loads(bytes(text))
        if verify or status.st_mtime != index["stamp"]:
            self._expect(zlib.crc32(self._body) == index["checksum"])
            with suppress(OSError):  # a read-only copy is simply checked each time
                os.utime(path, (index["stamp"], index["stamp"]))
        self.meta: dict[str, Any] = index["meta"]
        self.arrays: Arrays = {
            name: np.ndarray(shape, dtype, self._body, start)
            for name, (dtype, shape, start) in index["arrays"].items()
        }

    def _expect(self, whole: bool) -> None:
        if not whole:
            raise DamagedError(f"{self.path} is damaged.")

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)
