from functools import partial

from confluent_kafka import Producer
from conftest import Klamm


def producer(klamm: Klamm, delivery_timeout_ms: int) -> Producer:
    settings = {"client.id": "shop", "enable.idempotence": True, "delivery.timeout.ms": delivery_timeout_ms}
    return Producer({"bootstrap.servers": klamm.bootstrap, "reconnect.backoff.max.ms": 500, **settings})


def send(klamm: Klamm, shop: Producer, numbers: range) -> None:
    def delivered(id: str, error: object, _message: object) -> None:
        if error:
            klamm.report("shop", "failed", id)

    for id in (f"order-{number}" for number in numbers):
        klamm.report("shop", "sent", id)
        shop.produce("orders", "two coffees", headers={"klamm-id": id}, on_delivery=partial(delivered, id))
    shop.flush()


def test_orders_survive_the_leaders_death(klamm: Klamm) -> None:
    shop = producer(klamm, 120_000)
    send(klamm, shop, range(10))
    klamm.step(kill="leader of orders-0")
    send(klamm, shop, range(10, 20))
    assert klamm.counts().items() >= {"acked": 20, "lost": 0, "dropped": 0, "duplicated": 0}.items()


def test_an_outage_longer_than_the_delivery_timeout_drops_orders(klamm: Klamm) -> None:
    klamm.allow("dropped")
    shop = producer(klamm, 5_000)
    send(klamm, shop, range(10))
    klamm.step(reject="shop")
    send(klamm, shop, range(10, 15))
    klamm.step(heal="all")
    send(klamm, shop, range(15, 20))
    assert klamm.counts()["dropped"] == 5
