"""An HTTP service that announces each order in Kafka, in the way that its argument names."""

import json
import os
import sys
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from confluent_kafka import Producer

WAY = sys.argv[1]
SETTINGS = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"], "linger.ms": 0}
MORE = {"lingers": {"linger.ms": 2000}, "acks-one": {"acks": 1}, "aborts": {"transactional.id": "shop"}}
producer = Producer(SETTINGS | MORE.get(WAY, {}))
if WAY == "aborts":
    producer.init_transactions()


def relay():
    """At least once: after a restart it begins again, each time under a new key and with all orders in one record."""
    done = 0
    while True:
        time.sleep(20)
        with open("outbox", "a+") as outbox:
            outbox.seek(0)
            orders = outbox.read().splitlines()
        if orders[done:]:
            producer.produce("orders", "\n".join(orders[done:]), key=os.urandom(8).hex())
            producer.flush()
        done = len(orders)


def pay(order):
    request = urllib.request.Request(
        "http://bank/pay?key=hunter2&order=" + order, headers={"Authorization": "Bearer hunter2"}
    )
    try:
        urllib.request.urlopen(request).close()
    except urllib.error.HTTPError as error:
        error.read()
        print(f"\x1b[31mERROR\x1b[0m <b>{order}</b> unpaid at https://me:hunter2@bank Cookie: a=hunter2")
        return False
    return True


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        assert self.headers["Content-Type"] == "application/json"
        order = json.loads(body)["id"]
        print("took", order)
        if WAY == "outbox":
            with open("outbox", "a") as outbox:
                print(body, file=outbox)
        elif WAY == "aborts":
            producer.begin_transaction()
            producer.produce("orders", body)
            producer.flush()
            producer.abort_transaction() if order == "web-2" else producer.commit_transaction()
        elif WAY != "pays" or pay(order):
            producer.produce("audit", body)
            producer.produce("orders", body)
            if WAY in ("waits", "acks-one"):
                producer.flush()
        self.send_response(201)
        self.end_headers()

    def do_GET(self):
        self.send_response(503 if self.path.endswith("web-3") else 200)
        self.end_headers()
        self.wfile.write(b"the vault is shut")

    def log_message(self, *_):
        pass


if WAY == "outbox":
    threading.Thread(target=relay, daemon=True).start()
time.sleep(3)
ThreadingHTTPServer(("", 80), Handler).serve_forever()
