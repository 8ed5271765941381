from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from inboxrank.models.graph import triangles
from inboxrank.models.graph.arrays import merge_twins
from inboxrank.models.graph.betweenness import betweenness
from inboxrank.models.graph.cliques import clique_counts
from inboxrank.models.graph.pagerank import Walk
from inboxrank.models.graph.structure import measure_structure
from inboxrank.models.learning.pep.contacts import contact_records
from tests.pep.networks import digraph, mail_network, network_of, random_network, team_edges

TWIN_RELAYS = [(a, b) for a in (1, 2, 3) for b in (4, 5)] + [(4, 6), (5, 6), (6, 0), (0, 7), (0, 8)]
NETWORKS = {
    **{f"random {seed}": random_network(25, 40 + 50 * seed, seed) for seed in range(6)},
    **{f"mail {seed}": mail_network(70, 30 + 30 * seed, seed) for seed in range(6)},
    "many relays": random_network(300, 1_500),
    "twin relays": network_of(TWIN_RELAYS + [(b, a) for a, b in TWIN_RELAYS]),
    "ring": network_of([(k, (k + 1) % 40) for k in range(40)]),
    "owner alone": network_of([]),
    "one message": network_of([(1, 0)]),
    "no edges": network_of([], 4),
}


def listed_cliques(graph):
    cliques = nx.enumerate_all_cliques(graph.to_undirected())
    return Counter(node for clique in cliques if len(clique) >= 3 for node in clique)


@pytest.mark.parametrize("name", NETWORKS)
def test_each_metric_equals_networkx_or_brute_force(name):
    graph = digraph(NETWORKS[name])
    between = nx.betweenness_centrality(graph)
    pagerank = nx.pagerank(graph, tol=1e-14, max_iter=1_000)
    cliques = listed_cliques(graph)
    records = contact_records("me@corp.example", NETWORKS[name], None)
    assert len(records) == len(graph)
    for node, record in enumerate(records):
        pairs = list(permutations(set(nx.all_neighbors(graph, node)), 2))
        linked = sum(graph.has_edge(*pair) for pair in pairs)
        assert record.in_degree == graph.in_degree(node) / len(graph)
        assert record.out_degree == graph.out_degree(node) / len(graph)
        assert record.total_degree == pytest.approx(graph.degree(node) / len(graph) / 2)
        assert record.clustering == pytest.approx(linked / max(len(pairs), 1))
        assert record.cliques == cliques[node]
        assert record.betweenness == pytest.approx(between[node])
        assert record.pagerank == pytest.approx(pagerank[node])


@pytest.mark.parametrize("size", [3, 40, 60, 140])
def test_a_whole_team_has_its_exact_clique_count(size):
    records = contact_records("me@corp.example", network_of(permutations(range(size), 2)), None)
    assert {record.cliques for record in records} == {2 ** (size - 1) - size}
    assert {record.clustering for record in records} == {1}


def test_triangles_in_batches_give_the_same_result(monkeypatch):
    network = random_network(40, 600)
    whole = measure_structure(network)
    monkeypatch.setattr(triangles, "PAIRS_AT_ONCE", 7)
    batched = measure_structure(network)
    assert batched.clustering == pytest.approx(whole.clustering)
    assert batched.cliques.tolist() == whole.cliques.tolist()


def test_sampled_cliques_are_near_the_true_count():
    graph = merge_twins(random_network(60, 1_700))
    found = triangles.find_triangles(graph)
    exact, sampled = clique_counts(graph, found), clique_counts(graph, found, work=0)
    assert (exact != sampled).any()
    assert np.abs(np.log(sampled / exact)).mean() < 0.2


def test_sampled_betweenness_is_near_the_true_one():
    graph = merge_twins(mail_network(600, 1_500))
    exact, sampled = betweenness(graph), betweenness(graph, work=1_000_000)
    assert (exact != sampled).any()
    assert np.corrcoef(exact, sampled)[0, 1] > 0.98
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.1)


def test_a_message_to_a_thousand_is_three_groups():
    network = network_of([(1, recipient) for recipient in range(1_001)] + [(0, 1)])
    assert merge_twins(network).groups == 3
    assert measure_structure(network).betweenness[1] == pytest.approx(999 / (1_000 * 999))


def test_pagerank_does_not_depend_on_where_it_starts():
    walk = Walk(NETWORKS["many relays"])
    assert walk.pagerank(np.arange(1.0, 301)) == pytest.approx(walk.pagerank())


@pytest.mark.parametrize("name", ["random 1", "mail 1", "many relays"])
@pytest.mark.parametrize("alpha", [0.05, 0.25])
def test_lspr_is_personalised_pagerank_by_level(name, alpha):
    graph = digraph(NETWORKS[name])
    seeds = {0: {3: 2, 9: 1}, 2: {9: 1}, 4: {14: 5, 20: 1}}
    mass, expected = np.zeros((len(graph), 5)), np.zeros((len(graph), 5))
    for level, seed in seeds.items():
        mass[list(seed), level] = list(seed.values())
        scores = nx.pagerank(graph, 1 - alpha, seed, 5_000, 1e-15, nstart=seed)
        expected[:, level] = [scores[node] for node in graph]
    reached = expected.any(axis=1)
    expected[reached] /= expected[reached].sum(axis=1, keepdims=True)
    expected[~reached] = mean = expected[reached].mean(axis=0)
    lspr = Walk(NETWORKS[name]).lspr(mass, alpha)
    assert lspr[:-1] == pytest.approx(expected, abs=1e-6)
    assert lspr[-1] == pytest.approx(mean, abs=1e-6)


def test_lspr_without_labels_is_even():
    lspr = Walk(network_of(team_edges([1, 2, 3]))).lspr(np.zeros((4, 5)), 0.15)
    assert (lspr == 0.2).all()


def test_scaled_metrics_stay_between_0_and_1():
    edges = [*combinations(range(70), 2), *((69, k) for k in range(70, 200))]
    scaled = measure_structure(network_of(edges)).scaled()
    assert scaled.min() >= 0
    assert 0.5 < scaled.max() <= 1
