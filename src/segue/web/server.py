"""Running the application on uvicorn. Its workers share one model, through the kernel's page cache."""

import errno
import gc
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
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import cast

from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits
from uvicorn import Config, Server

from segue.errors import Note, SegueError
from segue.log import Log
from segue.recommender.builds import load_quietly
from segue.storage import Home
from segue.web.app import create_app
from segue.web.guard import Access, is_loopback
from segue.web.monitoring import SHARED_FOLDER
from segue.web.tokens import Tokens, new_token

_MOST_WORKERS = 4  # by default: each holds about 100 MB of its own
_GRACE = 25  # seconds for requests to finish at a stop: Kubernetes, by default, kills after 30


def choose_access(home: Home, host: str, *, names: Iterable[str] = (), person: str) -> Access:
    """Tokens are required once other machines can reach the server, directly or through a proxy.

    Until then only logs need one, and this makes a token for the person's.
    """
    hosts = {name.lower() for name in names}
    if is_loopback(host) and not hosts:
        return Access(Log(home, person=person).person, token=new_token())
    if not Tokens(home).grants():
        problem = f"Serving beyond this machine requires tokens, and there are none in {home.path}."
        raise SegueError(problem, "no-tokens")
    machine = socket.gethostname().lower()
    return Access(None, frozenset({*hosts, host.lower(), machine, f"{machine}.local"}))


def serve(
    home: Home,
    access: Access,
    address: tuple[str, int],
    *,
    workers: int | None = None,
    build: str | None = None,
    access_log: bool = False,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve until SIGINT or SIGTERM, and finish the requests under way.

    `announce` is given the page's URL once connections are accepted.
    """
    # A home that cannot answer is one message here, not a traceback from each worker.
    starter = load_quietly(home, build=build).build.starter
    app = partial(create_app, home, access, build=build, starter=starter, access_log=access_log)
    listeners = _listen(*address, count=workers or min(os.cpu_count() or 1, _MOST_WORKERS))
    config = Config(
        partial(_start_worker, app),
        factory=True,
        workers=len(listeners),  # on Windows, this is what has uvicorn share the socket
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE,
    )
    host, port, *_ = listeners[0].getsockname()
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    announce(f"http://{host}:{port}/")
    if starter:
        problem = f"There is no data in {home.path}, so this serves the starter catalogue."
        logging.getLogger(__name__).warning(Note(problem, "empty-home"))
    if len(listeners) == 1:
        _work(config, listeners[0])
    else:
        with TemporaryDirectory(prefix="segue-metrics-") as os.environ[SHARED_FOLDER]:
            _supervise(config, listeners)


def _listen(host: str, port: int, *, count: int) -> list[socket.socket]:
    """A socket for each worker. The plain bind comes first, since only it notices another server's port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listeners = [socket.create_server((host, port), family=family)] * count
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SegueError(f"Port {port} is in use, perhaps by Segue.", "port-in-use") from None
        raise SegueError(f"Cannot listen on {host}: {error.strerror}.", "cannot-listen") from None
    if count > 1 and sys.platform == "linux":
        with listeners[0] as plain:
            address = plain.getsockname()
        listeners = [socket.create_server(address, family=family, reuse_port=True) for _ in range(count)]
    for listener in listeners:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listeners


def _supervise(config: Config, listeners: list[socket.socket]) -> None:
    """Run a worker on each socket, and replace any that is killed, as for want of memory.

    uvicorn's supervisor has one socket for all, so the first worker to wake keeps a burst of connections:
    with it, one of two workers held 15 or all of 16 in 4 of 12 bursts. With SO_REUSEPORT, it did in none.
    """
    running: dict[int, tuple[BaseProcess, socket.socket]] = {}

    def start(listener: socket.socket) -> None:
        process = multiprocessing.get_context("spawn").Process(target=_work, args=(config, listener))
        process.start()
        running[process.sentinel] = process, listener

    try:
        for listener in listeners:
            start(listener)
        while True:
            process, listener = running.pop(cast(int, wait(list(running))[0]))
            process.join()
            if (process.exitcode or 0) > 0:
                raise SegueError("A worker failed, for the reason above.", "worker-failed")
            start(listener)
    except KeyboardInterrupt:
        pass
    finally:
        for listener in listeners:
            listener.close()  # or new connections would wait here, where nobody accepts them
        for process, _ in running.values():
            process.terminate()
        for process, _ in running.values():
            process.join()


def _work(config: Config, listener: socket.socket) -> None:
    config.configure_logging()
    with suppress(KeyboardInterrupt):
        Server(config).run([listener])


def _start_worker(app: Callable[[], ASGIApp]) -> ASGIApp:
    threadpool_limits(1)  # a query's products are tiny, and idle BLAS threads spin on other workers' cores
    sys.setswitchinterval(0.0005)  # or the event loop waits 5 ms whenever a slow request's thread has the GIL
    logging.getLogger("python_multipart").setLevel(logging.ERROR)  # the sender is told of a bad upload
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(parent,), daemon=True).start()
    gc.freeze()  # a full collection would otherwise walk every imported module, holding up requests
    return app()


def _stop_after(parent: BaseProcess) -> None:
    """A server that is killed must not leave workers behind, serving the log and holding the port."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
