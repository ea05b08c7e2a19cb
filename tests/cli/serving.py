"""Runs `klamm serve` on free ports of loopback, and speaks just enough of Kafka's protocol to it."""

import http.client
import json
import signal
import socket
import struct
import subprocess
import time

from support import KLAMM, KlammTest

PATIENCE = 120
ORDERS = "topics: {orders: {assignment: [[1, 2, 3]], config: {min.insync.replicas: 2}}}\n"


class Served:
    def __init__(self, folder, arguments):
        self.result_file = folder / "served.json"
        command = [KLAMM, "serve", "--port", "0", "--json", self.result_file, *arguments]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8")
        self.ready = dict(word.split("=") for word in self.process.stdout.readline().split()[1:])
        self.bootstrap = self.ready["bootstrap"]
        self.url = self.ready["http"]
        self.ports = [int(address.rsplit(":", 1)[1]) for address in self.bootstrap.split(",")]
        self.http_port = int(self.url.rsplit(":", 1)[1])

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port, timeout=PATIENCE)
        try:
            text = body if body is None or isinstance(body, (str, bytes)) else json.dumps(body)
            connection.request(method, path, text, headers or {})
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def ask(self, method, path, body=None):
        status, answer = self.request(method, path, body)
        assert status == 200, (status, answer)
        return answer

    def step(self, **step):
        self.ask("POST", "/steps", step)

    def report(self, client, event, ids):
        self.ask("POST", "/history", [{"client": client, "event": event, "id": each} for each in ids])

    def result(self):
        return self.ask("GET", "/result")

    def finish(self):
        self.process.send_signal(signal.SIGTERM)
        self.text = self.process.communicate(timeout=PATIENCE)[0]
        return json.loads(self.result_file.read_text())

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class ServeTest(KlammTest):
    def serve(self, scenario=None, *arguments):
        files = [] if scenario is None else [self.write("served.yaml", scenario)]
        served = Served(self.folder, [*files, *arguments])
        self.addCleanup(served.close)
        return served

    def connect(self, port, client_id="shop"):
        connection = Connection(port, client_id)
        self.addCleanup(connection.socket.close)
        return connection

    def eventually(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def assert_counts(self, result, **expected):
        self.assertEqual({name: result["counts"][name] for name in expected}, expected, result["findings"])


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def string(text):
    return struct.pack(">h", len(text.encode())) + text.encode()


def sized(data):
    """With its length as a varint; one byte is enough here."""
    assert len(data) < 64
    return bytes([len(data) * 2]) + data


def batch(values, labelled, producer, timestamp, attributes):
    records = b""
    for index, value in enumerate(values):
        headers = b"\x02" + sized(b"klamm-id") + sized(value.encode()) if labelled else b"\0"
        records += sized(b"\0\0" + bytes([index * 2]) + b"\x01" + sized(value.encode()) + headers)
    now = timestamp or int(time.time() * 1000)
    covered = struct.pack(">hiqqqhii", attributes, len(values) - 1, now, now, *producer, len(values)) + records
    return struct.pack(">qiibI", 0, len(covered) + 9, -1, 2, crc32c(covered)) + covered


class Connection:
    def __init__(self, port, client_id):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.client_id = client_id
        self.correlation_id = 0

    def frame(self, api, version, body=b""):
        self.correlation_id += 1
        request = struct.pack(">hhi", api, version, self.correlation_id) + string(self.client_id) + body
        return struct.pack(">i", len(request)) + request

    def read(self, count):
        data = b""
        while len(data) < count:
            piece = self.socket.recv(count - len(data))
            if not piece:
                raise ConnectionResetError
            data += piece
        return data

    def response(self):
        return self.read(struct.unpack(">i", self.read(4))[0])[4:]

    def call(self, api, version, body=b""):
        self.socket.sendall(self.frame(api, version, body))
        return self.response()

    def is_served(self):
        return self.call(18, 0).startswith(b"\0\0")

    def is_closed(self):
        try:
            return self.socket.recv(1) == b""
        except ConnectionResetError:
            return True

    def send(
        self,
        *values,
        acks=-1,
        labelled=True,
        producer=(-1, -1, -1),
        topic="orders",
        timestamp=None,
        transactional_id=None,
    ):
        records = batch(values, labelled, producer, timestamp, 0x10 if transactional_id else 0)
        body = string(transactional_id) if transactional_id else struct.pack(">h", -1)
        body += struct.pack(">hii", acks, 30000, 1) + string(topic) + struct.pack(">iii", 1, 0, len(records))
        self.socket.sendall(self.frame(0, 3, body + records))

    def produce(self, *values, topic="orders", **options):
        """Returns the error code."""
        self.send(*values, topic=topic, **options)
        return struct.unpack_from(">h", self.response(), 4 + len(string(topic)) + 8)[0]

    def commit(self, group, offset):
        body = (
            string(group)
            + struct.pack(">ihqi", -1, 0, -1, 1)
            + string("orders")
            + struct.pack(">iiqh", 1, 0, offset, 0)
        )
        return struct.unpack(">h", self.call(8, 2, body)[-2:])[0]
