"""Who is who, and the graph between them."""

import random
from datetime import timedelta

import networkx as nx
import pytest

from inboxrank.models.mail.addresses import canonical
from tests.core.inbox import ANA, KIM, LEE, RAJ, START, Inbox

JO = "Jo Smith <jo.smith@corp.example>"


@pytest.mark.parametrize("form", ["raj@corp.example", " RAJ+x@Corp.Example", f'"R, <x>" <{RAJ}>'])
def test_case_tags_and_display_names_are_one_address(form):
    assert canonical(form) == RAJ


def contact_of(inbox, sender, **fields):
    return inbox.item(inbox.receive(sender, **fields)).contact


@pytest.mark.parametrize(
    ("sender", "merged"),
    [
        ("Jo Smith <jsmith@corp.example>", True),
        ('"Smith, Jo" <smith@lab.corp.example>', True),
        ("Jo Smith <jo.smith@else.example>", False),
        ("Jo Smith <jo.smith@notcorp.example>", False),
        ("Jo Smith <helpdesk@corp.example>", False),
        ("Jo Smith <jo.smith2@corp.example>", False),
    ],
)
def test_a_display_name_merges_only_addresses_of_the_organisation_that_spell_it(sender, merged):
    inbox = Inbox()
    inbox.receive(JO)
    assert (contact_of(inbox, sender) == canonical(JO)) == merged


def test_a_public_provider_is_not_an_organisation():
    inbox = Inbox(user="ana@gmail.com")
    inbox.receive("Jo Smith <jo.smith@gmail.com>")
    assert contact_of(inbox, "Jo Smith <jsmith@gmail.com>") == "jsmith@gmail.com"


def test_answering_private_mail_proves_a_second_address():
    inbox = Inbox()
    inbox.receive(JO)
    public, private = inbox.send(JO, cc=[RAJ]), inbox.send(JO)
    assert contact_of(inbox, "Jo Smith <a@else.example>", in_reply_to=public) == "a@else.example"
    assert contact_of(inbox, "Jo Smith <b@else.example>", in_reply_to=private) == canonical(JO)


def test_a_copied_name_inherits_no_rank():
    def stranger(name):
        inbox = Inbox()
        inbox.work(10, answers=[JO], ignores=[KIM])
        inbox.event("rule", sender=canonical(JO), rule="vip")
        return inbox.item(inbox.receive(f"{name} <jo.smith@else.example>"))

    assert stranger("Jo Smith").probability == stranger("Some Body").probability


def test_declared_addresses_are_one_person():
    inbox = Inbox()
    inbox.event("profile", same_person={"raj@home.example": RAJ})
    assert contact_of(inbox, "raj@home.example") == RAJ


@pytest.mark.parametrize("k", [(0, 0, 2), (1, 1, 0), (2, 1, 4)])
def test_edges_links_and_ageing_agree_with_networkx(k):
    rng = random.Random(1)
    inbox = Inbox(edge_days=20, window_days=1, mosr_k1=k[0], mosr_k2=k[1], mosr_k3=k[2])
    people = [ANA, RAJ, LEE, KIM, *(f"p{n}@else.example" for n in range(12))]
    expected = nx.DiGraph()
    inbox.event("profile", time=START - timedelta(days=1))
    for day in range(60):
        inbox.wait(days=1, minutes=-7)
        expected.remove_edges_from([e[:2] for e in expected.edges(data="day") if e[2] < day - 20])
        for _ in range(6):
            sender, *to = rng.sample(people, 3)
            inbox.receive(sender, to=to)
            for person in to:
                count = expected.get_edge_data(sender, person, {"count": 0})["count"]
                expected.add_edge(sender, person, count=count + 1, day=day)
        graph = inbox.box.graph.edges
        graph.two_paths(RAJ)
    network = graph.network()
    edges = zip(network.source, network.target, network.count, strict=True)
    counts = {(network.addresses[a], network.addresses[b]): n for a, b, n in edges}
    assert counts == nx.get_edge_attributes(expected, "count")

    links = nx.empty_graph(people)
    for a, b in [*counts, *(pair[::-1] for pair in counts)]:
        there, back = counts.get((a, b), 0), counts.get((b, a), 0)
        if there >= k[0] and back >= k[1] and there + back >= k[2]:
            links.add_edge(a, b)
    lengths = nx.shortest_path_length(links, ANA)
    assert graph.distances(people) == [lengths.get(person, 0) for person in people]
    for person in people[1:]:
        assert graph.two_paths(person) == len(list(nx.common_neighbors(links, ANA, person)))
