"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import socket
import sys
from pathlib import Path

import pytest

import smt

dask = pytest.importorskip("dask", reason="needs the cluster extra")
distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

JOBS = {
    *("tag_part", "lay_out", "merge", "count_links", "find_links"),
    *("count_word_pairs", "count_pairs", "merge_runs", "sum_targets", "score_pairs", "find_operations"),
    *("cut_windows", "count_ngrams", "index_ngrams", "decode_sentences"),
}


def started(folder, workers=2):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask")) as cluster, distributed.Client(cluster, set_as_default=False) as own:
        yield own


@pytest.fixture
def ran(client):
    """Gives the jobs that have ended on the workers since it was last called, with the workers that ran each."""

    class Recorder(distributed.SchedulerPlugin):
        name = "recorder"

        def transition(self, key, start, finish, *args, worker=None, **kwargs):
            if (start, finish) == ("processing", "memory"):
                ended.setdefault(key.split("-")[0].removeprefix("smt_"), set()).add(worker)

    def since():
        found = dict(ended)
        ended.clear()
        return found

    ended = {}
    client.cluster.scheduler.add_plugin(Recorder())
    yield since
    client.cluster.scheduler.remove_plugin("recorder")


@pytest.fixture(scope="module")
def train(sample, small_shards, everything):
    dev = [side[:70] for side in sample["dev"]]
    return lambda folder, **options: smt.train(*sample["train"], folder, dev=dev, system=everything, **options)


@pytest.fixture(scope="module")
def local(train, tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("local") / "model")
    return folder


def test_training_runs_on_the_workers_and_gives_the_local_model(client, ran, train, local, contents, tmp_path):
    train(tmp_path / "model", cluster=client.scheduler.address)
    assert contents(tmp_path / "model") == contents(local)
    jobs = ran()
    assert jobs.keys() == JOBS
    assert len(jobs["count_links"]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_killing_a_worker_at_every_stage_changes_nothing(train, local, contents, tmp_path):
    marks = str(tmp_path)
    moments = {f"smt_{job}": ("executing", "memory")[n % 2] for n, job in enumerate(sorted(JOBS))}

    class Killer(distributed.WorkerPlugin):
        """As a job begins, or once it has written its result and not yet said so."""

        def transition(self, key, start, finish, **kwargs):
            if finish == moments[job := key.split("-")[0]]:
                try:
                    Path(marks, job).touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    with started(tmp_path / "dask") as cluster, distributed.Client(cluster, set_as_default=False) as client:
        client.register_plugin(Killer())
        train(tmp_path / "model", cluster=client)
    assert {path.name for path in tmp_path.glob("smt_*")} == moments.keys()
    assert contents(tmp_path / "model") == contents(local)
    assert not list(tmp_path.glob(".smt-*"))


def test_the_commands(client, ran, local, contents, smt_cli, sample_files, tmp_path):
    remote = "--cluster", client.scheduler.address, "--temp-dir", tmp_path / "temp"
    translate = "translate", local, sample_files / "test.en", "--json", "--n-best", 2
    assert smt_cli(*translate, *remote).stdout == smt_cli(*translate).stdout
    assert ran().keys() == {"decode_sentences"}

    for name, options in ("here", ()), ("there", remote):
        options = *options, "--quiet"
        model = tmp_path / name
        smt_cli("train", "dev.en", "dev.ar", "-o", model, "--system", "pos", "--no-tune", *options, cwd=sample_files)
        assert ("count_links" in ran()) == (name == "there")
        assert not smt_cli("tune", model, "test.en", "test.ar", "--iterations", 2, *options, cwd=sample_files).stderr
        assert ("decode_sentences" in ran()) == (name == "there")
    assert contents(tmp_path / "here") == contents(tmp_path / "there")

    (tmp_path / "one.toml").write_text('systems = ["surface"]\n[data]\ntrain = "dev"\n')
    for name, options in ("run-here", ()), ("run-there", remote):
        smt_cli("run", tmp_path / "one.toml", "--data", sample_files, "-o", tmp_path / name, *options)
    assert {"count_links", "decode_sentences"} < ran().keys()
    assert (tmp_path / "run-here/surface.ar").read_bytes() == (tmp_path / "run-there/surface.ar").read_bytes()
    assert not any((tmp_path / "temp").iterdir())


def test_users_features_run_on_the_workers(client, sample, tmp_path):
    @smt.phrase_feature(weights=[0.5])
    def lengths(source, target):
        if "zebra" in source["surface"]:
            raise smt.SmtError(f"met in {os.getpid()}")
        return -abs(sum(map(len, source["surface"])) - sum(map(len, target["surface"])))

    model, lines = smt.train(*sample["dev"], system="surface", tune=False, extensions=[lengths]), sample["test"][0][:40]
    with smt.open_workspace(cluster=client, temp_dir=tmp_path) as workspace:
        assert model.n_best(lines, 2, workspace=workspace) == model.n_best(lines, 2)
        with pytest.raises(smt.SmtError, match="met in") as caught:
            model.translate(["a zebra"], workspace=workspace)
    assert int(str(caught.value).split()[-1]) in client.run(os.getpid).values()


def test_another_version_is_refused_before_any_work(client, ran, sample, tmp_path, monkeypatch):
    from smt.workspace import connection

    ours = connection.installation() | {"factored-smt": "9.9"}
    monkeypatch.setattr(connection, "installation", lambda: ours)
    with pytest.raises(smt.SmtError, match=r"worker at tcp://127.* has factored-smt 0.*this machine factored-smt 9.9"):
        smt.train(*sample["dev"], tmp_path / "model", cluster=client)
    assert not ran()
    assert not any(tmp_path.iterdir())


def test_a_worker_that_joins_later_is_checked_too(client, sample, tmp_path, monkeypatch):
    from smt.workspace import cluster

    monkeypatch.setattr(cluster, "installation", lambda: {"numpy": "1.0"})
    with pytest.raises(smt.SmtError, match="A worker has numpy 2"):
        smt.train(*sample["dev"], tmp_path / "model", cluster=client)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_storage_that_is_not_shared_is_refused_before_any_work(client, ran, tmp_path, monkeypatch):
    """/proc/self/cwd is another folder for the workers, as a machine's own disk would be."""
    from smt.workspace.connection import connected

    monkeypatch.chdir(tmp_path)
    (own := Path("/proc/self/cwd/own")).mkdir()
    with pytest.raises(smt.SmtError, match=r"cannot read .*Give a --temp-dir that every"), connected(client, own, []):
        pass
    with pytest.raises(smt.SmtError, match=r"cannot read .*own. Put it on storage"), connected(client, tmp_path, [own]):
        pass
    assert not ran()


def test_a_scheduler_that_is_missing_or_idle(smt_cli, sample_files, tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "1s")

    def refusal(address):
        arguments = "train", "dev.en", "dev.ar", "-o", tmp_path / "model", "--cluster", address
        return smt_cli(*arguments, cwd=sample_files, status=1).stderr

    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        assert refusal(f"127.0.0.1:{unanswered.getsockname()[1]}").startswith("error: Cannot reach a Dask scheduler")
    assert "such as tcp://HOST:8786" in refusal("nonsense://")
    with started(tmp_path / "dask", workers=0) as cluster:
        assert "Start some with `dask worker" in refusal(cluster.scheduler_address)


def test_a_scheduler_that_goes_away_leaves_nothing(sample, tmp_path):
    with started(tmp_path / "dask", workers=1) as cluster:

        def progress(step, done, total):
            if step.startswith("Extracting"):
                cluster.close()

        impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})
        with impatient, pytest.raises(smt.SmtError, match="connection to the cluster was lost"):
            smt.train(*sample["dev"], tmp_path / "model", cluster=cluster.scheduler_address, progress=progress)
    assert [path.name for path in tmp_path.iterdir()] == ["dask"]
