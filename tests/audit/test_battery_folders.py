"""The audit of a whole folder, and advice at the lines of its files."""

import json

from audit_support import SECRET, AuditTest

SAFE = {"shop/producer.properties": "acks=all\nenable.idempotence=true\n"}
LOSSY = {"shop/producer.properties": f"linger.ms=1\nacks = 0\nssl.key.password={SECRET}\n"}
TERRAFORM = {"cloud/main.tf": 'resource "kafka_topic" "a" {\n  replication_factor = 1\n}\n'}
CODE = {"shop/Shop.java": 'import org.apache.kafka.*;\nprops.put(ACKS_CONFIG, "0");\n'}
JAVA = ["--client", "java 3.9"]


class Folders(AuditTest):
    def test_it_lists_what_it_takes_and_what_it_leaves(self):
        unsafe = "acks=0\n"
        self.save(
            {
                **SAFE,
                "shop/pom.xml": "<project/>",
                "shop/target/classes/producer.properties": unsafe,
                "shop/src/test/resources/producer.properties": unsafe,
                "web/node_modules/a/producer.properties": unsafe,
                ".git/producer.properties": unsafe,
                "README.md": unsafe,
                "log4j.properties": "log4j.logger.kafka=INFO\n",
                "shop/run.sh": "kafka-console-consumer --topic a",
                ".env.example": "KAFKA_ACKS=0",
                "other.yaml": "port: [80",
                "windows.properties": "group.id=a\r\nauto.offset.reset=earliest\r\n".encode("utf-16"),
            }
        )
        (self.folder / "circle").symlink_to(self.folder)
        files = self.reading(".")["files"]
        self.assertEqual(files["taken"], ["shop/producer.properties", "windows.properties"])
        self.assertEqual(
            {left["file"]: (left["reason"], left["rules_out_a_pass"]) for left in files["left"]},
            {
                ".env.example": ("it is an example", False),
                "log4j.properties": ("it has no Kafka settings", False),
                "shop/src/test/resources/producer.properties": ("it belongs to tests", False),
            },
        )
        text = self.klamm("audit", ".", *JAVA).stdout
        self.assertRegex(text, r"Taken +shop/producer.properties(.|\n)*Left +[^\n]*log4j")

    def test_what_it_cannot_read_rules_out_a_pass_and_not_a_failure(self):
        placeholder = {"mail/producer.properties": "acks=${MAIL_ACKS}"}
        self.save({**SAFE, **TERRAFORM, **CODE, **placeholder})
        message = self.refusal("audit", ".", *JAVA, "--json", "r.json")
        for words in ["Undecided", "main.tf:1:1: this is Terraform", "Shop.java", "--env MAIL_ACKS=VALUE"]:
            self.assertIn(words, message)
        self.assertNotIn("r.json", self.files())
        self.save(LOSSY)
        self.verdict(".", *JAVA, status=1)
        self.assertEqual([left["rules_out_a_pass"] for left in self.report["files"]["left"]], [True] * 3)

    def test_klamms_own_files_are_passed_over(self):
        self.save({**SAFE, "mine.yaml": "kafka: 3.9\nproducers: {a: {config: {acks: 0}}}\nfaults: all\n"})
        for _ in range(2):
            self.klamm("audit", ".", *JAVA, "--json", "r.json", "--junit", "r.xml", "--out", "risks")
        self.assertEqual(self.reading(".")["files"], {"taken": list(SAFE), "left": []})

    def test_a_named_file_that_is_left_is_not_overwritten(self):
        base = "spring.profiles.active=a\nspring.kafka.producer.acks=all"
        names = self.save({"application.properties": base, "application-b.properties": "spring.kafka.producer.acks=0"})
        self.assertIn("overwrite", self.refusal("audit", *names, "--profile", "a", "--json", names[1]))

    def test_a_folder_without_settings_is_no_clean_bill(self):
        self.save({"a/notes.txt": "Ask about Kafka"})
        self.assertIn("no file here has Kafka settings", self.refusal("audit", "a"))

    def test_each_cluster_is_audited(self):
        brokers = "node.id=1\nmin.insync.replicas={}\ndefault.replication.factor={}\n"
        self.save({"a/live.properties": brokers.format(2, 3), "a/local.properties": brokers.format(1, 1)})
        risks = self.verdict("a", status=1)
        self.assertEqual(len(self.report["clusters"]), 2)
        self.assertEqual({risk["cluster"] for risk in risks.values() if risk["fails"]}, {"a/local.properties"})


class Advice(AuditTest):
    def test_a_stated_value_is_replaced_and_another_is_added(self):
        [edit] = self.assert_advice_pastes(*self.save(LOSSY), *JAVA)
        self.assertEqual((edit["kind"], edit["line"], edit["text"]), ("replace", 2, "acks = all"))
        [edit] = self.assert_advice_pastes(*self.save({"p": "linger.ms=1\n"}), "--client", "java 2.8")
        self.assertEqual((edit["kind"], edit["text"]), ("insert_above", "acks=all"))

    def test_it_is_in_the_files_own_syntax(self):
        for text, flags, advice in [
            ('{"acks": 1}', JAVA, '"acks": "all"'),
            ('{"linger.ms": 1}', ["--client", "java 2.8"], '"acks": "all", '),
            ("queue.buffering.max.ms=1\nrequest.required.acks=0", [], "request.required.acks=all"),
        ]:
            with self.subTest(text):
                [edit] = self.assert_advice_pastes(*self.save({"p": text}), *flags)
                self.assertEqual(edit["text"], advice)

    def test_a_dedicated_controller_decides_and_is_changed(self):
        safe = "default.replication.factor=3\nmin.insync.replicas=2\n"
        names = self.save({"b": "process.roles=broker\n" + safe, "c": "process.roles=controller\n"})
        edits = self.assert_advice_pastes(*names, "--kafka", "4.2")
        self.assertIn(("c", "default.replication.factor=3"), [(edit["file"], edit["text"]) for edit in edits])
        self.verdict(*names, "--kafka", "4.2", status=0)
        self.assertIn("min.insync.replicas=1, which is the controller's", " ".join(self.report["assumed"]))

    def test_an_upgrade_takes_the_minimum_to_the_controller(self):
        safe = "default.replication.factor=3\n"
        files = {"b": "process.roles=broker\nmin.insync.replicas=2\n" + safe, "c": "process.roles=controller\n" + safe}
        risk = self.verdict(*self.save(files), "--kafka", "3.9", status=0)["shrunken-isr-wipe", "lost"]
        self.assertRegex(risk["advice"], "Upgrade the brokers .*; set min.insync.replicas=2 on the controllers")

    def test_sarif_has_each_risk_at_its_line(self):
        names = self.save({"my shop/p.properties": LOSSY["shop/producer.properties"]})
        risks = self.verdict(*names, *JAVA, "--sarif", "r.sarif", status=1)
        text = (self.folder / "r.sarif").read_text()
        self.assertNotIn(SECRET, text)
        [run] = json.loads(text)["runs"]
        results = {tuple(result["ruleId"].split("/")): result for result in run["results"]}
        self.assertEqual(results.keys(), risks.keys())
        self.assertEqual(len(run["tool"]["driver"]["rules"]), len(risks))
        for key, result in results.items():
            self.assertEqual(result["level"] == "error", risks[key]["fails"])
        lost = results["leader-kill", "lost"]
        self.assertIn("acks = all", lost["message"]["text"])
        self.assertEqual(
            lost["locations"][0]["physicalLocation"],
            {"artifactLocation": {"uri": "my%20shop/p.properties"}, "region": {"startLine": 2, "startColumn": 1}},
        )
