"""Random Spring Boot applications: their files, and what they are started with."""

import json
from dataclasses import dataclass, field
from random import Random
from typing import Any

Document = dict[str, str | list[str]]

PROFILES = ["dev", "prod", "eu", "edge-1"]
EXTENSIONS = [".properties", ".yml", ".yaml"]
# Each takes any number, so that a value shows which source it came from.
NUMBERS = [
    "producer.retries",
    "producer.batch-size",
    "producer.properties.retries",
    "producer.properties.linger.ms",
    "properties.linger.ms",
    "properties.retry.backoff.ms",
    "properties.max.poll.records",
    "consumer.max-poll-records",
    "consumer.fetch-max-wait",
    "consumer.properties.retry.backoff.ms",
]
WORDS = {
    "producer.acks": ["0", "1", "all"],
    "producer.buffer-memory": ["64MB", "2048KB", "4000000"],
    "consumer.auto-commit-interval": ["2s", "PT3S", "1m", "750ms"],
    "consumer.enable-auto-commit": ["true", "false", "on", "no"],
    "consumer.isolation-level": ["read_committed", "READ_UNCOMMITTED", "read-committed"],
    "properties.isolation.level": ["read_committed"],
    "consumer.auto-offset-reset": ["earliest", "latest"],
}
BINDER_MAPS = ["kafka.binder.configuration", "kafka.binder.{side}-properties", "kafka.default.{side}.configuration"]
BINDER_SETTINGS = {
    "producer": {"acks": ["0", "1", "all"], "linger.ms": [], "batch.size": [], "retries": []},
    "consumer": {"auto.offset.reset": ["earliest", "latest"], "enable.auto.commit": ["true", "false"]},
}


@dataclass
class Layout:
    main: str  # the file that Klamm is given
    files: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    system: dict[str, str] = field(default_factory=dict)


class Maker:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.count = 100
        self.class_path = self.random.choice(["", "src/main/resources/"])
        self.layout = Layout(f"{self.class_path}application{self.random.choice(EXTENSIONS)}")
        self.importable: list[str] = []

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def number(self) -> str:
        self.count += 1
        return str(self.count)

    def some_profiles(self) -> str | list[str]:
        names = self.random.sample(PROFILES, self.random.randint(1, 3))
        if self.chance(0.15):
            names[0] = f"${{STAGE:{names[0]}}}"
        return names if self.chance(0.4) else self.random.choice([",", ", "]).join(names)

    def expression(self, depth: int = 0) -> str:
        if depth > 1 or self.chance(0.55):
            return self.random.choice(["", "", "!"]) + self.random.choice([*PROFILES, "default"])
        whole = self.random.choice([" & ", " | ", "&"]).join(self.expression(depth + 1) for _ in range(2))
        # Mixed operators without brackets are refused.
        return whole if self.chance(0.02 if depth else 0.6) else self.random.choice(["({})", "!({})"]).format(whole)

    def settings(self, most: int = 5) -> Document:
        document: Document = {}
        for key in self.random.sample([*NUMBERS, *NUMBERS, *WORDS], self.random.randint(1, most)):
            value = self.random.choice(WORDS[key]) if key in WORDS else self.number()
            if key in NUMBERS and self.chance(0.2):
                value = self.random.choice(["${app.some-size:%s}", "${SIZE:%s}", "${NONE:${app.size:%s}}"]) % value
            document[f"spring.kafka.{key}"] = value
        if self.chance(0.25):
            document[self.random.choice(["app.some-size", "app.size"])] = self.number()
        return document

    def choices(self, odds: float) -> Document:
        keys = ["active", "active", "include", "default", *(f"group.{self.random.choice(PROFILES)}" for _ in range(2))]
        return {f"spring.profiles.{key}": self.some_profiles() for key in keys if self.chance(odds)}

    def location(self, folder: str, depth: int) -> str:
        """Makes what it names, mostly."""
        if self.importable and self.chance(0.15):
            return "file:" + self.random.choice(self.importable)
        name = f"more{self.number()}"
        prefix, base = self.random.choice([("", folder), ("file:./", ""), ("classpath:", self.class_path)])
        kind = self.random.choice(["file", "file", "nested", "folder", "hint", "tree", "missing"])
        if kind == "missing":
            return f"{'optional:' * self.chance(0.9)}{prefix}{name}.yml"
        if kind == "tree":
            self.layout.files[f"{name}/spring/kafka/producer.retries"] = self.number() + "\n"
            return f"configtree:{name}/"
        extension = self.random.choice(EXTENSIONS)
        stem = {"nested": f"{name}/kafka", "folder": f"{name}/application"}.get(kind, name)
        ending = "" if kind == "hint" else extension
        self.add_file(base + stem + ending, extension, depth + 1)
        if ending:
            self.importable.append(base + stem + ending)
        for profile in PROFILES:
            if self.chance(0.25):
                self.add_file(f"{base}{stem}-{profile}{ending}", extension, depth + 1, is_of_profile=True)
        written = {"folder": f"{name}/", "hint": f"{name}[{extension}]"}.get(kind, stem + extension)
        return "optional:" * self.chance(0.3) + prefix + written

    def add_file(self, path: str, extension: str, depth: int = 0, is_of_profile: bool = False) -> None:
        documents = []
        for index in range(self.random.choice([1, 1, 2, 3])):
            document = self.settings()
            is_conditional = self.chance(0.8 if index else 0.05) and (index > 0 or path != self.layout.main)
            if is_conditional and self.chance(0.15):
                document["spring.config.activate.on-cloud-platform"] = self.random.choice(["kubernetes", "heroku"])
            elif is_conditional:
                several = [self.expression(), self.expression()]
                document["spring.config.activate.on-profile"] = several if self.chance(0.2) else several[0]
            is_first = path == self.layout.main and index == 0
            document |= self.choices(0.35 if is_first else 0.004 if is_conditional or is_of_profile else 0.05)
            if depth < 3 and self.chance(0.5 if is_first else 0.12):
                folder = path[: path.rfind("/") + 1]
                imports = [self.location(folder, depth) for _ in range(self.random.randint(1, 2))]
                document["spring.config.import"] = imports if self.chance(0.5) else ",".join(imports)
            documents.append(document)
        self.layout.files[path] = self.text(documents, extension)

    def spelled(self, key: str) -> str:
        start, dot, setting = key.partition(".properties.")
        if dot:
            return f"{start}.properties[{setting}]" if self.chance(0.3) else key
        if key.startswith("spring.profiles") or "-" not in key or "-0" in key:
            return key
        first, *rest = key.split("-")
        return self.random.choice([key, key.replace("-", "_"), first + "".join(w[0].upper() + w[1:] for w in rest)])

    def text(self, documents: list[Document], extension: str) -> str:
        spelled = [{self.spelled(key): value for key, value in document.items()} for document in documents]
        if extension != ".properties":
            return "---\n".join(self.yaml(document) for document in spelled)
        # Boot takes a remark next to the dashes to mean that they part nothing.
        mark = self.random.choice(["#---\n"] * 8 + ["!---\n", "#---\n# a remark\n", "# a remark\n#---\n"])
        return mark.join(self.properties(document) for document in spelled)

    def properties(self, document: Document) -> str:
        lines = []
        for key, value in document.items():
            items = {key: value} if isinstance(value, str) else {f"{key}[{i}]": item for i, item in enumerate(value)}
            lines += [f"{name}{self.random.choice(['=', ' = ', ': '])}{item}\n" for name, item in items.items()]
        return "".join(lines)

    def yaml(self, document: Document) -> str:
        tree: dict[str, Any] = {}
        depth = self.random.randint(0, 3)
        for key, value in document.items():
            *parents, last = key.split(".", min(depth, key.partition("[")[0].count(".")))
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[last] = value

        def lines(branch: dict[str, Any], indent: str) -> str:
            text = ""
            for key, value in branch.items():
                if isinstance(value, dict):
                    text += f"{indent}{key}:\n{lines(value, indent + '  ')}"
                else:
                    is_plain = isinstance(value, str) and value.isalnum() and self.chance(0.7)
                    text += f"{indent}{key}: {value if is_plain else json.dumps(value)}\n"
            return text

        return lines(tree, "")

    def launch(self) -> None:
        def flat(document: Document) -> dict[str, str]:
            return {key: value if isinstance(value, str) else ",".join(value) for key, value in document.items()}

        variables = flat(self.choices(0.1) | (self.settings(3) if self.chance(0.5) else {}))
        # A variable's name has no dash, so it would name another group.
        variables.pop("spring.profiles.group.edge-1", None)
        others = {"stage": self.random.choice(PROFILES), "size": self.number(), "dyno": "web.1"}
        variables |= {key: value for key, value in others.items() if self.chance(0.2)}
        if self.chance(0.2):
            variables["spring.main.cloud-platform"] = "kubernetes"
        for key in ["import", "additional-location", "location"]:
            if self.chance(0.02 if key == "location" else 0.07):
                first = f"file:{self.layout.main}," * (key == "location")
                variables[f"spring.config.{key}"] = first + self.location("", 2)
        # So that there are both clients, whatever else is in effect.
        variables |= {"spring.kafka.producer.client-id": "a", "spring.kafka.consumer.group-id": "g"}
        for key, value in variables.items():
            self.layout.variables[key.replace("-", self.random.choice(["", "_"])).replace(".", "_").upper()] = value
        if self.chance(0.15):
            self.layout.variables["SPRING_APPLICATION_JSON"] = json.dumps(self.settings(2) | self.choices(0.05))
        if self.chance(0.2):
            system = flat(self.settings(2) | self.choices(0.1))
            self.layout.system = {key: value.replace(" ", "") for key, value in system.items()}


def boot_layout(seed: int) -> Layout:
    maker = Maker(seed)
    main = maker.layout.main
    maker.add_file(main, main[main.rindex(".") :])
    for folder in dict.fromkeys([maker.class_path, maker.class_path + "config/", "", "config/", "config/a/"]):
        for profile in ["", *PROFILES, "default"]:
            for extension in EXTENSIONS:
                path = f"{folder}application{'-' * bool(profile)}{profile}{extension}"
                if path != main and maker.chance(0.2 if folder == maker.class_path else 0.03):
                    maker.add_file(path, extension, is_of_profile=bool(profile))
    maker.launch()
    return maker.layout


def binder_layout(seed: int) -> Layout:
    """One file, with a few bindings and with settings at each level that the Kafka binder has."""
    maker = Maker(seed)
    pick = maker.random.choice
    keys: Document = {"kafka.binder.brokers": "a"}
    optional = {"kafka.binder.required-acks": pick(["0", "-1", "all"]), "default.group": "all"}
    for name, side in [("ship-out-0", "producer"), ("bill-in-0", "consumer"), ("audit-in-0", "consumer")]:
        keys[f"bindings.{name}.destination"] = "orders"
        for place in [*BINDER_MAPS, "kafka.bindings.{name}.{side}.configuration"]:
            for setting, words in BINDER_SETTINGS[side].items():
                optional[f"{place.format(name=name, side=side)}.{setting}"] = pick(words or [maker.number()])
        for place in [f"kafka.default.{side}", f"kafka.bindings.{name}.{side}"]:
            if side == "producer":
                optional |= {f"{place}.batch-timeout": maker.number(), f"{place}.buffer-size": maker.number()}
            else:
                optional |= {f"{place}.start-offset": pick(["earliest", "latest"]), f"bindings.{name}.group": "g"}
    keys |= {key: value for key, value in optional.items() if maker.chance(0.25)}
    document = maker.settings() | {f"spring.cloud.stream.{key}": value for key, value in keys.items()}
    main = maker.layout.main
    maker.layout.files[main] = maker.text([document], main[main.rindex(".") :])
    return maker.layout
