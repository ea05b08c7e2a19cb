"""Too much input, and too little memory, disk or pipe: each ends quickly with a message, and leaves no half file."""

import os
import resource
import unittest

from support import KLAMM, KlammTest

# AddressSanitizer reserves terabytes of addresses, so under it only the time is capped.
CAN_CAP_MEMORY = b"__asan_init" not in KLAMM.read_bytes()
SMALL = "cluster: {brokers: 1}\nproducers: {shop: {topic: orders, count: 50}}\n"
LAUGHS = "x-0: &a0 [a, a, a, a]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


def capped(**limits):
    def apply():
        for name, value in limits.items():
            if name != "AS" or CAN_CAP_MEMORY:
                resource.setrlimit(getattr(resource, "RLIMIT_" + name), (value, value))

    return apply


class Limits(KlammTest):
    def assert_refused(self, command, texts):
        for text in texts:
            with self.subTest(text[:60]):
                name = self.write("input.yaml", text)
                done = self.klamm(command, name, status=2, preexec_fn=capped(AS=400 << 20, CPU=120))
                self.assertRegex(done.stderr, r"^input\.yaml:\d+:\d+: .*limit")

    def test_a_scenario_past_a_limit_is_refused_before_it_takes_memory(self):
        self.assert_refused(
            "run",
            [
                "#" * (2 << 20),
                "about: " + "[" * 100_000,
                "".join(" " * depth + "a:\n" for depth in range(1000)),
                LAUGHS,
                f"x-a: &a {'a' * 500_000}\nx-b: [{'*a, ' * 10_000}]",
                "cluster: {brokers: 100000}",
                "consumers: {c: {topics: t, instances: 2000}}",
                "consumers: {c: {topics: t, instances: 200, workers: 200}}",
                "topics: {t: {partitions: 1000000}}",
                "producers: {p: {topic: t, count: 4000001}}",
                "producers: {p: {topic: t, count: 1000, size: 100MB}}",
                "steps: [" + "skip: 1s," * 10_001 + "]",
            ],
        )

    def test_so_is_a_file_to_audit(self):
        self.assert_refused("audit", ["#" * (17 << 20), LAUGHS, "services: " + "{a: " * 100_000])

    @unittest.skipUnless(CAN_CAP_MEMORY, "needs a cap on memory")
    def test_a_lack_of_memory_is_no_crash(self):
        big = "{max.request.size: 1GB, buffer.memory: 2GB}"
        for text in [
            f"producers: {{p: {{topic: t, count: 10, size: 100MB, config: {big}}}}}",
            "consumers: {c: {topics: t, instances: 1000}}",
        ]:
            with self.subTest(text):
                name = self.write("s.yaml", text)
                done = self.klamm("run", name, "--json", "r.json", status=2, preexec_fn=capped(AS=250 << 20))
                self.assertIn("more memory", done.stderr)
                self.assertEqual(self.files(), [name])

    def test_a_client_that_never_waits_does_not_stop_the_clock(self):
        name = self.write("s.yaml", SMALL + "consumers: {c: {topics: orders, config: {request.timeout.ms: 0}}}")
        self.assertEqual(self.result(name, "--set", "c:auto.offset.reset=earliest")["counts"]["processed"], 50)

    def test_a_quote_left_open_cannot_swallow_keys(self):
        for text in [
            'about: "a\nsteps: [kill: broker-9]\nname: b"',
            "about: 'a\r\n\r\nname: 'b'",
            '\ufeffabout: "a\nb: "c"',
        ]:
            with self.subTest(text):
                self.assertRegex(self.refusal("run", self.write("s.yaml", text)), "^s.yaml:1:8: .*not closed")
        self.klamm("run", self.write("s.yaml", "about: \"a \\\"\n\n  b\"\nname: 'it''s'"))


class Outputs(KlammTest):
    def test_a_disk_that_fills_leaves_the_old_file(self):
        name = self.write("s.yaml", SMALL)
        for flag in ["--json", "--junit", "--html", "--trace"]:
            with self.subTest(flag):
                self.write("out", "old")
                done = self.klamm("run", name, flag, "out", status=2, preexec_fn=capped(FSIZE=100))
                self.assertIn("cannot write", done.stderr)
                self.assertEqual(self.files(), ["out", name])
                self.assertEqual((self.folder / "out").read_text(), "old")

    def test_a_closed_pipe_is_an_error(self):
        name = self.write("s.yaml", SMALL)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in [["list"], ["run", name], ["run", name, "--trace", "-"], ["fuzz", name, "--seeds", "2"]]:
            with self.subTest(arguments):
                self.assertIn("Broken pipe", self.klamm(*arguments, status=2, stdout=writer).stderr)
