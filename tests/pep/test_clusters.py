import networkx as nx
import numpy as np
import pytest

from inboxrank.models.graph.arrays import merge_twins
from inboxrank.models.graph.clusters import NEWMAN_LINKS, find_clusters, median_cluster
from tests.pep.networks import digraph, mail_network, network_of, team_edges

BOTH = pytest.mark.parametrize("limit", [1_000, 0], ids=["newman", "louvain"])


def clusters(network, limit=NEWMAN_LINKS):
    return find_clusters(network, merge_twins(network), limit)


def parts(cluster):
    return [set(np.flatnonzero(cluster == k).tolist()) for k in range(1, cluster.max() + 1)]


def karate():
    club = nx.Graph((a + 1, b + 1) for a, b in nx.karate_club_graph().edges)
    return club, network_of([*club.edges, *((member, 0) for member in club)])


@BOTH
def test_the_karate_leaders_are_apart(limit):
    cluster = clusters(karate()[1], limit)
    assert cluster[1] != cluster[34]
    assert 2 <= cluster.max() <= 5


def test_the_karate_club_gets_the_best_cut_of_girvan_newman():
    club, network = karate()
    best = max(nx.community.girvan_newman(club), key=lambda cut: nx.community.modularity(club, cut))
    assert sorted(map(sorted, parts(clusters(network)))) == sorted(map(sorted, best))


@BOTH
def test_teams_joined_by_a_link_and_the_owner_are_apart(limit):
    teams = [range(1, 7), range(7, 13), range(13, 17)]
    network = network_of([*team_edges(*teams), (1, 7), (8, 13), *((0, k) for k in range(17))])
    assert parts(clusters(network, limit)) == [set(team) for team in teams]


@BOTH
def test_the_owner_and_those_who_write_only_to_them_are_each_alone(limit):
    network = network_of([(1, 0), (2, 0), (3, 0), (3, 4), (3, 5), (6, 7)])
    assert clusters(network, limit).tolist() == [0, 1, 2, 3, 3, 3, 4, 4]


@pytest.mark.parametrize("seed", range(3))
def test_large_graphs_reach_the_modularity_of_networkx(seed):
    network = mail_network(400, 600, seed)
    graph = nx.Graph(digraph(network).subgraph(range(1, 400)).edges)
    ours = [part & set(graph) for part in parts(clusters(network))]
    theirs = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, ours) > nx.community.modularity(graph, theirs) - 0.02


def test_the_median_cluster_is_by_the_sum_of_levels():
    cluster = np.array([0, 1, 1, 2, 3, 4])
    assert median_cluster(cluster, np.array([0.0, 5, 5, 2, 7, 0])) == 3
    assert median_cluster(cluster, np.zeros(6)) == 0
