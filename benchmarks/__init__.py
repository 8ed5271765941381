"""Timings on real Kafka and Redis. Run `python -m benchmarks --help`."""
