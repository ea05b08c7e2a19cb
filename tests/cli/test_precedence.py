"""Whose settings count, the brokers' or the controllers', and what a cluster's features turn on."""

import json

import yaml
from support import ROOT, KlammTest

DISAGREEING = yaml.safe_load((ROOT / "tests/interop/real/controllers.yaml").read_text())
LESSON = "controller-decides-min-isr"
ELR = "eligible.leader.replicas.version"


def lesson(name):
    scenario = yaml.safe_load((ROOT / f"scenarios/library/{name}.yaml").read_text())
    return {key: value for key, value in scenario.items() if key not in ("bugs", "fix", "expect")}


class ClusterTest(KlammTest):
    def play(self, scenario, *flags, status=0):
        return self.result(self.write("s.yaml", json.dumps(scenario)), *flags, status=status)

    def assert_refused(self, cases):
        for words, (text, *flags) in cases.items():
            with self.subTest(words):
                self.assertIn(words, self.refusal("run", self.write("s.yaml", text), *flags))

    def cured(self, scenario):
        """The fix that the first finding advises, which must end the loss."""
        fix = self.play(scenario, status=1)["findings"][0]["fix"]
        self.assertEqual(self.play(scenario | {"fix": fix}, "--fixed")["counts"]["lost"], 0)
        return fix


class Controllers(ClusterTest):
    def test_who_decides_depends_on_the_release_and_its_features(self):
        for release, features, acked, replicas in [
            ("3.9", {}, 0, 5),
            ("4.0", {}, 0, 5),
            ("4.0", {ELR: 1}, 20, 5),
            ("4.1", {}, 20, 5),
            ("4.2", {ELR: 0}, 0, 5),
            ("4.2", {"metadata.version": "4.0"}, 0, 5),
            ("4.2", {"metadata.version": "4.0-IV1", ELR: 1}, 20, 5),
            ("4.3", {}, 20, 6),
        ]:
            with self.subTest(release=release, features=features):
                cluster = DISAGREEING["cluster"] | {"features": features}
                expect = DISAGREEING["expect"] | {"shop.acked": acked, "broker-1.replicas": replicas}
                self.play(DISAGREEING | {"kafka": release, "cluster": cluster, "expect": expect})

    def test_unclean_election_in_the_brokers_files_does_nothing(self):
        cluster = {"brokers": 2, "config": {"unclean.leader.election.enable": True}}
        steps = [{"at": "1s", "stop": "broker-2"}, {"at": "9s", "kill": "broker-1"}, {"at": "20s", "start": "broker-2"}]
        scenario = {
            "topics": {"orders": {"assignment": [[1, 2]]}},
            "producers": {"shop": {"topic": "orders", "start": "3s"}},
            "steps": [*steps, {"at": "40s", "start": "broker-1"}],
        }
        self.play(scenario | {"cluster": cluster, "expect": {"lost": 100}})
        self.play(scenario | {"cluster": cluster | {"controller_config": {}}})

    def test_set_reaches_the_controllers(self):
        for target in ("cluster", "controllers"):
            result = self.result(LESSON, "--set", f"{target}:min.insync.replicas=2", status=1)
            self.assertEqual(result["counts"]["lost"], 0)
        alike = lesson(LESSON) | {"cluster": {"config": {"min.insync.replicas": 2}}}
        self.play(alike)
        self.play(alike | {"expect": {"lost": "> 0"}}, "--set", "controllers:min.insync.replicas=1")

    def test_advice_goes_where_it_takes_effect(self):
        self.assertEqual(self.cured(lesson(LESSON)), {"cluster": {"controller_config": {"min.insync.replicas": 2}}})

    def test_an_empty_map_survives_a_fix_and_the_writer(self):
        stated = lesson(LESSON)
        stated["cluster"]["controller_config"] = {"min.insync.replicas": 2}
        fix = {"cluster": {"controller_config": {"min.insync.replicas": "unset"}}}
        file = self.write("s.yaml", yaml.safe_dump(stated | {"fix": fix, "faults": {"kinds": ["pause"], "max": 1}}))
        self.klamm("fuzz", file, "--fixed", "--seeds", "1", "--no-shrink", "--out", "out", status=1)
        written = yaml.safe_load(next((self.folder / "out").rglob("*.yaml")).read_text())
        self.assertNotIn("min.insync.replicas", written["cluster"]["controller_config"])

    def test_diff_shows_the_minimum_that_changes_hands(self):
        report = self.klamm("diff", LESSON, "--kafka", "4.0", "--kafka", "4.1", "--seeds", "1", "--json", "-").stdout
        self.assertIn("min.insync.replicas", json.dumps(json.loads(report)["defaults"]))

    def test_a_setting_of_brokers_gets_a_warning(self):
        file = self.write("s.yaml", "cluster: {controller_config: {log.retention.hours: 1}}")
        self.assertIn("'log.retention.hours' has no effect on controllers", self.klamm("run", file).stderr)

    def test_refusals(self):
        self.assert_refused(
            {
                "a controller is also a broker": ["cluster: {controllers: combined, controller_config: {}}"],
                "under ZooKeeper the controller is one of": ["kafka: 2.8\ncluster: {controller_config: {}}"],
                "--set: with 'controllers: combined'": [
                    "cluster: {controllers: combined}",
                    "--set=controllers:num.partitions=2",
                ],
                "did you mean 'num.partitions'": ["cluster: {controller_config: {num.partition: 2}}"],
                "but a feature": ["cluster: {controller_config: {transaction.version: 1}}"],
                "asks for 4 replicas": ["cluster: {controller_config: {default.replication.factor: 4}}\ntopics: {a: }"],
                "the last one is 'a-0'": [
                    "cluster: {config: {num.partitions: 2}, controller_config: {}}\n"
                    "topics: {a: }\nsteps: [{kill: leader of a-1}]"
                ],
            }
        )


class Features(ClusterTest):
    def test_a_metadata_version_keeps_the_faults_of_its_day(self):
        for name, old, new in [("kip-966", "4.0", "4.1-IV0"), ("kip-903", "3.5-IV0", "3.5-iv1")]:
            for version, status in ((old, 1), (new, 0)):
                with self.subTest(name=name, version=version):
                    scenario = lesson(name)
                    scenario["cluster"] = scenario.get("cluster", {}) | {"features": {"metadata.version": version}}
                    counts = self.play(scenario, status=status)["counts"]
                    self.assertEqual((counts["lost"] > 0, counts["violations"]), (version == old, 0))

    def test_every_spelling_gives_the_same_run(self):
        scenario = lesson("kip-966") | {"expect": {"lost": 50}}
        runs = [
            self.play(scenario | {"cluster": cluster}, *flags)["trace_hash"]
            for cluster, *flags in [
                [{"config": {ELR: 0}}],
                [{"features": {ELR: 0}}],
                [{"config": {ELR: 0}, "features": {ELR: "0"}}],
                [{"features": {"metadata.version": "4.0.1"}}],
                [{"features": {"metadata.version": 25}}],
                [{"features": {ELR: 1}}, f"--set=cluster:{ELR}=0"],
                [{}, "--set=cluster:metadata.version=4.0-IV3"],
            ]
        ]
        # The metadata log holds the metadata version, so the two ways to turn the feature off differ in that.
        self.assertEqual([runs.index(run) for run in runs], [0, 0, 0, 3, 3, 0, 3])

    def test_advice_raises_features(self):
        for release, cluster, features in [
            ("4.2", {"config": {ELR: 0}}, {ELR: 1}),
            ("4.0", {}, {ELR: 1}),
            ("4.2", {"features": {"metadata.version": "3.9"}}, {"metadata.version": "4.2-IV1", ELR: 1}),
            ("3.9", {"features": {"metadata.version": "3.9"}}, {"metadata.version": "4.1-IV1"}),
        ]:
            with self.subTest(release=release, cluster=cluster):
                fix = self.cured(lesson("kip-966") | {"kafka": release, "cluster": cluster})
                self.assertEqual(fix["cluster"]["features"], features)

    def test_advice_that_turns_on_eligible_replicas_keeps_the_minimum_of_the_brokers(self):
        cluster = {"config": {"min.insync.replicas": 2}, "controller_config": {}}
        topics = {"orders": {"assignment": [[1, 2, 3]]}}
        fix = self.cured(lesson("kip-966") | {"kafka": "4.0", "cluster": cluster, "topics": topics})
        self.assertEqual(fix["cluster"], {"controller_config": {"min.insync.replicas": 2}, "features": {ELR: 1}})

    def test_what_the_model_lacks_gets_a_warning(self):
        names = ["kraft.version", "streams.version"]
        file = self.write("s.yaml", json.dumps({"cluster": {"features": dict.fromkeys(names, 1)}}))
        warnings = self.klamm("run", file).stderr
        self.assertEqual([name for name in names if f"Klamm does not model '{name}'" not in warnings], [])

    def test_a_feature_may_be_off_in_a_release_that_lacks_it(self):
        self.play({"kafka": "2.8", "cluster": {"features": {ELR: 0}}})

    def test_refusals(self):
        def features(text, release="4.2", more=""):
            return [f'kafka: "{release}"\ncluster: {{features: {{{text}}}, {more}}}']

        self.assert_refused(
            {
                "did you mean 'group.version'": features("groups.version: 1"),
                "there is no level '3'; they run from 0 to 2": features("transaction.version: 3"),
                "there is no level 'on'": features(f"{ELR}: on"),
                "Kafka 3.9 has no feature": features(f"{ELR}: 1", "3.9"),
                "Kafka 4.1 has no feature 'streams.version'": features("streams.version: 1", "4.1"),
                "its own run from 3.3-IV3 to 4.2-IV1": features("metadata.version: 4.3"),
                "has no version '3.3-IV2'": features("metadata.version: 3.3-IV2", "4.0"),
                "has no version '3.9-IV1'": features("metadata.version: 3.9-IV1"),
                "under ZooKeeper has none": features("metadata.version: 3.9", "3.9", "mode: zookeeper"),
                "needs metadata.version 4.0-IV1": features(f"metadata.version: 3.9, {ELR}: 1"),
                "and the cluster has 3.8-IV0": features("metadata.version: 3.8", more=f"config: {{{ELR}: 1}}"),
                "'config' gives this feature the level 0": features(f"{ELR}: 1", more=f"config: {{{ELR}: 0}}"),
                "several log.dirs": features("metadata.version: 3.6", more="config: {log.dirs: [/a, /b]}"),
                "duplicate key": features("group.version: 1, Group.Version: 1"),
                "is no setting, but a feature": ["cluster: {config: {metadata.version: 3.9}}"],
            }
        )
