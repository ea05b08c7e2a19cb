"""Klamm beside Apache Kafka."""
