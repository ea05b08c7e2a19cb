"""The installed PostgreSQL and Redis, as hosts."""

import json
import os

from guest_support import GuestTest

CLUSTER = "cluster: {brokers: 1}\n"
# Counts up until its database is gone, and keeps the last number that was acknowledged in the file `acked`.
REDIS_CLIENT = """
import socket, sys, time
server = socket.create_connection((sys.argv[1], 6379), 5).makefile("rw")
def ask(command):
    print(command, file=server, flush=True)
    return int(server.readline()[1:])
if sys.argv[2] == "compare":
    print("lost", int(open("acked").read()) - ask("INCRBY orders 0"))
else:
    try:
        while True:
            count = ask("INCR orders")
            with open("acked", "w") as acked:
                acked.write(str(count))
            time.sleep(0.02)
    except OSError:
        pass
"""


def shell(script):
    return f"run: [sh, -c, {json.dumps(script)}]"


class Database(GuestTest):
    def outcome(self, text, *arguments, status=0):
        return self.play(self.write("s.yaml", CLUSTER + text), *arguments, status=status)

    def outputs(self, text, *arguments):
        return [check["output"] for check in self.outcome(text, *arguments)["checks"]]

    def refused(self, database, **options):
        self.write("s.yaml", f"{CLUSTER}databases: {{db: {database}}}")
        return self.klamm("run", "s.yaml", "--allow-exec", status=2, **options).stderr


class Postgres(Database):
    def test_power_loss_takes_commits_only_without_synchronous_commit(self):
        self.write("schema.sql", "create table orders (id serial);")
        self.write("inserts.sql", "insert into orders select from pg_sleep(0.01) returning id;\n" * 200)
        databases, programs, checks = [], [], []
        for mode in ["on", "off"]:
            host = f"env: {{PGHOST: db-{mode}, PGUSER: app}}"
            databases.append(f"db-{mode}: {{kind: postgres, init: schema.sql, config: {{synchronous_commit: {mode}}}}}")
            writer = json.dumps('psql -Atq -v ON_ERROR_STOP=1 -f "$0" > acked; :')
            programs.append(f"writer-{mode}: {{run: [sh, -c, {writer}, inserts.sql], {host}}}")
            compare = shell("echo $(wc -l < acked) $(psql -Atc 'select count(*) from orders')")
            checks.append(f"count-{mode}: {{{compare}, in: writer-{mode}, {host}}}")
        text = (
            f"databases: {{{', '.join(databases)}}}\nprograms: {{{', '.join(programs)}}}\n"
            f"checks: {{{', '.join(checks)}}}\n"
            "steps: [{at: 1s, power_off: [db-on, db-off], for: 1s}, {at: 1.5s, kill: clients}]"
        )
        (acked, kept), (acked_early, kept_early) = ([int(word) for word in line.split()] for line in self.outputs(text))
        self.assertGreater(acked, 20)
        self.assertGreaterEqual(kept, acked)
        self.assertLess(kept_early, acked_early)

    def test_it_comes_back_from_every_fault_and_repeats(self):
        (self.folder / "schema.sql").write_bytes("\ufeffcreate table t (word text);\r\n".encode())
        self.write("rows.sql", "insert into t values ('größe');")
        writer = shell("while :; do psql -qc 'checkpoint'; sleep 2; done")
        text = f"""
databases: {{db: {{kind: postgres, init: [schema.sql, rows.sql]}}}}
programs: {{writer: {{{writer}, restart: always}}}}
checks: {{rows: {{run: [psql, -Atc, table t]}}}}
steps:
  - {{at: 1s, wipe: db, for: 1ms}}
  - {{after: 20ms, kill: db, for: 1s}}
  - {{at: 10s, fail_disk: db, for: 3s}}
  - {{at: 16s, stop: db, for: 1s}}
  - {{at: 19s, stop: writer}}
  - {{at: 20s, kill: db}}
expect: {{exits: 0}}
"""
        self.assertEqual(self.outputs(text, "--check-determinism"), ["größe"])

    def test_a_failing_init_file_is_named_with_its_line(self):
        self.write("schema.sql", "create table a (id int);\n\ncreate tabel b (id int);\n")
        message = self.refused("{kind: postgres, init: schema.sql}")
        self.assertIn('cannot start db: schema.sql:3: ERROR:  syntax error at or near "tabel"', message)

    def test_an_init_file_that_cannot_be_read_is_refused(self):
        self.assertIn("schema.sql does not exist", self.refused("{kind: postgres, init: schema.sql}"))
        (self.folder / "schema.sql").write_text("create table a ();", encoding="utf-16")
        self.assertIn("save it as UTF-8", self.refused("{kind: postgres, init: schema.sql}"))


class Redis(Database):
    def test_power_loss_takes_writes_only_without_appendfsync_always(self):
        self.write("client.py", REDIS_CLIENT)
        for mode, words in [("always", "^lost (0|-1)$"), ("no", "^lost [1-9]")]:
            text = f"""
databases: {{cache: {{kind: redis, config: {{appendonly: yes, appendfsync: {mode}}}}}}}
programs: {{writer: {{run: [python3, -S, client.py, cache, write]}}}}
checks: {{count: {{run: [python3, -S, client.py, cache, compare], in: writer}}}}
steps: [{{at: 2s, power_off: cache, for: 1s}}]
"""
            with self.subTest(mode):
                self.assertRegex(self.outputs(text)[0], words)

    def test_init_runs_once_and_a_failing_line_is_named(self):
        (self.folder / "keys.redis").write_bytes(
            '\ufeff# stock\r\nINCR runs\r\n\r\nSET word "a b"\r\nKEYS *\r\n'.encode()
        )
        text = """
databases: {cache: {kind: redis, init: keys.redis, names: [redis.internal]}}
checks: {keys: {run: [redis-cli, --raw, -h, redis.internal, MGET, runs, word]}}
steps: [{at: 1s, power_off: cache}]
"""
        self.assertEqual(self.outputs(text), ["1\na b"])
        self.write("keys.redis", "SET a 1\n\nSETT b 2\n")
        self.assertIn("keys.redis:3: ERR unknown command 'SETT'", self.refused("{kind: redis, init: keys.redis}"))

    def test_a_bad_setting_and_a_missing_server_are_named(self):
        self.assertIn("appendfsink", self.refused("{kind: redis, config: {appendfsink: always}}"))
        message = self.refused("{kind: redis}", env={**os.environ, "PATH": str(self.folder)})
        self.assertIn("install the package redis-server", message)
