"""The HTTP API under 32 clients on loopback, with bad files mixed in, beside `predict`.

Usage: python benchmarks/serve.py FOLDER [SECONDS]

It needs Linux, for the server's memory. The clients share the server's cores.
"""

import http.client
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from measure import SWINECAT, hardware, repeated

CLIENTS, FILES = 32, 1000
HEADERS = {"Content-Type": "multipart/form-data; boundary=a-line-that-is-in-no-photograph"}


def upload(path):
    boundary = b"--" + HEADERS["Content-Type"].partition("=")[2].encode()
    heading = f'\r\nContent-Disposition: form-data; name="files"; filename="{path}"\r\n\r\n'
    return [boundary + heading.encode(), path.read_bytes(), b"\r\n" + boundary + b"--\r\n"]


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
        connection.request(
            "POST", "/api/predict", body, HEADERS | {"Content-Length": sum(map(len, body))}
        )
        right.append(json.load(connection.getresponse()) == [expected[name]])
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


def main(source, seconds=120):
    with tempfile.TemporaryDirectory() as scratch:
        folder = repeated(source, FILES, Path(scratch, "in"))
        for number, path in enumerate(sorted(folder.iterdir())[::20]):
            bad = [b"", b"no image", path.read_bytes()[:20_000]][number % 3]
            path.unlink()
            path.write_bytes(bad)
        jobs = itertools.cycle([(str(path), upload(path)) for path in sorted(folder.iterdir())])
        expected, before = by_command(folder)
        command = [*SWINECAT, "serve", "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
                time.sleep(1)
                until = (started := time.perf_counter()) + seconds
                with ThreadPoolExecutor(CLIENTS) as pool:
                    clients = [
                        pool.submit(client, port, jobs, expected, until) for _ in range(CLIENTS)
                    ]
                    health, memory = watch(port, server.pid, until)
                right = [flag for done in clients for flag in done.result()]
                rate = len(right) / (time.perf_counter() - started)
            finally:
                server.terminate()
        usual = (before + by_command(folder)[1]) / 2
    print(f"{hardware()}; {CLIENTS} clients for {seconds} s")
    print(f"{len(right):,} requests, of which {right.count(False)} differ from predict's answer")
    print(f"{rate:.0f} files a second: {rate / usual:.0%} of predict's {usual:.0f}")
    print(f"Health check: median {np.median(health):.0f} ms, worst {health.max():.0f} ms")
    print("Megabytes in each quarter:", *(round(part.max()) for part in np.array_split(memory, 4)))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
