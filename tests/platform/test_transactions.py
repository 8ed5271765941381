"""A producer that writes in transactions, and aborts some."""

from kafka import KafkaProducer

from tests.service.mail import ANA, assert_as_a_clean_run, received
from tests.service.systems import until

from .conftest import status


def test_aborted_events_are_never_applied_and_leave_no_lag(system, prefix):
    producer = KafkaProducer(**system.options, transactional_id=prefix)
    producer.init_transactions()

    def transact(numbers, end):
        producer.begin_transaction()
        for number in numbers:
            producer.send(system.connection.events_topic, received(number), ANA.encode())
        producer.flush()
        end()

    worker = system.worker()
    transact([0], producer.commit_transaction)
    transact([1, 2], producer.abort_transaction)
    transact([3], producer.commit_transaction)
    until(lambda: system.lag() == 1)
    transact([4, 5], producer.abort_transaction)
    producer.close()
    until(lambda: "partitions, lag 0\n" in status(system.connection))
    system.poll()
    assert_as_a_clean_run(system, [received(0), received(3)])

    system.redis("FLUSHALL")
    until(lambda: worker.metric("inboxrank_reread_events_total") == 2)
    until(lambda: system.users() == [ANA])
    assert_as_a_clean_run(system, [received(0), received(3)])
