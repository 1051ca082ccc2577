"""A worker's life: import the libraries, load the kernels, fork the others, and run jobs. See workers.py."""

import gc
import io
import json
import os
import shutil
import signal
import socket
import sys
import threading
import warnings
from contextlib import redirect_stderr, suppress
from importlib import import_module

from fetaflow.pipeline.code_keys import EVERYTHING, sources
from fetaflow.pipeline.runner import exit_status

_SOURCES = sorted(sources(EVERYTHING))


def main(descriptor: str, count: str, private: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # each job's own runner says that it was interrupted
    warnings.filterwarnings("ignore", ".*multi-threaded, use of fork")  # the other thread only waits
    listener, loaded = socket.socket(fileno=int(descriptor)), _code_dates()
    _end_with_the_run(private)
    with suppress(Exception):  # the first job meets the same fault, and reports it
        _warm_up(private)
    gc.freeze()
    gc.enable()
    for _ in range(int(count) - 1):
        if _is_child(private):
            break
    while True:
        with listener.accept()[0] as connection, suppress(OSError, ValueError):
            script, job, folder, threads = json.loads(connection.makefile("rb").readline())
            os.chdir(folder)
            os.environ["OMP_NUM_THREADS"] = threads
            if _code_dates() == loaded:  # or else this process no longer holds the code on the disk
                with redirect_stderr(io.StringIO()) as log:
                    status = exit_status(script, job)
                connection.sendall(json.dumps({"log": log.getvalue(), "status": status}).encode())


def _warm_up(private: str) -> None:
    """In a new install this is where kernels are compiled, growth and scoring side by side."""
    from fetaflow.pipeline import kernels

    kernels.take_turns()
    if _is_child(private):
        try:
            kernels.load_growth()
        finally:
            os._exit(0)
    kernels.load_scoring()
    for script in ("search_model", "write_report"):
        import_module(f"fetaflow.pipeline.scripts.{script}")
    import_module("scipy.optimize")


def _code_dates() -> list[int]:
    return [path.stat().st_mtime_ns for path in _SOURCES]


def _is_child(private: str) -> bool:
    if os.fork():
        return False
    _end_with_the_run(private)
    return True


def _end_with_the_run(private: str) -> None:
    """Standard input is a pipe from the run's own process. It closes even if that is killed."""

    def wait() -> None:
        os.read(0, 1)
        shutil.rmtree(private, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    gc.disable()  # imports make many objects, and few of them garbage
    main(*sys.argv[1:])
