"""The HTTP API under 32 clients on loopback, with bad files mixed in, beside `predict`.

It needs Linux, for the server's memory. The clients share the server's cores.
"""

import http.client
import itertools
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.measure import SWINECAT, repeated, show_table

CLIENTS, FILES, SECONDS = 32, 1000, 30
HEADERS = {"Content-Type": "multipart/form-data; boundary=a-line-that-is-in-no-photograph"}


def upload(path):
    boundary = b"--" + HEADERS["Content-Type"].partition("=")[2].encode()
    heading = f'\r\nContent-Disposition: form-data; name="files"; filename="{path}"\r\n\r\n'
    return [boundary + heading.encode(), path.read_bytes(), b"\r\n" + boundary + b"--\r\n"]


def post(connection, body):
    headers = HEADERS | {"Content-Length": sum(map(len, body))}
    connection.request("POST", "/api/predict", body, headers)
    return json.load(connection.getresponse())


def by_command(folder):
    """Each file's answer, and the files a second once it has started."""
    command = [*SWINECAT, "predict", folder, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        first, started = process.stdout.read(1), time.perf_counter()
        answers = json.loads(first + process.stdout.read())
        rate = len(answers) / (time.perf_counter() - started)
    return {answer["image"]: answer for answer in answers}, rate


def client(port, jobs, expected, until):
    connection, right = http.client.HTTPConnection("127.0.0.1", port), []
    while time.perf_counter() < until:
        name, body = next(jobs)
        right.append(post(connection, body) == [expected[name]])
    return right


def watch(port, pid, until):
    """The health check's milliseconds and the server's megabytes, twice a second."""
    connection, rows = http.client.HTTPConnection("127.0.0.1", port), []
    while (started := time.perf_counter()) < until:
        connection.request("GET", "/api/health")
        connection.getresponse().read()
        resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
        rows.append([(time.perf_counter() - started) * 1000, int(resident) / 1000])
        time.sleep(0.5)
    return np.array(rows).T


@contextmanager
def server():
    """Its process and its port, once it answers."""
    command = [*SWINECAT, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)/", process.stderr.readline())[1])
            time.sleep(1)
            yield process, port
        finally:
            process.terminate()


def run(source, scratch):
    folder = repeated(source, FILES, scratch / "in")
    for number, path in enumerate(sorted(folder.iterdir())[::20]):
        bad = [b"", b"no image", path.read_bytes()[:20_000]][number % 3]
        path.unlink()
        path.write_bytes(bad)
    jobs = itertools.cycle([(str(path), upload(path)) for path in sorted(folder.iterdir())])
    expected, usual = by_command(folder)
    with server() as (process, port), ThreadPoolExecutor(CLIENTS) as pool:
        until = (started := time.perf_counter()) + SECONDS
        clients = [pool.submit(client, port, jobs, expected, until) for _ in range(CLIENTS)]
        health, memory = watch(port, process.pid, until)
        right = [flag for done in clients for flag in done.result()]
        rate = len(right) / (time.perf_counter() - started)
    quarters = ", ".join(str(round(part.max())) for part in np.array_split(memory, 4))
    rows = {
        "Answers that differed from `predict`'s": f"{right.count(False)} of {len(right):,}",
        "Files a second": f"{rate:.0f}: {rate / usual:.0%} of `predict`'s",
        "Megabytes in each quarter of the run": quarters,
        "Health check": f"median {np.median(health):.0f} ms, worst {health.max():.0f} ms",
    }
    show_table([f"{CLIENTS} clients for {SECONDS} s", "Result"], rows.items())
