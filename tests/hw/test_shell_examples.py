"""The shell examples of the hardware's pages run as written, with only Auricle and the system's programs on PATH."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from auricle.host.synthetic import ear

DOCS = Path(__file__).parents[2] / "docs"
# `make test` shrinks the core, and leaves out the examples that compile with Verilator. `make examples` does neither.
IN_FULL = bool(os.environ.get("AURICLE_FULL_EXAMPLES"))
SMALL = "--no-chainlets --max-width 16 --max-pixels 256"


def shell(script, folder, *programs):
    path = os.pathsep.join(map(str, [*programs, os.defpath]))
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("page", "passes"), [("integration.md", "PASS axi"), ("verification.md", "PASS core")])
def test_the_examples_run(page, passes, tmp_path):
    Image.fromarray(ear(1)).save(tmp_path / "ear.jpg")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "auricle").symlink_to(Path(sys.executable).with_name("auricle"))
    script = "".join(re.findall(r"^```sh\n(.*?)^```$", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL))
    if not IN_FULL:
        script = re.sub(
            r"^.*(--simulator verilator --waves|--binary|obj_dir|--bands).*\n", "", script, flags=re.MULTILINE
        )
        script = re.sub(r"^auricle (verilog|vectors|simulate) ", rf"\g<0>{SMALL} ", script, flags=re.MULTILINE)
    assert passes in shell(script, tmp_path, tmp_path / "bin")


def test_the_simulated_board_explains_itself_without_starting():
    done = subprocess.run(
        [sys.executable, "-m", "auricle.sim.board", "--help"], capture_output=True, timeout=60, check=True
    )
    assert done.stdout.startswith(b"Usage:")
