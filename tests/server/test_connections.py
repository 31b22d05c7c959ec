"""Confidential text stays put. The `serving` fixture checks the same of every server that the tests start."""

import socket
import subprocess


def test_the_watch_sees_a_connection(watched):
    with socket.create_server(("127.0.0.1", 0)) as own:
        program = f"import socket; socket.socket().connect({own.getsockname()})"
        assert b"OUTBOUND socket.connect" in subprocess.run(watched(program=program), capture_output=True).stderr


def test_training_translating_and_running_open_no_connection(watched, sample, tmp_path):
    for name, size in ("train", 100), ("dev", 5), ("test", 5):
        for lang, lines in zip(("en", "ar"), sample[name], strict=True):
            (tmp_path / f"{name}.{lang}").write_text("\n".join(lines[:size]), "utf-8")
    (tmp_path / "x.toml").write_text('systems = ["pos"]\ndata.dev = "dev"\nall.tune.iterations = 1\n')
    commands = [
        "train train.en train.ar --dev dev.en dev.ar -o model",
        "translate model test.en -o test.out",
        "explain model test.en --ref test.ar",
        "run x.toml -o run",
    ]
    program = "from smt.cli.main import app\nfor line in sys.argv[1:]: app(line.split(), standalone_mode=False)"
    result = subprocess.run(watched(*commands, program=program), capture_output=True, cwd=tmp_path, check=True)
    assert b"OUTBOUND" not in result.stderr, result.stderr.decode()
    assert (tmp_path / "test.out").exists() and (tmp_path / "run/report.html").exists()
