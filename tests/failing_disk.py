"""Stands between this process and the disk, as SQLite's own tests do: it sees each write, and can fail it."""

import _sqlite3
import ctypes
import errno
import io
import os
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int64, c_size_t, c_ssize_t, c_void_p

import pytest

from segue.storage.parts import PartWriter

_SIGNATURES = {
    b"pwrite64": (c_ssize_t, c_int, c_void_p, c_size_t, c_int64),
    b"pwrite": (c_ssize_t, c_int, c_void_p, c_size_t, c_int64),
    b"write": (c_ssize_t, c_int, c_void_p, c_size_t),
    b"ftruncate": (c_int, c_int, c_int64),
    b"unlink": (c_int, c_char_p),
}


class _FileSystem(ctypes.Structure):
    """`sqlite3_vfs`, through which SQLite lets its system calls be replaced."""

    _fields_ = (
        ("numbers", c_int * 3),
        ("others", c_void_p * 16),
        ("set_call", CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p)),
        ("get_call", CFUNCTYPE(c_void_p, c_void_p, c_char_p)),
    )


@contextmanager
def watched(before_write):
    """Call `before_write(what)` before each change to a file. If that returns true, the disk is full."""
    busy = False

    def fails(what):
        nonlocal busy
        if busy:  # with the watcher's own writes
            return False
        busy = True
        try:
            return before_write(what)
        finally:
            busy = False

    with pytest.MonkeyPatch.context() as patch, _sqlite_watched(fails):

        def guard(owner, name, writes=lambda *arguments, **named: True):
            original = getattr(owner, name)

            def guarded(*arguments, **named):
                if writes(*arguments, **named) and fails(name):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return original(*arguments, **named)

            patch.setattr(owner, name, guarded)

        for name in ("fsync", "rename", "replace", "unlink", "rmdir", "utime"):
            guard(os, name)
        guard(os, "mkdir", lambda path, *_, **__: not os.path.exists(path))  # noqa: PTH110
        guard(os, "open", lambda path, flags, *_, **__: flags & os.O_CREAT)
        guard(io, "open", lambda path, mode="r", *_, **__: "r" not in mode)
        guard(PartWriter, "_write")
        yield


@contextmanager
def _sqlite_watched(fails):
    try:
        find = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_vfs_find
    except (AttributeError, OSError):
        pytest.skip("this Python does not expose SQLite's system calls")
    find.argtypes, find.restype = [c_char_p], POINTER(_FileSystem)
    system, stand_ins = find(None), []

    def stand_in(name, prototype, original):
        def call(target, *arguments):
            if fails(f"sqlite {name.decode()} {target if isinstance(target, int) else ''}"):
                ctypes.set_errno(errno.ENOSPC)
                return -1
            return original(target, *arguments)

        return prototype(call)

    for name, signature in _SIGNATURES.items():
        if address := system.contents.get_call(system, name):
            prototype = CFUNCTYPE(*signature, use_errno=True)
            stand_ins.append(stand_in(name, prototype, prototype(address)))
            system.contents.set_call(system, name, ctypes.cast(stand_ins[-1], c_void_p))
    try:
        yield
    finally:
        system.contents.set_call(system, None, None)
