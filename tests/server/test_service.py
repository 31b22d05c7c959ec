import json
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

import smt

httpx = pytest.importorskip("httpx")
libretranslatepy = pytest.importorskip("libretranslatepy")

FIRST, SECOND = "The committee adopted the report.", "The parties did not reach a final agreement."
KEY = "a-key-of-some-length"


@pytest.fixture(scope="module")
def model(sample_model):
    return smt.load(sample_model("best"))


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


def ask(http, q, **fields):
    response = http.post("translate", json={"q": q, "source": "en", "target": "ar"} | fields)
    assert response.status_code == 200, response.text
    return response.json()


def test_libretranslates_own_client_works(server, model):
    client = libretranslatepy.LibreTranslateAPI(server.url)
    assert client.translate(FIRST, "en", "ar") == client.translate(FIRST, "auto", "ar") == model.translate(FIRST)
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["ar"]},
        {"code": "ar", "name": "Arabic", "targets": []},
    ]
    assert client.detect(FIRST) == [{"language": "en", "confidence": 100}]
    assert client.detect(model.translate(FIRST))[0]["language"] == "ar"


def test_every_way_to_send_the_fields_gives_one_answer(http, model):
    text = "The committee’s report is ready."
    fields = {"q": text, "source": "EN-gb", "target": "ar-EG"}
    unescaped = {"Content-Type": "application/x-www-form-urlencoded"}
    responses = [
        http.post("translate", json=fields | {"api_key": None, "format": None}),
        http.post("translate", data=fields),
        http.post("translate", params=fields),
        http.post("translate", files={name: (None, value) for name, value in fields.items()}),
        http.post("translate", content=f"q={text}&source=en&target=ar".encode(), headers=unescaped),
    ]
    assert [response.json() for response in responses] == [{"translatedText": model.translate(text)}] * 5


def test_running_text_lists_and_html(http, model):
    first, second = model.translate([FIRST, SECOND])
    assert ask(http, f"{FIRST} {SECOND}\r\n\r\n{FIRST}")["translatedText"] == f"{first} {second}\r\n\r\n{first}"
    assert ask(http, [SECOND, "", FIRST]) == {"translatedText": [second, "", first]}
    assert ask(http, []) == {"translatedText": []}
    html = ask(http, f'<p class="a">{FIRST}</p><p><b>{SECOND}</b></p>', format="html")
    assert html == {"translatedText": f'<p class="a">{first}</p><p><b>{second}</b></p>'}


def test_alternatives_and_detection(http, model):
    best, *others = (translation.text for translation in model.n_best([SECOND], 3)[0])
    assert ask(http, [SECOND], source="auto", alternatives=2) == {
        "translatedText": [best],
        "alternatives": [others],
        "detectedLanguage": [{"language": "en", "confidence": 100}],
    }
    assert len(others) == 2


def test_phrase_links_point_into_both_texts(http):
    text = "😀 McKinsey adopted the report."
    (sentence,) = http.post("phrases", json={"q": text}).json()["sentences"]
    best = sentence["translations"][0]
    pairs = {text[a:b]: (best["text"][c:d], origin) for a, b, c, d, origin in best["links"]}
    assert pairs["McKinsey"] == ("McKinsey", "unknown")
    assert any("report" in source and "التقرير" in target for source, (target, _) in pairs.items())


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"target": "ar"}}, 400, "q: Field required"),
        ({"json": {"q": 5, "target": "ar"}}, 400, "q: "),
        ({"json": {"q": "a", "target": "fr"}}, 400, "from en to ar only"),
        ({"json": {"q": "a", "source": "ar", "target": "ar"}}, 400, "from en to ar only"),
        ({"json": {"q": "a", "target": "ar", "format": "pdf"}}, 400, "format: "),
        ({"json": {"q": "a", "target": "ar", "alternatives": 11}}, 400, "alternatives: "),
        ({"json": ["a"]}, 400, "cannot be read"),
        ({"content": b'{"q": "\\ud800"', "headers": {"Content-Type": "application/json"}}, 400, "cannot be read"),
        ({"content": b"q=%E3%D1&target=ar"}, 400, "UTF-8"),
        ({"files": {"q": ("a.txt", b"a")}}, 400, "cannot be read"),
        ({"json": {"q": ["a" * 1000, "b" * 1001], "target": "ar"}}, 413, "2,000 characters"),
        ({"content": b"q=a&target=ar&x=" + b"a" * 30000}, 413, "2,000 characters"),
        ({"content": iter([b"a" * 10000] * 3)}, 413, "2,000 characters"),
        ({"json": {"q": "a", "target": "ar"}, "headers": {"Host": "elsewhere.invalid"}}, 403, "only as localhost"),
    ],
)
def test_a_refusal_names_its_cause(http, request_, status, cause):
    response = http.post("translate", **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_concurrent_clients_get_their_own_answers(http, model, sample):
    lines = [f"{line[:-1]} in {1900 + number}." for number, line in enumerate(sample["test"][0])]
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda n: ask(http, lines[n], alternatives=n % 3)["translatedText"], range(len(lines)))
    assert list(answers) == model.translate(lines)
    assert http.get("health").json() == {"status": "ok", "pending": 0}


def test_clients_that_hang_up_do_no_harm(server, http):
    body = json.dumps({"q": FIRST, "target": "ar"})
    head = "POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    message = f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    for cut in (None, None, -5):
        for linger in (0, 1):
            with socket.create_connection(("127.0.0.1", server.port)) as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", linger, 0))
                connection.sendall(message[:cut])
    assert ask(http, [FIRST, SECOND])["translatedText"]
    assert server.process.poll() is None


def test_openapi_describes_the_routes(http):
    paths = http.get("openapi.json").json()["paths"]
    assert set(paths) == {"/translate", "/detect", "/phrases", "/languages", "/frontend/settings", "/health"}
    operation = paths["/translate"]["post"]
    assert operation["requestBody"]["content"]["application/json"]["schema"]["required"] == ["q", "target"]
    assert set(operation["responses"]) == {"200", "400", "403", "413", "429"}
    assert http.get("frontend/settings").json()["charLimit"] == 2000
    assert http.get("redoc").json() == {"error": "Not Found"}


FEATURE = """
import pathlib, time, smt

@smt.sentence_feature
def trouble(source, target):
    if "zebras" in source.words:
        raise KeyError(" ".join(source.words))
    while "slowly" in source.words and not pathlib.Path(__file__).with_name("go").exists():
        time.sleep(0.01)
    return 0
"""


def test_the_key_the_queue_and_the_log(serving, sample, tmp_path):
    from smt.experiment.extensions import load_extensions

    (tmp_path / "x.py").write_text(FEATURE)
    (tmp_path / "terms").write_text("committee\tالفريق\n", "utf-8")
    pairs = (side[:50] for side in sample["train"])
    smt.train(*pairs, tmp_path / "m", system="surface", tune=False, extensions=load_extensions([tmp_path / "x.py"]))
    options = "--extensions", tmp_path / "x.py", "--glossary", tmp_path / "terms", "--max-queue", 1, "--markup"
    with (
        serving(tmp_path / "m", *options, "--unknown", "mark", key=KEY) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as http,
    ):
        for key in (None, "wrong-é"):
            with pytest.raises(HTTPError, match="403"):
                libretranslatepy.LibreTranslateAPI(server.url, key).translate(FIRST, "en", "ar")
        assert [http.post(path, json={"q": "a"}).status_code for path in ("phrases", "detect")] == [403, 403]
        client = libretranslatepy.LibreTranslateAPI(server.url, KEY)
        assert client.translate("<t0>committee</t0>", "en", "ar") == "<t0>الفريق</t0>"
        assert KEY not in http.get("").text + http.get("docs").text + http.get("openapi.json").text

        http.headers.update({"Authorization": f"Bearer {KEY}", "Host": "proxy.invalid"})
        failed = http.post("translate", params={"q": "secret zebras", "target": "ar", "api_key": KEY})
        assert failed.status_code == 500
        with ThreadPoolExecutor(1) as pool:
            slow = pool.submit(ask, http, "slowly")
            while not slow.done() and not http.get("health").json()["pending"]:
                pass
            refused = http.post("translate", json={"q": "secret", "target": "ar"})
            (tmp_path / "go").touch()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert slow.result()["translatedText"] and ask(http, "secret")["translatedText"] == "⟦secret⟧"
    assert "A request failed with" in server.log
    assert not any(word in server.log for word in ("secret", "zebras", "committee", KEY))


@pytest.mark.parametrize("key", [None, "short"])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.invalid"])
def test_any_address_but_loopback_needs_a_key(monkeypatch, host, key):
    from smt.server.listening import listen
    from smt.server.settings import ServerSettings

    monkeypatch.setattr(socket, "create_server", lambda *args, **options: pytest.fail("it would listen"))
    with pytest.raises(smt.SmtError, match="SMT_API_KEY"):
        listen(host, 0, ServerSettings(key, 1))


def test_a_taken_port_is_named(smt_cli, server, sample_model):
    assert "another --host or --port" in smt_cli("serve", sample_model("best"), "--port", server.port, status=1).stderr
