"""Has the Connect worker on the host `worker` print the topic `orders`."""

import json
import time
from urllib.request import Request, urlopen

CONFIG = {"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": "orders"}
URL = "http://worker:8083/connectors/billing/config"

while True:
    try:
        urlopen(Request(URL, json.dumps(CONFIG).encode(), {"Content-Type": "application/json"}, method="PUT"), None, 30)
        break
    except OSError as error:
        print(error)
        time.sleep(1)
