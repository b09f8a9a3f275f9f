"""A throw-away PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cr3t-Pw"


class Cluster:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}/postgres"
        self.url = f"postgresql://owner:{PASSWORD}@{self.address}"

    def run(self, program, *words, check=True):
        # PostgreSQL refuses to run as root.
        user = {"user": "postgres"} if os.geteuid() == 0 else {}
        command = [self.programs / program, "-D", self.folder / "data", *words]
        subprocess.run(command, cwd=self.folder, check=check, stdout=subprocess.DEVNULL, **user)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -F -c timezone=America/New_York"
        self.run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-m", "fast", check=False)

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


@contextmanager
def cluster():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if initdb is None:
        stop = pytest.fail if os.environ.get("RATERLENS_REQUIRE_POSTGRES") else pytest.skip
        stop("PostgreSQL is not installed.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            for path in (folder, folder / "password"):
                shutil.chown(path, "postgres")
        server = Cluster(Path(initdb).resolve().parent, folder)
        login = ("-U", "owner", "-A", "scram-sha-256", "--pwfile", folder / "password")
        server.run("initdb", *login, "--no-sync", "--no-locale", "-E", "UTF8")
        try:
            server.start()
            yield server
        finally:
            server.stop()
