"""The tests in examples/real-clients, each run in a copy as its user would."""

import json
import os
import shutil
import sys
from pathlib import Path

import yaml

from interop.harness.case import Case, Command, case_named, expect_equal
from interop.harness.components import KLAMM, MAVEN_ENV, ROOT, SHORT_LIVED_JVM

EXAMPLES = ROOT / "examples/real-clients"
SERVE = ["klamm", "serve", "../orders.yaml", "--port", "0", "--http-port", "0", "--json", "result.json", "--"]
ENV = {**MAVEN_ENV, "PATH": f"{KLAMM.parent}:{os.environ['PATH']}"}


def run(case: Case, example: str, *commands: Command) -> str:
    """Returns what the last command printed."""
    shutil.copytree(EXAMPLES, case.folder, dirs_exist_ok=True)
    printed = [case.start(example, command, ENV, case.folder / example).finish(900) for command in commands]
    return "\n".join(printed[-1])


def expect_judged(result: Path) -> None:
    expect_equal("acknowledged records", json.loads(result.read_text())["counts"]["acked"], 20)


@case_named("examples/junit")
def junit(case: Case) -> None:
    printed = run(case, "junit", ["mvn", "-B", "test", f"-DargLine={' '.join(SHORT_LIVED_JVM)}"])
    assert "Tests run: 2, Failures: 0, Errors: 0, Skipped: 0" in printed


@case_named("examples/pytest")
def pytest(case: Case) -> None:
    assert "2 passed" in run(case, "pytest", [sys.executable, "-m", "pytest"])


@case_named("examples/pytest-loss")
def pytest_loss(case: Case) -> None:
    """The fixture fails a test that loses records, though that looks at no count."""
    (case.folder / "pytest").mkdir()
    (case.folder / "pytest/test_loss.py").write_text(
        "from test_orders import producer, send\n"
        "def test_loss(klamm):\n"
        "    send(klamm, producer(klamm, 120_000), range(3))\n"
        "    klamm.step(wipe='brokers')\n"
    )
    assert "lost is 3, not 0" in run(case, "pytest", ["sh", "-c", '! "$0" -m pytest test_loss.py', sys.executable])


@case_named("examples/go")
def go(case: Case) -> None:
    run(case, "go", [*SERVE, "go", "test"])
    expect_judged(case.folder / "go/result.json")


@case_named("examples/node")
def node(case: Case) -> None:
    run(case, "node", ["npm", "install", "--no-audit", "--no-fund"], [*SERVE, "npm", "test"])
    expect_judged(case.folder / "node/result.json")


@case_named("examples/github-actions")
def github_actions(case: Case) -> None:
    """The job's shell steps, but for the build, which `./dev interop` has just done."""
    project = shutil.copytree(EXAMPLES / "node", case.folder / "project")
    shutil.copy(EXAMPLES / "orders.yaml", project)
    link = project / "klamm"
    link.symlink_to(ROOT)
    case.callback(link.unlink)
    for step in yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["test"]["steps"]:
        if "run" in step and step.get("name") != "Build Klamm":
            case.start("step", ["bash", "-ec", step["run"]], {"GITHUB_OUTPUT": "outputs"}, project).finish(900)
    assert 'failures="0"' in (project / "klamm.xml").read_text()
