"""Run one change many times over, each in a process that is killed or runs out of disk, for test_store.py.

Usage: interrupt.py FOLDER CHANGE. Copies FOLDER/before, if there is one, to FOLDER/HOW-N for each trial, and prints
`HOW-N STATUS` lines. Trials fork from one warm process, since starting Python would take far longer than the change.
"""

import os
import resource
import shutil
import signal
import sys
import time
from pathlib import Path

import cv2

from auricle.host import AuricleError, Gallery
from auricle.host.synthetic import ear

TRIALS = 16
NEWCOMER = [ear(9, 0), ear(9, 1)]
folder, change = Path(sys.argv[1]), sys.argv[2]


def copy(name):
    if (folder / "before").exists():
        shutil.copy(folder / "before", folder / name)
    return folder / name


def run(path):
    gallery = Gallery(path, method="haar")
    match change:
        case "remove":
            gallery.remove("002")
        case "remove a picture":
            gallery.remove("002", picture=1)
        case "merge":
            gallery.rename("001", "003", merge=True)
        case "export":
            gallery.export(f"{path}.out")
        case _:
            gallery.enroll("009", NEWCOMER)


def trial(name, *, room=None, on_full=signal.SIG_IGN, lifetime=None):
    path = copy(name)
    if (child := os.fork()) == 0:
        status = 1
        try:
            if room is not None:
                signal.signal(signal.SIGXFSZ, on_full)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            run(path)
            status = 0
        except AuricleError as error:
            status = 2 if "disk" in str(error) or "too large" in str(error) else 1
        finally:
            os._exit(status)
    start = time.perf_counter()
    if lifetime is not None:
        time.sleep(lifetime)
        os.kill(child, signal.SIGKILL)
    print(name, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    return time.perf_counter() - start


cv2.setNumThreads(0)
run(copy("after"))
duration = trial("whole-0")
size = max(path.stat().st_size for path in folder.glob("*.out/*/*" if change == "export" else "*"))
size += size // 2  # a new model is written before the old one's room is freed
for step in range(TRIALS):
    trial(f"killed-{step}", lifetime=duration * step / (TRIALS - 2))
    trial(f"full-{step}", room=size * step // (TRIALS - 2))
    # This signal's default action kills in the very write that passes the limit: in the middle of the commit.
    trial(f"cut-{step}", room=size * step // (TRIALS - 2), on_full=signal.SIG_DFL)
