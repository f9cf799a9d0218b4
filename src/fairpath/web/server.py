"""Running a site on Granian, a production server for Linux, macOS and Windows."""

import atexit
import gc
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from fairpath.advice.recommender import load_adviser
from fairpath.errors import InputError
from fairpath.web.gateway import Gateway
from fairpath.web.options import ServerOptions
from fairpath.web.site import Site, configure

_SITE_VARIABLE = "FAIRPATH_SITE"
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_CONNECTIONS_A_WORKER = 900  # under the usual limit of 1,024 open files
_STUDY_THREADS = 2  # each keeps a connection to the database
_HEALTH_CHECKS, _SECONDS_BETWEEN_CHECKS = 600, 0.1


def application() -> Gateway:
    """Each worker process starts here."""
    site = Site.model_validate_json(os.environ[_SITE_VARIABLE])
    configure(site)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gateway = _gateway(site)
    if not site.study:  # a study's worker still has its database to close
        # Granian's threads panic if they reach for Python while it is being torn down.
        atexit.register(os._exit, 0)
    gc.freeze()  # what is loaded by now stays, so no request need wait while it is searched
    return gateway


def _gateway(site: Site) -> Gateway:
    if site.study:
        get_resolver().url_patterns  # noqa: B018 - loads the models now, not on a first request
        return Gateway(WSGIHandler(), ThreadPoolExecutor(_STUDY_THREADS))
    from fairpath.web.student.app import StudentApp  # Ninja reads the settings on import

    return Gateway(StudentApp(load_adviser(site.model)))


class _Server(Granian):  # type: ignore[misc, valid-type]
    """Granian takes a hang-up for a request to reload, and so would outlive its terminal."""

    # Read before Granian sets its handlers. `nohup` asks for hang-ups to be ignored.
    _ignores_hang_up = (
        hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    )

    def signal_handler_reload(self, *args: object, **kwargs: object) -> None:
        if not self._ignores_hang_up:
            self.signal_handler_interrupt()


def run(site: Site, options: ServerOptions, on_ready: Callable[[str], None]) -> None:
    configure(site)
    address = _free_address(options.host, options.port)
    os.environ[_SITE_VARIABLE] = site.model_dump_json()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one person's sums are too small to share out
    # A fork would inherit Polars' locks without its threads.
    multiprocessing.set_start_method("spawn", force=True)
    url = site.public_url or f"http://{_host_in_links(address)}:{options.port}/"
    local = _LOOPBACK_FOR.get(address, address)
    threading.Thread(
        target=_when_answering, args=(local, options.port, lambda: on_ready(url)), daemon=True
    ).start()
    _Server(
        f"{__name__}:application",
        factory=True,
        interface=Interfaces.RSGI,
        address=address,
        port=options.port,
        workers=options.workers,
        backpressure=_CONNECTIONS_A_WORKER,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=3,  # browsers hold idle connections open
        log_level=LogLevels.error,
        log_access=False,  # an access log would hold addresses, and the answers in return links
    ).serve()


def _host_in_links(address: str) -> str:
    if address in _LOOPBACK_FOR:
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address


def _exit_with_parent() -> None:
    """A worker that outlived a killed server would hold the port against its restart."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _free_address(host: str, port: int) -> str:
    """Granian shares its port with any other, which would split visitors between two sites."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return probe.getsockname()[0]
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host."
        ) from None


def _when_answering(host: str, port: int, then: Callable[[], None]) -> None:
    for _ in range(_HEALTH_CHECKS):
        with suppress(OSError, HTTPException):
            connection = HTTPConnection(host, port, timeout=30)
            connection.request("GET", "/health", headers={"Connection": "close"})
            connection.getresponse().close()
            return then()
        time.sleep(_SECONDS_BETWEEN_CHECKS)
