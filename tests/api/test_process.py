"""The command line, and the server's life: its start, its secrets and its death."""

import os
import re
import shutil
import signal
import stat
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
import requests

from contract import SPEC, check_reply
from harness import BINARY, ROOT, Client, Server, clean_environment, command, eventually


def test_version_help_and_bad_flags():
    assert command("--version").stdout == f"assayd {SPEC['info']['version']}\n"
    assert "key create" in command("--help").stdout and "--rate-limit" in command("serve", "--help").stdout
    for arguments, words in [(["serve", "--wrkers", 1], "--wrkers"), (["serve", "--workers", "many"], "`workers`"),
                             (["key", "create", "--study", "a", "--role", "king"], "analyst"), (["dance"], "Usage")]:
        refused = command(*arguments)
        assert refused.returncode == 2 and words in refused.stderr


def test_it_refuses_to_listen_in_the_clear_beyond_loopback(tmp_path):
    refused = command("serve", ASSAYD_LISTEN="0.0.0.0:0", ASSAYD_DATA_DIR=str(tmp_path / "data"))
    assert refused.returncode == 1 and "--behind-proxy" in refused.stderr and not (tmp_path / "data").exists()


def test_tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, "-subj",
                    "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    with Server(tmp_path / "data", "--tls-cert", certificate, "--tls-key", key) as server:
        assert server.url.startswith("https://")
        assert Client(server, server.key()).expect(200, "GET", "/v1/study", verify=str(certificate))["name"] == "default"


def test_the_demo_and_the_commands_of_the_readme(tmp_path):
    with Server(tmp_path / "data", "--demo") as server:
        printed = re.search("curl .*", server.log.read_text())[0]
        assert '"call":"case"' in subprocess.run(printed, shell=True, capture_output=True, text=True).stdout
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        script = "".join(block for block in blocks if "curl" in block).replace("http://127.0.0.1:8080", server.url)
        shown = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, capture_output=True, text=True)
        assert shown.returncode == 0 and '"intact":true' in shown.stdout and "about:blank" not in shown.stdout, shown
        assert len(Client(server, server.key()).items("/v1/results")) == 1
        for modality, route in ("spectrum", "spectra"), ("eem", "eems"), ("panel", "panels"), ("expression", "expression"), \
                ("image", "images"):
            for label in "case", "control":
                example = {path.name: path.read_bytes() for path in server.folder.glob(f"examples/{modality}-{label}.*")}
                assert Client(server, server.key("demo")).upload(f"/v1/{route}", example)["results"][0]["call"] == label
        for name in "admin.key", "demo.key", "secrets":
            assert stat.S_IMODE((server.folder / name).stat().st_mode) == 0o600
        keys, models = (server.key(), server.key("demo")), Client(server, server.key("demo")).items("/v1/models")
        server.stop()
        assert not (server.folder / "postgres/postmaster.pid").exists()
        assert command("audit", "verify", "--data-dir", server.folder).returncode == 0
        server.start()
        assert (server.key(), server.key("demo")) == keys and Client(server, keys[1]).items("/v1/models") == models


@pytest.mark.slow
def test_the_commands_of_the_manual(tmp_path):
    api = re.search(r"^api\(\).*", (ROOT / "README.md").read_text(), re.MULTILINE)[0]
    with Server(tmp_path / "data", "--demo") as server:
        for pages in [("docs/panels", "docs/cohorts"), ("docs/images",), ("README", "docs/results", "docs/models")]:
            blocks = re.findall(r"```sh\n(.*?)```", "".join((ROOT / f"{page}.md").read_text() for page in pages), re.DOTALL)
            script = "\n".join([api, *(block for block in blocks if not re.search("make run|OTHER", block))])
            script = script.replace("http://127.0.0.1:8080", server.url)
            shown = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, capture_output=True, text=True)
            assert shown.returncode == 0 and "about:blank" not in shown.stdout, shown


def test_other_secrets_are_refused(server, tmp_path):
    flags = ["serve", "--listen", "127.0.0.1:0", "--database-url", server.database_url, "--data-dir", tmp_path]
    assert "needs the secrets file" in command(*flags).stderr and not (tmp_path / "secrets").exists()
    (tmp_path / "secrets").write_text("assayd-secrets-1 " + "0" * 64)
    refused = command(*flags)
    assert refused.returncode == 1 and "not the secrets file" in refused.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test has run as an ordinary user already")
def test_it_runs_as_an_ordinary_user_from_a_long_path():
    with tempfile.TemporaryDirectory() as home:
        shutil.chown(home, "nobody")
        arguments = [shutil.copy(BINARY, home), "key", "create", "--study", "a", "--role", "admin", "--data-dir", "x" * 150]
        made = subprocess.run(arguments, user="nobody", cwd=home, env=clean_environment(), capture_output=True, text=True)
        assert made.returncode == 0 and re.fullmatch(r"assayd_[0-9a-f]{64}\n", made.stdout), made.stderr


def keep_scoring(server, key, body, acknowledged):
    client = Client(server, key)
    for _ in range(5000):
        try:
            reply = client.send("POST", "/v1/spectra", json=body)
        except requests.RequestException:
            return
        if reply.status_code != 201:
            return
        acknowledged += reply.json()["results"]


@pytest.mark.parametrize("victim", ["server", "database"])
def test_kill_9_in_mid_load_loses_no_acknowledged_result(tmp_path, cohort, newcomers, victim):
    with Server(tmp_path / "data", "--rate-limit", 0) as server:
        admin, acknowledged = Client(server, server.key(), check_reply), []
        admin.activate(admin.train(admin.dataset(cohort.csv()), "spectra-pca-lda", validation={"permutations": 0}))
        for _ in range(3):
            load = [threading.Thread(target=keep_scoring, args=(server, admin.key, newcomers.json(i), acknowledged))
                    for i in range(6)]
            target = len(acknowledged) + 100
            for thread in load:
                thread.start()
            eventually(lambda: len(acknowledged) > target)
            if victim == "server":
                server.kill()
            else:
                os.kill(int(Path(server.folder / "postgres/postmaster.pid").read_text().split()[0]), signal.SIGKILL)
            for thread in load:
                thread.join()
            if victim == "server":
                server.start()
            eventually(lambda: admin.send("GET", "/readyz").ok)
        stored = {result["id"]: result for result in Client(server, admin.key).items("/v1/results")}
        assert all(stored.get(result["id"]) == result for result in acknowledged)
        assert admin.get("/v1/audit/verify")["intact"]
