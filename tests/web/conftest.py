import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def serving():
    """Runs `swinecat serve` on a free port of loopback. Its `said` is filled when it stops."""

    @contextmanager
    def start(*options, **environment):
        command = [sys.executable, "-m", "swinecat", "serve", "--port", "0", *map(str, options)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
            try:
                url = re.search(r"http://\S+/", process.stdout.readline())[0]
                yield (server := SimpleNamespace(url=url, said=None))
            finally:
                process.terminate()
            server.said = process.stdout.read()

    return start
