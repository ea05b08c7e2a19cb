"""Clients of a cluster with SASL_SSL, whose sessions are so short that they must log in again and again."""

from functools import partial
from pathlib import Path

from interop.cases.clients import CLIENTS, SCENARIO, Client, outlive_a_broker
from interop.cases.programs import kafka_clients, repeats
from interop.cases.tools import Shell
from interop.harness.case import CASES, Case, Command, Entry, case_named, expect_equal, pairs
from interop.harness.served import Served
from interop.harness.wire import Message

PASSWORD = "the-password-of-shop"
CLUSTER = {
    "security": {"protocol": "SASL_SSL", "users": {"shop": PASSWORD}},
    "config": {"ssl.client.auth": "required", "connections.max.reauth.ms": 5000},
}


def java_settings(ca_file: str, keystore_file: str, user: str = "shop", password: str = PASSWORD) -> Message:
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    return {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.jaas.config": f'{module} required username="{user}" password="{password}";',
        **{f"ssl.{store}.type": "PEM" for store in ("truststore", "keystore")},
        "ssl.truststore.location": ca_file,
        "ssl.keystore.location": keystore_file,
    }


def of_java(kafka: Served) -> Message:
    return java_settings(kafka.files["ca_file"], kafka.files["keystore_file"])


def of_librdkafka(kafka: Served) -> Message:
    return {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-256",
        "sasl.username": "shop",
        "sasl.password": PASSWORD,
        "ssl.ca.location": kafka.files["ca_file"],
        "ssl.certificate.location": kafka.files["cert_file"],
        "ssl.key.location": kafka.files["key_file"],
    }


SETTINGS = {"java-4.2": of_java, "confluent-kafka": of_librdkafka, "franz-go": of_librdkafka}


def exercise(name: str, case: Case) -> None:
    kafka = Served(case, {**SCENARIO, "cluster": CLUSTER})
    client = CLIENTS[name]

    def command(mode: str, bootstrap: str, topic: str) -> Command:
        return [*client.command(mode, bootstrap, topic), *pairs(SETTINGS[name](kafka))]

    outlive_a_broker(case, kafka, Client(command, client.codec))
    # A session may end while requests queue behind one that waits for the dead broker.
    advice = [line["text"] for line in kafka.finish()["story"] if "; " in line["text"]]
    expect_equal("refusals", [text for text in advice if "session has ended" not in text], [])


@case_named("tools/scram")
def scram(case: Case) -> None:
    kafka = Served(case, {**SCENARIO, "cluster": CLUSTER})

    def configs(settings: Message, arguments: str, *shows: str) -> None:
        file = case.write_properties("login", settings)
        Shell(case, kafka)(
            "kafka.admin.ConfigCommand", f"--command-config {file} --entity-type users {arguments}", *shows
        )

    configs(of_java(kafka), "--entity-name ann --alter --add-config SCRAM-SHA-512=[iterations=8192,password=of-ann]")
    ann = java_settings(kafka.files["ca_file"], kafka.files["keystore_file"], "ann", "of-ann")
    configs(ann, "--entity-name shop --alter --delete-config SCRAM-SHA-256")
    configs(ann, "--describe", "'ann' are SCRAM-SHA-512=iterations=8192", "'shop' are SCRAM-SHA-512=iterations=4096")


@case_named("tools/acls")
def acls(case: Case) -> None:
    security = {"protocol": "SASL_SSL", "users": {"root": PASSWORD, "shop": PASSWORD}, "acls": []}
    config = {"ssl.client.auth": "required", "super.users": "User:root"}
    kafka = Served(case, {**SCENARIO, "cluster": {"security": security, "config": config}})

    def run(user: str, tool: str, arguments: str, *shows: str) -> list[str]:
        file = case.write_properties(user, java_settings(kafka.files["ca_file"], kafka.files["keystore_file"], user))
        return Shell(case, kafka)(tool, f"--command-config {file} {arguments}", *shows)

    rule = "--allow-principal User:shop --producer --topic ord --resource-pattern-type prefixed"
    run("root", "AclCommand", f"--add {rule}")
    run("root", "AclCommand", "--list --topic orders --resource-pattern-type match", "name=ord,", "operation=WRITE")
    expect_equal("topics", run("shop", "TopicCommand", "--list"), ["orders"])
    run("root", "AclCommand", f"--remove --force {rule}")
    expect_equal("rules", "".join(run("root", "AclCommand", "--list")), "")
    expect_equal("topics", "".join(run("shop", "TopicCommand", "--list")), "")


def java_program(folder: Path) -> Message:
    scenario = kafka_clients("4.2.1", "classic", folder)
    for program in scenario["programs"].values():
        program["run"] += pairs(java_settings("$KLAMM_CA_FILE", "$KLAMM_KEYSTORE_FILE"))
    return scenario | {"cluster": CLUSTER}


CASES.update({f"clients/{name}-sasl-ssl": Entry(partial(exercise, name)) for name in SETTINGS})
CASES["programs/java-4.2-sasl-ssl"] = Entry(partial(repeats, java_program), alone=True)
