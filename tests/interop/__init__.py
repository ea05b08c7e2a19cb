"""Holds Klamm to real Kafka clients, frameworks, tools and brokers. See docs/interop.md."""
