"""The trainer's speed and its approximations, on invented networks.

Run `python -m benchmarks.training` for speed, and add `--errors` for the approximations.
Times are CPU time on one thread: the median of several runs, with the least and the most.
"""

import random
import sys
from collections.abc import Callable
from itertools import permutations
from statistics import median
from time import process_time

import msgspec
import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from inboxrank.models.graph.arrays import merge_twins
from inboxrank.models.graph.betweenness import betweenness
from inboxrank.models.graph.cliques import clique_counts
from inboxrank.models.graph.clusters import find_clusters
from inboxrank.models.graph.network import Network
from inboxrank.models.graph.triangles import find_triangles
from inboxrank.models.learning.pep.model import Model
from inboxrank.models.learning.pep.training import train
from inboxrank.models.tables.rows import Example
from tests.pep.networks import (
    address,
    digraph,
    mail_network,
    network_of,
    random_network,
    tokens,
)

UNBOUNDED = 10**12


def timed(work: Callable[[], object], runs: int = 3) -> list[float]:
    times = []
    for _ in range(runs):
        start = process_time()
        work()
        times.append(process_time() - start)
    return times


def spread(values: list[float], unit: str = "s") -> str:
    return f"{median(values):.3g} {unit} ({min(values):.3g} to {max(values):.3g})"


def labelled(network: Network, count: int, explicit: bool) -> list[Example]:
    """A sender's team sets the level, except for three messages in ten."""
    rng = random.Random(0)
    senders = rng.choices(network.source.tolist(), k=count)
    levels = [s // 12 % 5 + 1 if rng.random() < 0.7 else rng.randint(1, 5) for s in senders]
    return [
        Example(address(sender), time, tokens(rng, sender, 130), level, explicit)
        for time, (sender, level) in enumerate(zip(senders, levels, strict=True))
    ]


def in_networkx(network: Network, examples: list[Example]) -> None:
    """The same features by networkx's own calls, with Louvain for the clusters."""
    graph = digraph(network)
    undirected = graph.to_undirected()
    nx.in_degree_centrality(graph), nx.out_degree_centrality(graph), nx.clustering(undirected)
    sum(1 for _ in nx.enumerate_all_cliques(undirected))
    nx.betweenness_centrality(graph), nx.pagerank(graph)
    undirected.remove_node(0)
    nx.community.louvain_communities(undirected, weight=None, seed=0)
    node = {name: row for row, name in enumerate(network.addresses)}
    for level in range(1, 6):
        nx.pagerank(
            graph, personalization={node[e.sender]: 1 for e in examples if e.level == level}
        )


def speed() -> None:
    network = random_network(2_000, 15_000)
    examples = labelled(network, 100, explicit=False)
    ours = timed(lambda: train(network, examples, None, 0), 5)
    (theirs,) = timed(lambda: in_networkx(network, examples), 1)
    print(f"All graph features, 2,000 contacts and 15,000 edges: {spread(ours)}")
    print(f"  networkx: {theirs:.3g} s. Ratio: {spread([theirs / t for t in ours], 'times')}")

    network = mail_network(600, 1_225)
    examples = labelled(network, 1_225, explicit=True)
    ours = timed(lambda: train(network, examples, None, 0), 5)
    print(f"Features, tuning and five SVMs for 1,225 messages: {spread(ours)}")

    stored = msgspec.msgpack.encode(train(network, examples, None, 0))
    decoder = msgspec.msgpack.Decoder(Model)
    model = decoder.decode(stored)
    decoding = timed(lambda: [decoder.decode(stored).version for _ in range(1_000)])
    levels = timed(lambda: [model.level(e.sender, e.tokens) for e in examples[:1_000]])
    print(f"  that model: {len(stored) / 1_000:.0f} KB")
    print(f"  decoding it: {spread([1_000 * t for t in decoding], 'µs')}")
    print(f"  one message's level: {spread([1_000 * t for t in levels], 'µs')}")

    large = {
        "A team of 60 who all write to each other": network_of(permutations(range(60), 2)),
        "A team of 60 with half of those edges": random_network(60, 1_770),
        "A team of 300 who all write to each other": network_of(permutations(range(300), 2)),
        "A message to 1,000 recipients": network_of([(1, k) for k in range(1_001)]),
        "20,000 contacts in a chain": network_of([(k, k + 1) for k in range(20_000)]),
        "20,000 contacts in teams": mail_network(20_000, 40_000),
        "20,000 contacts and 100,000 random edges": random_network(20_000, 100_000),
    }
    for name, network in large.items():
        examples = labelled(network, 100, explicit=True)
        times = timed(lambda n=network, e=examples: train(n, e, None, 0))
        print(f"{name}: {spread(times)}")


def errors() -> None:
    graph = merge_twins(mail_network(20_000, 40_000))
    exact, sampled = betweenness(graph, UNBOUNDED), betweenness(graph)
    top = [set(np.argsort(-scores)[:200].tolist()) for scores in (exact, sampled)]
    print(
        f"Betweenness, 20,000 contacts: correlation {np.corrcoef(exact, sampled)[0, 1]:.3f},"
        f" error {np.abs(sampled - exact).sum() / exact.sum():.0%} of the total,"
        f" {len(top[0] & top[1])} of the top 200 found"
    )
    for nodes, edges in [(60, 2_400), (100, 5_500)]:
        graph = merge_twins(random_network(nodes, edges))
        found = find_triangles(graph)
        error = np.abs(clique_counts(graph, found) / clique_counts(graph, found, UNBOUNDED) - 1)
        print(f"Cliques, {nodes} contacts, {edges} edges: mean {error.mean():.1%}", end="")
        print(f", worst {error.max():.1%}")
    agreement = []
    for seed in range(10):
        network = mail_network(150, 150, seed)
        graph = merge_twins(network)
        both = (find_clusters(network, graph, limit) for limit in (UNBOUNDED, 0))
        agreement.append(adjusted_rand_score(*both))
    print(f"Louvain against Newman, 150 contacts: {spread(agreement, 'adjusted Rand index')}")


if __name__ == "__main__":
    with threadpool_limits(1):
        errors() if "--errors" in sys.argv else speed()
