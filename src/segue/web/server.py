"""Running the application on uvicorn. Workers share one socket and, through the kernel, one model."""

import errno
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits
from uvicorn import Config, Server
from uvicorn.supervisors import Multiprocess

from segue.errors import SegueError
from segue.log import Log
from segue.storage import Home
from segue.web.app import create_app
from segue.web.guard import Access, is_loopback
from segue.web.service import load_quietly
from segue.web.tokens import Tokens

_MOST_WORKERS = 4  # by default: each holds about 100 MB of its own


def choose_access(home: Home, host: str, *, names: Iterable[str] = (), person: str) -> Access:
    """Tokens are required once other machines can reach the server, directly or through a proxy."""
    hosts = {name.lower() for name in names}
    if is_loopback(host) and not hosts:
        return Access(Log(home, person=person).person)
    if not Tokens(home).grants():
        raise SegueError(
            "Serving beyond this machine requires tokens, and there are none. "
            "Run `segue serve token add NAME` for each person."
        )
    machine = socket.gethostname().lower()
    return Access(None, frozenset({*hosts, host.lower(), machine, f"{machine}.local"}))


def serve(
    home: Home,
    access: Access,
    address: tuple[str, int],
    *,
    workers: int | None = None,
    access_log: bool = False,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve until interrupted. `announce` is given the page's URL once connections are accepted."""
    load_quietly(home)  # a home that cannot answer is one message here, not a traceback from each worker
    config = Config(
        partial(_start_worker, home, access),
        factory=True,
        workers=workers or min(os.cpu_count() or 1, _MOST_WORKERS),
        log_level="info" if access_log else "warning",
        access_log=access_log,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_worker_healthcheck=60,  # a busy machine may take long to start one
        timeout_graceful_shutdown=5,
    )
    with _listen(*address) as listener, suppress(KeyboardInterrupt):
        host, port = listener.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        announce(f"http://{host}:{port}/")
        if config.workers > 1:
            Multiprocess(config, [listener]).run()
        else:
            Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SegueError(
                f"Port {port} is in use, perhaps by Segue. Choose another with --port."
            ) from None
        raise SegueError(f"Cannot listen on {host}: {error.strerror}. Check --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_worker(home: Home, access: Access) -> ASGIApp:
    threadpool_limits(1)  # a query's products are tiny, and idle BLAS threads spin on other workers' cores
    sys.setswitchinterval(0.0005)  # or the event loop waits 5 ms whenever a slow request's thread has the GIL
    logging.getLogger("python_multipart").setLevel(logging.ERROR)  # the sender is told of a bad upload
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(parent,), daemon=True).start()
    return create_app(home, access)


def _stop_after(parent: multiprocessing.process.BaseProcess) -> None:
    """A server that is killed must not leave workers behind, serving the log and holding the port."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
