"""`smt serve` under load: wrong answers, memory, latency, and throughput against translating the text in one batch.

python tools/benchmark_server.py MODEL TEXT [--clients 32] [--seconds 300]

Each client sends one line of TEXT at a time over loopback, and the next as soon as it has the answer. The clients share
the machine with the server. The batch is timed before and after, warm, without loading the model. It needs Linux.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import numpy as np

import smt
from smt.corpus.files import read_lines
from smt.experiment.passages import read_passages, translate_passages

_HOST = "127.0.0.1"
_MEMORY_SAMPLES = 10


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    words: int = 0
    failed: int = 0
    wrong: int = 0


def batch(model: smt.Model, lines: list[str], threads: int | None) -> tuple[list[str], float, float]:
    """The translations, the words a second, and the CPU seconds a line."""
    started, cpu = time.perf_counter(), time.process_time()
    translations = translate_passages(model, read_passages(model, lines), threads=threads)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    return translations, sum(len(line.split()) for line in lines) / seconds, cpu / len(lines)


def request(line: str, target: str) -> bytes:
    body = json.dumps({"q": line, "source": "auto", "target": target}).encode()
    head = f"POST /translate HTTP/1.1\r\nHost: {_HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


async def client(port: int, cases: Iterator[tuple[bytes, str, int]], until: float, tally: Tally) -> None:
    """It speaks HTTP by hand, since a full client would take more of the cores than the server's own HTTP does."""
    reader, writer = await asyncio.open_connection(_HOST, port)
    for message, expected, words in cases:
        started = time.perf_counter()
        writer.write(message)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
        tally.latencies.append(time.perf_counter() - started)
        if not head.startswith(b"HTTP/1.1 200"):
            tally.failed += 1
        elif json.loads(body)["translatedText"] != expected:
            tally.wrong += 1
        else:
            tally.words += words
        if time.perf_counter() > until:
            break
    writer.close()


def memory_mb(pid: int) -> list[int]:
    """The process's own memory, and the pages of files, such as the model's, that it has mapped."""
    status = Path(f"/proc/{pid}/status").read_text()
    return [int(re.findall(rf"{name}:\s+(\d+)", status)[0]) // 1024 for name in ("RssAnon", "RssFile")]


def cpu_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
        "SC_CLK_TCK"
    )


async def load(pid: int, port: int, cases: list[tuple[bytes, str, int]], clients: int, seconds: float) -> Tally:
    tally, endless, until = Tally(), cycle(cases), time.perf_counter() + seconds

    async def watch() -> None:
        for sample in range(1, _MEMORY_SAMPLES + 1):
            await asyncio.sleep(seconds / _MEMORY_SAMPLES)
            own, mapped = memory_mb(pid)
            print(f"{sample * seconds / _MEMORY_SAMPLES:7.1f} {len(tally.latencies):9} {own:7} {mapped:10}", flush=True)

    print("seconds  requests  own MB  mapped MB")
    await asyncio.gather(watch(), *(client(port, endless, until, tally) for _ in range(clients)))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--threads", type=int, help="default: all cores")
    arguments = parser.parse_args()

    model, lines = smt.load(arguments.model), list(dict.fromkeys(read_lines(arguments.text)))
    batch(model, lines, arguments.threads)
    expected, before, batch_cpu = batch(model, lines, arguments.threads)
    target = model.pipeline.target_reader.lang
    cases = [(request(line, target), answer, len(line.split())) for line, answer in zip(lines, expected, strict=True)]

    command = [sys.executable, "-P", "-m", "smt", "serve", arguments.model, "--host", _HOST, "--port", "0"]
    command += ["--threads", str(arguments.threads)] if arguments.threads else []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"SMT_API_KEY": ""}) as server:
        try:
            greeting = server.stderr.readline() if server.stderr else ""
            port = int((re.findall(r":(\d+)/ ", greeting) or sys.exit(greeting))[0])
            pids = server.pid, os.getpid()
            started, cpu = time.perf_counter(), np.array(list(map(cpu_seconds, pids)))
            tally = asyncio.run(load(server.pid, port, cases, arguments.clients, arguments.seconds))
            speed = tally.words / (time.perf_counter() - started)
            server_cpu, client_cpu = (list(map(cpu_seconds, pids)) - cpu) * 1000 / len(tally.latencies)
        finally:
            server.terminate()
    _, after, _ = batch(model, lines, arguments.threads)

    ranks = 50, 90, 99, 100
    latencies = zip(ranks, np.percentile(tally.latencies, ranks) * 1000, strict=True)
    print(f"{len(tally.latencies):,} requests, {arguments.clients} clients: {tally.failed} failed, {tally.wrong} wrong")
    print(f"words a second: server {speed:,.0f}; batch {before:,.0f} before and {after:,.0f} after")
    print(f"the server has {200 * speed / (before + after):.1f}% of the batch's mean throughput")
    print(f"CPU ms a line: server {server_cpu:.2f}, clients {client_cpu:.2f}; batch {1000 * batch_cpu:.2f}")
    print(f"latency in ms: {', '.join(f'p{rank} {value:.0f}' for rank, value in latencies)}")
    sys.exit(bool(tally.failed or tally.wrong))


if __name__ == "__main__":
    main()
