import asyncio
import json
import mimetypes
import tempfile
import threading

import httpx
import numpy as np
import pytest
from dicom_files import dicom
from support import photograph, save

import swinecat
from swinecat.web.app import create_app
from swinecat.web.limits import Limits

EYE = swinecat.EXAMPLE.read_bytes()
ONE = [("files", ("eye.jpg", EYE))]


@pytest.fixture(scope="module")
def model(tiny_model):
    return swinecat.load(tiny_model)


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost:8000")


def call(app, method="POST", path="/api/predict", **options):
    return asyncio.run(client_of(app).request(method, path, **options))


def test_the_server_answers_as_the_command_and_logs_no_name(
    cli, serving, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    names = ["secret [1] 眼.png", "secret.jpg", "secret-dicom", "secret-empty.png"]
    save(tmp_path / names[0], photograph("Myopia"))
    (tmp_path / names[1]).write_bytes(EYE[:5000])
    dicom(tmp_path / names[2], [photograph()], ImageLaterality="R")
    (tmp_path / names[3]).touch()
    expected = cli("predict", *names, "--model", tiny_model, "--format", "json").out
    with serving("--model", tiny_model) as server:
        files = [("files", (name, (tmp_path / name).read_bytes())) for name in names]
        answers = httpx.post(f"{server.url}api/predict", files=files).json()
        table = httpx.post(f"{server.url}api/csv", json=answers).text
        broken = {"content-type": "multipart/form-data; boundary=x"}
        assert (
            httpx.post(f"{server.url}api/predict", content="secret", headers=broken).status_code
            == 400
        )
    assert answers == json.loads(expected)
    assert table == cli("predict", *names, "--model", tiny_model, "--format", "csv").out
    assert server.url.startswith("http://127.0.0.1:") and server.said == ""


def test_a_large_upload_never_reaches_the_disk(model, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    padded = [("files", ("eye.jpg", EYE + bytes(3 * 2**20)))]
    assert call(create_app(model), files=padded).json()[0]["status"] != "error"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost:8000", "sec-fetch-site": "same-origin"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://localhost:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "rebound.example:8000", "origin": "http://rebound.example:8000"}, 403),
        ({"host": "localhost.example"}, 403),
    ],
)
def test_other_web_sites_are_turned_away(model, headers, status):
    assert call(create_app(model), files=ONE, headers=headers).status_code == status


def test_a_token_guards_all_the_api_but_health(model):
    app = create_app(model, "key")
    for given, status in [("", 401), ("Bearer kex", 401), ("Basic key", 401), ("Bearer key", 200)]:
        headers = {"authorization": given, "host": "clinic.example"}
        assert call(app, files=ONE, headers=headers).status_code == status
    assert [call(app, "GET", f"/api/{p}").status_code for p in ("model", "health")] == [401, 200]


def test_beyond_loopback_a_token_is_made_up(model, monkeypatch):
    from swinecat.web import app

    served = []
    monkeypatch.setattr(app, "is_loopback", lambda _: False)
    monkeypatch.setattr(app.uvicorn.Server, "run", lambda s, sockets: served.extend([s, *sockets]))
    app.serve(model, "127.0.0.1", 0, None)
    served[1].close()
    assert call(served[0].config.app, files=ONE).status_code == 401


def test_each_limit_and_mistake_has_its_status(model):
    app = create_app(model, limits=Limits(files=2, request_bytes=4 * len(EYE), silent_seconds=0.05))
    multipart = {"content-type": "multipart/form-data; boundary=x"}
    start = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'

    async def chunks(count, pause=0):
        yield start
        for _ in range(count):
            await asyncio.sleep(pause)
            yield EYE

    for options, status in [
        ({"files": ONE * 2}, 200),
        ({"files": ONE * 3}, 413),
        ({"files": [("files", ("a", EYE * 5))]}, 413),
        ({"content": chunks(5), "headers": multipart}, 413),
        ({"content": chunks(1, pause=5), "headers": multipart}, 408),
        ({"content": chunks(1), "headers": multipart}, 400),
        ({"files": [("image", ("a", EYE))]}, 422),
        ({"json": {}}, 415),
    ]:
        assert call(app, **options).status_code == status


def test_a_full_queue_answers_503_and_health_still_answers(model, monkeypatch):
    answer, go = model.answer, threading.Event()
    monkeypatch.setattr(model, "answer", lambda upload: (go.wait(20), answer(upload))[1])
    client = client_of(create_app(model, limits=Limits(waiting_requests=3)))

    async def crowd():
        tasks = [asyncio.create_task(client.post("/api/predict", files=ONE)) for _ in range(4)]
        (refused,), _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        health = await client.get("/api/health")
        go.set()
        served = await asyncio.gather(*tasks)
        return refused.result(), health, served, await client.post("/api/predict", files=ONE)

    refused, health, served, later = asyncio.run(crowd())
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert np.sort([r.status_code for r in [*served, health, later]]).tolist() == [200] * 5 + [503]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'[{"image": "a", "status": "ok", "confidence": NaN}]', 200),
        (b'[{"image": "\\ud800", "status": "ok"}]', 422),
        (b'[{"image": NaN}]', 422),
        (b"[" * 9000, 422),
        (b"\xff", 422),
        (b"[" + b" " * 10_000 + b"]", 413),
    ],
    ids=range(6),
)
def test_odd_json_never_breaks_the_csv_route(model, body, status):
    assert (
        call(
            create_app(model, limits=Limits(csv_bytes=10_000)), path="/api/csv", content=body
        ).status_code
        == status
    )


def test_a_quote_in_a_name_comes_back_and_scripts_keep_their_type(model):
    mimetypes.add_type("text/plain", ".js")  # as Windows' registry can have it
    app = create_app(model)
    assert call(app, files=[("files", ('6" eye.jpg', EYE))]).json()[0]["image"] == '6" eye.jpg'
    assert "javascript" in call(app, "GET", "/static/page.js").headers["content-type"]
