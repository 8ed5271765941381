"""Faust and Kafka: batches in, confirmed records out, and the topics."""
