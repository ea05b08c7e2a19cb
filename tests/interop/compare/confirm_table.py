"""What one `klamm confirm` came to, and the tables of docs/fidelity."""

from dataclasses import dataclass, field
from typing import Any

BAD_INPUT = 2


@dataclass
class Outcome:
    scenario: str
    part: str
    release: str
    switches_bugs: bool = False
    klamm: str = ""  # a hash of the binary
    input: str = ""  # the release, and a hash of the scenario
    status: int | None = None  # none if it did not end
    seconds: float = 0
    errors: str = ""
    result: dict[str, Any] = field(default_factory=dict)

    @property
    def is_refused_for_bugs(self) -> bool:
        return self.switches_bugs and self.status == BAD_INPUT and "cannot be switched" in self.errors

    @property
    def differs_by_chance(self) -> bool:
        """A lesson must agree as it is. A random plan may hinge on a race, which the model must then lose as well."""
        return self.part.startswith("seed") and self.result.get("agreeing_seed") is not None

    @property
    def is_in_order(self) -> bool:
        return self.status == 0 or self.is_refused_for_bugs or self.differs_by_chance

    def why_unconfirmed(self) -> str:
        """Empty if real brokers showed what the scenario says. Agreement is not enough: both may lack its harm."""
        if self.is_refused_for_bugs:
            return "Refused: it switches `bugs`"
        if not self.result:
            return "No result: " + (self.errors.strip().splitlines() or [f"status {self.status}"])[-1]
        if self.differs_by_chance:
            return f"By chance, {self.result['differences'][0]}"
        if not self.result["agrees"]:
            return "Differs: " + "; ".join(self.result["differences"])
        if absent := self.result["absent_harms"]:
            return f"Agrees, but neither has {', '.join(absent)} on this release"
        met = self.result["meets_expect"]
        if not met["model"] and met["real"] is not True:
            return "Agrees, but neither meets `expect` on this release"
        if met["real"] is None and self.part == "harm" and not self.result["real"]["findings"]:
            return "Agrees, but the real run cannot know the harm"
        if self.part.startswith("seed") and not self.result["real"]["faults_played"]:
            return "Agrees, but no fault fired"
        return ""

    def words(self) -> str:
        if why := self.why_unconfirmed():
            return why
        model, real = self.result["model"]["counts"], self.result["real"]["counts"]
        kinds = dict.fromkeys(finding["kind"] for finding in self.result["real"]["findings"])
        counts = [f"`{kind}` {model[kind]}/{real[kind]}" for kind in kinds if real.get(kind) and model.get(kind)]
        return "Confirmed" + (f": {', '.join(counts)}" if counts else "")


def row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def by_scenario(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    names = dict.fromkeys(outcome.scenario for outcome in outcomes)
    return {name: [outcome for outcome in outcomes if outcome.scenario == name] for name in names}


def library_table(outcomes: list[Outcome]) -> list[str]:
    scenarios = by_scenario(outcomes)
    confirmed = sum(not any(map(Outcome.why_unconfirmed, runs)) for runs in scenarios.values())
    lines = [f"Real brokers confirm {confirmed} of {len(scenarios)} scenarios. Counts are model/real.", ""]
    lines += [row("Scenario", "Kafka", "Harm", "Cure"), "|---|---|---|---|"]
    for name, runs in scenarios.items():
        words = {run.part: run.words() for run in runs}
        releases = ", ".join(dict.fromkeys(run.release for run in runs))
        lines.append(row(f"`{name}`", releases, words.get("harm", ""), words.get("cure", "")))
    return lines


def plans_table(outcomes: list[Outcome]) -> list[str]:
    lines = [row("Random plans of", "Kafka", "Plans", "Agree", "Remarks"), "|---|---|---:|---:|---|"]
    for name, runs in by_scenario(outcomes).items():
        remarks = ". ".join(f"{run.part}: {why}" for run in runs if (why := run.why_unconfirmed()))
        lines.append(row(f"`{name}`", runs[0].release, len(runs), sum(run.status == 0 for run in runs), remarks))
    return lines


def table(outcomes: list[Outcome]) -> str:
    plans = [outcome for outcome in outcomes if outcome.part.startswith("seed")]
    library = [outcome for outcome in outcomes if not outcome.part.startswith("seed")]
    tables = [make(some) for make, some in ((library_table, library), (plans_table, plans)) if some]
    return "\n\n".join("\n".join(lines) for lines in tables)
