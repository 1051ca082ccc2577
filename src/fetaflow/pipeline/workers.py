"""Warm processes that run short jobs on this machine, so that those need not each import the libraries.

Snakemake still starts each job. Its runner hands it over through a socket in a private folder, and waits.
"""

import json
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
lazy import subprocess
lazy import tempfile

WORKERS = "FETAFLOW_WORKERS"  # the variable of the environment that has the socket's path
UNDER_MEGABYTES = 5  # of input. A larger job has a process of its own, whose memory Snakemake can measure
# A sum that BLAS splits among threads rounds differently for each number of them. Our own kernels' do not.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_WORKER = "fetaflow.pipeline.worker"
_LONGEST_SOCKET_PATH = 100  # bytes


@contextmanager
def started(count: int) -> Iterator[None]:
    """Workers for the jobs that this process, or its Snakemake, starts. They end with it."""
    with tempfile.TemporaryDirectory(prefix="fetaflow-") as private:
        path = f"{private}/socket"
        # On macOS a process can't safely be forked once it has loaded the libraries.
        if sys.platform != "linux" or len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            yield
            return
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            listener.listen(socket.SOMAXCONN)
            first = subprocess.Popen(
                [sys.executable, "-P", "-m", _WORKER, str(listener.fileno()), str(count), private],
                stdin=subprocess.PIPE,
                env=os.environ | ONE_BLAS_THREAD | {"OMP_NUM_THREADS": "1"},
                pass_fds=[listener.fileno()],
            )
        with first:  # which closes their standard input
            os.environ[WORKERS] = path
            try:
                yield
            finally:
                del os.environ[WORKERS]


def handed_over(script: str, job: dict[str, Any]) -> dict[str, Any] | None:
    """A worker's `log` of the job, and its exit `status`. None if this process must run the job itself."""
    if not (job.get("is_short") and WORKERS in os.environ):
        return None
    with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[WORKERS])
        request = script, job, str(Path.cwd()), os.environ["OMP_NUM_THREADS"]
        connection.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(connection.makefile("rb").read())
    return None
