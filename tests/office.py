"""A running LibreOffice with a fresh profile, edited as a person edits it. Nothing forces a recalculation."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import numpy as np

_PYTHON = "/usr/bin/python3"  # Debian's python3-uno belongs to it


def is_installed():
    found = shutil.which("soffice") and shutil.which(_PYTHON)
    return bool(found) and subprocess.run([_PYTHON, "-c", "import uno"], capture_output=True).returncode == 0


class Office:
    """`office["coef"]` reads a block of the open book. `do` takes the methods of `office_driver.Driver`."""

    def __init__(self, folder):
        pipe, profile = uuid.uuid4().hex, f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        self.program = subprocess.Popen(
            ["soffice", profile, "--headless", "--norestore", f"--accept=pipe,name={pipe};urp;"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        script = Path(__file__).with_name("office_driver.py")
        self.driver = subprocess.Popen(
            [_PYTHON, "-I", script, pipe], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(subprocess.TimeoutExpired, OSError):
            self.driver.communicate('["quit"]\n', timeout=20)
            self.program.wait(20)
        self.driver.kill()
        if self.program.poll() is None:
            os.killpg(self.program.pid, signal.SIGKILL)
            self.program.wait()

    def do(self, *command):
        print(json.dumps(command), file=self.driver.stdin, flush=True)
        answer = self.driver.stdout.readline()
        assert answer, f"LibreOffice could not {command[0]}"
        return json.loads(answer)

    def open(self, path):
        self.do("open", path.as_uri())

    def save(self, path):
        kinds = {".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8", ".pdf": "calc_pdf_Export"}
        self.do("save", path.as_uri(), kinds[path.suffix])
        return path

    def __getitem__(self, name):
        rows = self.do("read", name)
        return np.array(
            rows, dtype=float if all(isinstance(v, float) for row in rows for v in row) else object
        )

    @property
    def status(self):
        return self["status"][0, 0]
