import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

# Runs the program in argv[1], with a line on standard error for each connection or name look-up that it attempts.
WATCHED = """
import sys
def watch(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo", "socket.gethostbyname",
                 "socket.gethostbyaddr", "socket.getnameinfo", "subprocess.Popen", "os.system", "os.exec"):
        print("OUTBOUND", event, args, file=sys.stderr, flush=True)
sys.addaudithook(watch)
exec(sys.argv.pop(1))
"""
SMT = "from smt.cli.main import main; main()"


@pytest.fixture(scope="session")
def watched():
    """The command line that runs `smt ARGS`, or another program, and reports its outbound connections."""
    return lambda *args, program=SMT: [sys.executable, "-P", "-c", WATCHED, program, *map(str, args)]


@pytest.fixture(scope="session")
def serving(watched):
    """Run `smt serve` on a free loopback port. Its `log` is there once it has stopped."""
    pytest.importorskip("fastapi")

    @contextmanager
    def serve(*args, key=""):
        command, environment = watched("serve", *args, "--port", 0), os.environ | {"SMT_API_KEY": key}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment) as process:
            try:
                greeting = process.stdout.readline().decode()
                address = re.search(r"http://127\.0\.0\.1:(\d+)/", greeting)
                assert address, greeting
                server = SimpleNamespace(url=address[0], port=int(address[1]), process=process)
                yield server
            finally:
                process.terminate()
            server.log = greeting + process.stdout.read().decode()
            assert "OUTBOUND" not in server.log

    return serve


@pytest.fixture(scope="session")
def server(serving, sample_model):
    with serving(sample_model("best"), "--max-characters", 2000, "--threads", 2) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium on the PATH")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=path, args=flags) as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Open a URL. The page may load nothing from elsewhere, open no dialogue and log no error of its own."""
    faults = []

    def go(url):
        page.on("request", lambda request: request.url.startswith(url.removesuffix("docs")) or faults.append(request))
        page.goto(url)
        return page

    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
        yield go
    assert faults == []


@pytest.fixture(scope="session")
def left_edges():
    """Where on the screen some words of an element's text begin."""
    script = """(box, words) => words.map((word) => {
        const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(word));
        const range = new Range(), start = walker.currentNode.data.indexOf(word);
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + word.length);
        return range.getBoundingClientRect().left;
    })"""
    return lambda locator, words: locator.evaluate(script, words)
