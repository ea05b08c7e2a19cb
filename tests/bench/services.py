"""Prints the table of docs/performance.md on the services of examples/services."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import Request, urlopen

import yaml
from costs import Cost, adopt_orphans, cost_of_fuzz, measured
from interop.harness.case import Case, Command, expect_equal, free_ports, wait_for
from interop.harness.components import service
from interop.harness.served import Served, http

SEEDS = int(os.environ.get("SEEDS", "64"))
# No snapshot spares a JVM its restart, so the shop is also measured without any.
SEARCHES = [
    ("shop", "On the brokers and the database", {"targets": ["brokers", "db"]}),
    ("shop", "`all`", "all"),
    ("ledger", "`all`", "all"),
]


def cost_of_a_seed(name: str, faults: object, folder: Path) -> Cost:
    """The mean over one worker's search of the twin, with its start-up and the seeds that it runs twice."""
    copy = shutil.copytree(service(name), folder / name, symlinks=True, dirs_exist_ok=True)
    scenario = copy / f"{name}.yaml"
    scenario.write_text(json.dumps(yaml.safe_load(scenario.read_text()) | {"faults": faults}))
    cost = cost_of_fuzz([scenario, "--allow-exec", "--fixed", f"--seeds={SEEDS}"], folder)
    return Cost(cost.cpu_seconds / SEEDS, cost.wall_seconds / SEEDS, cost.sim_seconds / SEEDS, cost.megabytes)


class Postgres:
    """A real server on loopback."""

    def __init__(self, folder: Path) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self.data = folder / "data"
        (self.port,) = free_ports(1)
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.data.mkdir()
        if self.user:
            folder.chmod(0o755)
            shutil.chown(self.data, self.user)
        self.call("initdb", "--no-sync", "--auth=trust", "--username=app", self.data)

    def call(self, program: str, *arguments: str | Path, text: str = "") -> None:
        command: Command = [self.programs / program, *arguments]
        subprocess.run(command, input=text.encode(), user=self.user, cwd="/", stdout=subprocess.DEVNULL, check=True)

    def start(self, stack: ExitStack, schema: Path) -> str:
        """Gives its host, port and database."""
        self.call("pg_ctl", "start", "-D", self.data, "-l", self.data / "log", f"-o-h 127.0.0.1 -k '' -p {self.port}")
        stack.callback(self.call, "pg_ctl", "stop", "-D", self.data)
        address = f"127.0.0.1:{self.port}/postgres"
        self.call("psql", "-X", "-vON_ERROR_STOP=1", f"postgres://app@{address}", text=schema.read_text())
        return address


def cost_in_real_time(folder: Path) -> Cost:
    """The shop's twin, its database and its caller against `klamm serve`, without faults."""
    shop = service("shop")
    scenario = yaml.safe_load((shop / "shop.yaml").read_text())
    web = scenario["callers"]["web"]
    every = int(web["every"].removesuffix("ms")) / 1000
    postgres, (port,) = Postgres(folder), free_ports(1)
    with measured() as cost, Case(folder) as case:
        kafka = Served(case, {"topics": scenario["topics"]})
        env = scenario["fix"]["programs"]["shop"]["env"] | {
            "SPRING_KAFKA_BOOTSTRAP_SERVERS": kafka.bootstrap,
            "SPRING_DATASOURCE_URL": f"jdbc:postgresql://{postgres.start(case, shop / 'schema.sql')}?user=app",
            "SERVER_ADDRESS": "127.0.0.1",
            "SERVER_PORT": str(port),
        }
        program = case.start("shop", ["java", "-jar", shop / "target/shop.jar"], env)
        wait_for("the shop", lambda: any("Started Shop" in line for line in program.lines()))
        began = time.perf_counter()
        for number in range(web["count"]):
            time.sleep(max(began + number * every - time.perf_counter(), 0))
            body = web["body"].replace("{id}", f"web-{number + 1}").encode()
            urlopen(Request(f"http://127.0.0.1:{port}/orders", body, {"Content-Type": "application/json"})).close()
        wait_for("every order", lambda: http(kafka.http_port, "GET", "/result")["counts"]["acked"] >= web["count"])
        expect_equal("the verdict", http(kafka.http_port, "POST", "/finish")["passed"], True)
    return cost


def main() -> None:
    adopt_orphans()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| One run of | Faults | CPU | Wall clock | Simulated | A worker's peak |\n|---|---|---:|---:|---:|---:|")
        real = cost_in_real_time(folder)
        print(f"| `shop` under `serve` | None | {real.cpu_seconds:.1f} s | {real.wall_seconds:.0f} s | | |", flush=True)
        for example, words, faults in SEARCHES:
            seed = cost_of_a_seed(example, faults, folder)
            cpu, wall = f"{seed.cpu_seconds:.2f} s", f"{seed.wall_seconds:.2f} s"
            if example == "shop":
                cpu += f" (1/{real.cpu_seconds / seed.cpu_seconds:.1f})"
                wall += f" (1/{real.wall_seconds / seed.wall_seconds:.0f})"
            rest = f"{seed.sim_seconds:.0f} s | {seed.megabytes:,.0f} MB"
            print(f"| `{example}` under `fuzz` | {words} | {cpu} | {wall} | {rest} |", flush=True)


if __name__ == "__main__":
    main()
