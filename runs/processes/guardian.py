"""A small process that ends a worker's jobs if the worker dies.

The worker keeps a ledger of its running jobs in a file that both have open. The guardian sleeps on a pipe that only
the worker holds, and reads the ledger once that pipe closes. So a job costs it no work and no wake-up.
It sleeps as a shell, which takes a twentieth of Python's memory.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile

from runs.processes import tree

ENTRY = struct.Struct("32sq")  # the attempt's marker, and its first process's id
SLEEP = 'trap "" TERM INT HUP; read -r nothing; exec "$@"'


class Guardian:
    """The worker's side."""

    def __init__(self, grace: float, work_folder: str) -> None:
        self._ledger = tempfile.TemporaryFile()  # noqa: SIM115 (open for as long as the worker lives)
        self.work_folder = work_folder
        self._arguments = [str(self._ledger.fileno()), str(grace), work_folder]
        self._process = self._start()

    def note(self, slot: int, marker: str = "", pid: int = 0) -> None:
        os.pwrite(self._ledger.fileno(), ENTRY.pack(marker.encode(), pid), slot * ENTRY.size)

    def revive(self) -> None:
        if self._process.poll() is not None:
            self._process.communicate()
            self._process = self._start()

    def close(self) -> None:
        self._process.communicate()
        self._ledger.close()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["/bin/sh", "-c", SLEEP, "guardian", sys.executable, "-P", "-m", __name__, *self._arguments],
            stdin=subprocess.PIPE,
            pass_fds=[self._ledger.fileno()],
            start_new_session=True,  # out of reach of a signal to the worker's process group
        )


def guard(ledger: int, grace: float, work_folder: str) -> None:
    entries = ENTRY.iter_unpack(os.pread(ledger, os.fstat(ledger).st_size, 0))
    if roots := {marker.decode(): pid for marker, pid in entries if any(marker)}:
        tree.end(roots, grace)
    shutil.rmtree(work_folder, ignore_errors=True)


if __name__ == "__main__":
    guard(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3])
