"""A PostgreSQL server on loopback, with its files in a lab's folder."""

import os
import signal
import subprocess

from tests.system.harness import LAB_TOOLS, free_port

# It refuses to run as root. In a user namespace it has another id, and may still use our files.
AS_USER = ["unshare", "--map-user=1"] if os.geteuid() == 0 else []


class Postgres:
    def __init__(self, lab):
        self.lab, self.port, self.databases = lab, free_port(), 0
        setup = [*AS_USER, LAB_TOOLS / "initdb", "--no-sync", "--username=brood", "postgres"]
        assert (program := lab.spawn(*setup)).wait() == 0, program.log
        self.start()

    def start(self):
        flags = ["-D", "postgres", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        self.program = self.lab.spawn(*AS_USER, LAB_TOOLS / "postgres", *flags)
        self.program.says("ready to accept connections")

    def crash(self):
        """Ends it with no checkpoint, so that the next start replays its log."""
        self.program.stop(signal.SIGQUIT)

    def url(self, database):
        return f"postgresql://brood@127.0.0.1:{self.port}/{database}"

    def new_store(self):
        self.databases += 1
        run_sql(self.url("postgres"), f"CREATE DATABASE store{self.databases}")
        return self.url(f"store{self.databases}")


def run_sql(url, sql):
    command = [LAB_TOOLS / "psql", "--no-psqlrc", "-At", "-c", sql, url]
    return subprocess.check_output(command, text=True).strip()
