"""Invented networks and labelled mail."""

import random
from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np

from inboxrank.models.graph.network import Network
from inboxrank.models.mail.tokens import TOKEN_SPACE
from inboxrank.models.tables.rows import Example


def address(node):
    return f"p{node}@corp.example"


def network_of(edges, nodes=None):
    """A message for each (from, to) pair of node numbers. Node 0 is the owner."""
    counts = Counter((a, b) for a, b in edges if a != b)
    table = np.array([(a, b, n) for (a, b), n in counts.items()], np.int64).reshape(-1, 3)
    nodes = nodes or int(table[:, :2].max(initial=0)) + 1
    return Network([address(node) for node in range(nodes)], *table.T.copy())


def digraph(network):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(network.addresses)))
    columns = network.source.tolist(), network.target.tolist(), network.count.tolist()
    graph.add_weighted_edges_from(zip(*columns, strict=True))
    return graph


def random_network(nodes, edges, seed=0):
    return network_of(nx.gnm_random_graph(nodes, edges, seed, directed=True).edges, nodes)


def mail_network(nodes, messages, seed=0, team=12):
    """Mail mostly within teams, most of it copied to the owner, with many twins."""
    rng = random.Random(seed)
    edges = []
    for _ in range(messages):
        sender = rng.randrange(nodes)
        first = sender - sender % team
        recipients = [first + rng.randrange(team) for _ in range(rng.randrange(5))]
        recipients += [0] * (rng.random() < 0.8) + [rng.randrange(nodes)] * (rng.random() < 0.2)
        edges += [(sender, recipient) for recipient in recipients if recipient < nodes]
    return network_of(edges, nodes)


def team_edges(*teams):
    """Everyone writes to their whole team and to the owner."""
    return [pair for team in teams for pair in permutations([0, *team], 2) if pair[0]]


def tokens(rng, sender, words=40):
    """Words that say nothing about the level, and a token for the sender."""
    found = {sender % 1_000} | {1_000 + int(rng.paretovariate(0.25)) for _ in range(words)}
    return np.array(sorted({token % TOKEN_SPACE for token in found}), "<u2").tobytes()


def mail(senders, level, count, explicit=True, start=0.0, words=40):
    rng = random.Random(f"{senders}{level}{start}")
    chosen = [senders[k % len(senders)] for k in range(count)]
    return [
        Example(address(sender), start + k, tokens(rng, sender, words), level, explicit)
        for k, sender in enumerate(chosen)
    ]
