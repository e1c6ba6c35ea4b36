"""A real scheduler and real workers, all on loopback."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client

from breakplay import BreakplayError, recheck_findings, run_hunt, tune_agent
from breakplay.workers.cluster import bundle as bundling
from tests import planted
from tests.ghosts.builders import ladder
from tests.support import Command, eventually, spec_file, spec_for

LOOPBACK = ["--host", "127.0.0.1", "--protocol", "tcp://", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address")
        assert eventually(lambda: (folder / "address").exists() and self._address())
        self.address = self._address()
        self.client = Client(self.address, set_as_default=False)

    def _address(self):
        text = (self.folder / "address").read_text()
        return text.endswith("}") and json.loads(text)["address"]

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--no-dashboard"]
        with (self.folder / "log").open("a") as log:
            return psutil.Popen(command, cwd=self.folder, stdout=log, stderr=log)

    def add_worker(self, *flags):
        name = f"worker-{len(self.workers)}"
        self.workers.append(self._start("worker", self.address, "--name", name, *flags))
        return self.workers[-1]

    def wait_for(self, workers):
        assert eventually(lambda: len(self.client.nthreads()) == workers)

    def listens_on(self):
        family = [m for p in (self.scheduler, *self.workers) for m in (p, *p.children())]
        return {c.laddr.ip for member in family for c in member.net_connections()}

    def close(self):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            if process.poll() is None:
                for member in (process, *process.children()):
                    member.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_worker("--nthreads", "1")  # Under a nanny, as usual, and so a daemon.
        yield cluster
    finally:
        cluster.close()


def findings(folder):
    return {file.name: file.read_text() for file in folder.glob("finding-*.json")}


def test_a_worker_that_is_killed_or_joins_changes_no_finding(tmp_path, cluster):
    log = tmp_path / "log"
    options = {"bug": "segfault", "log": str(log)}
    keys = {"steps": 12, "kinds": ["door"], "search": {"shrink_runs": 20}}
    spec = spec_file(tmp_path, planted.Safe, options, **keys)
    local = run_hunt(spec, out=tmp_path / "local", findings=3, workers=1)
    log.unlink()
    doomed = cluster.add_worker("--nthreads", "1", "--no-nanny")
    cluster.wait_for(2)
    assert cluster.listens_on() == {"127.0.0.1"}
    flags = ["--findings", 3, "--cluster", cluster.address, "--out", "spread", "--json"]
    hunt = Command("hunt", spec, *flags, cwd=tmp_path)

    def has_played():
        played = log.read_text().split() if log.exists() else []
        return any(str(child.pid) in played for child in doomed.children(recursive=True))

    assert eventually(lambda: hunt.process.poll() is not None or has_played())
    orphans = doomed.children(recursive=True)
    doomed.kill()
    assert not (tmp_path / "spread/report.html").exists()
    cluster.add_worker("--nthreads", "2", "--no-nanny")
    summary = json.loads(hunt.finish().out)
    assert (hunt.status, summary["spent"]) == (0, local.spent)
    assert sorted(finding.kind for finding in local.findings) == ["crash", "target", "target"]
    assert findings(tmp_path / "spread") == findings(tmp_path / "local")
    assert "Traceback" not in hunt.err
    players = [*orphans, *filter(None, map(running, set(log.read_text().split())))]
    assert eventually(lambda: not any(running(process.pid) for process in players), 30)

    rechecks = recheck_findings(tmp_path / "local", cluster=cluster.address)
    assert [recheck.verdict for recheck in rechecks] == ["present"] * 3


def running(pid):
    try:
        process = psutil.Process(int(pid))
        return None if process.status() == psutil.STATUS_ZOMBIE else process
    except psutil.NoSuchProcess:
        return None


def write_game(folder):
    (folder / "specs").mkdir(parents=True)
    (folder / "game/levels").mkdir(parents=True)
    shutil.copy(planted.__file__, folder / "game/rules.py")
    (folder / "game/levels/one.txt").write_text("segfault")
    (folder / "game/main.py").write_text(
        "from pathlib import Path\nimport rules\n"
        "def make():\n"
        "    return rules.Safe((Path(__file__).parent / 'levels/one.txt').read_text())\n"
    )
    spec = folder / "specs/safe.toml"
    spec.write_text(
        '[game]\npython = "../game/main.py:make"\n[target]\nunwanted = "score > 1"\nsteps = 12\n'
    )
    return spec


def test_a_games_files_reach_a_worker_that_does_not_have_them(tmp_path, cluster, monkeypatch):
    def pack_and_hide(folders):
        files = bundling.bundle(folders)
        (tmp_path / "project").rename(tmp_path / "hidden")
        return files

    monkeypatch.setattr("breakplay.workers.cluster.pool.bundle", pack_and_hide)
    spec = write_game(tmp_path / "project")
    outcome = run_hunt(spec, out=tmp_path / "out", findings=1, cluster=cluster.address)
    assert [(f.fault.cause, f.fault.file) for f in outcome.findings] == [("SIGSEGV", "rules.py")]


def test_what_a_worker_lacks_is_named(tmp_path, cluster):
    spec = write_game(tmp_path)
    (tmp_path / "game/rules.py").write_text("import a_physics_engine")
    message = r"(?s)On the worker tcp://127.0.0.1:\d+: .*'a_physics_engine'.*must be installed"
    with pytest.raises(BreakplayError, match=message):
        run_hunt(spec, out=tmp_path / "out", cluster=cluster.address)
    assert not (tmp_path / "out").exists()


def test_tuning_gives_what_it_gives_on_one_machine(tmp_path, cluster, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.py").write_text(
        "class Posts:\n"
        "    parameters = {'rest': (1.0, 9.0)}\n"
        "    def __init__(self, briefing, rest=3.0):\n"
        "        self.nodes, self.rest = len(briefing.graph.points), rest\n"
        "    def act(self, view):\n"
        "        return int(view.time / self.rest) % self.nodes\n"
    )
    flags = {"agent": "posts.py:Posts", "grid": 3, "runs": 1}
    local = tune_agent(ladder(45), workers=1, **flags)
    spread = tune_agent(ladder(45), cluster=cluster.address, **flags)
    assert spread.trials == local.trials
    assert spread.held_out.digest == local.held_out.digest


@pytest.mark.parametrize("address", ["", "scheduler", "http://127.0.0.1:8787", "127.0.0.1:99999"])
def test_an_address_is_checked_before_dask_sees_it(tmp_path, address):
    with pytest.raises(BreakplayError, match="such as tcp://"):
        run_hunt(spec_for(), out=tmp_path / "out", cluster=address)


def test_a_scheduler_that_is_not_there_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("breakplay.workers.cluster.scheduler._CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(BreakplayError, match=f"Cannot reach a Dask scheduler at {address}"):
            run_hunt(spec_for(), out=tmp_path / "out", cluster=address)


def test_hidden_files_environments_and_hunts_stay_at_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    names = [".env", ".git/config", "venv/pyvenv.cfg", "hunts/a/journal/plan.json", "a.py", "b/run"]
    for name in names:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("12345")
    (home / "b/run").chmod(0o755)
    whole = bundling.bundle([home])
    monkeypatch.setattr(bundling, "MAX_BYTES", 9)
    part = bundling.bundle([home])
    assert whole.unpack(tmp_path / "unused") == home
    shutil.rmtree(home)

    def unpacked(files, name):
        root = files.unpack(tmp_path / name)
        return sorted(f.relative_to(root) for f in root.rglob("*") if f.is_file())

    assert unpacked(whole, "whole") == [Path("a.py"), Path("b/run")]
    assert os.access(tmp_path / "whole/b/run", os.X_OK)
    assert unpacked(part, "part") == [Path("a.py")]
    assert "only Python files" in part.advice


def test_a_hunt_that_loses_its_scheduler_says_so_and_can_go_on_without_it(tmp_path, cluster):
    """It ends the cluster, and so comes last."""
    log = tmp_path / "log"
    spec = spec_file(tmp_path, planted.Safe, {"log": str(log)}, unwanted="score > 1")
    flags = ["--time", "1h", "--cluster", cluster.address, "--out", "out", "--json"]
    hunt = Command("hunt", spec, *flags, cwd=tmp_path)
    playing = eventually(lambda: log.exists() and len(log.read_text().split()) > 50)
    cluster.client.close()
    cluster.scheduler.kill()
    summary = json.loads(hunt.finish().out)
    assert playing
    assert (hunt.status, summary["stopped"]) == (2, "error")
    assert "Lost the scheduler" in summary["error"]
    assert "Traceback" not in hunt.err, hunt.err
    budget = summary["steps"] + 500
    assert run_hunt(spec, out=tmp_path / "out", resume=True, budget=budget).stopped == "budget"
