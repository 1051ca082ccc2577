"""The same work in other libraries."""

import igraph
import networkit
import numpy as np


def igraph_statistics(graph):
    degree = np.array(graph.degree())
    clustering = graph.transitivity_undirected(), graph.transitivity_avglocal_undirected(mode="zero")
    return np.bincount(degree), (degree**2).mean(), graph.assortativity_degree(directed=False), clustering


def networkit_statistics(graph):
    degree = np.array(networkit.centrality.DegreeCentrality(graph).run().scores())
    local = np.array(networkit.centrality.LocalClusteringCoefficient(graph, turbo=True).run().scores())
    pairs = degree * (degree - 1)
    assortativity = networkit.correlation.Assortativity(graph, degree).run().getCoefficient()
    return np.bincount(degree.astype(int)), (degree**2).mean(), assortativity, local @ pairs / pairs.sum()


def graphs(history):
    source, target = history.final_links()
    coordinates = np.ones(len(source)), (source.astype(np.uint64), target.astype(np.uint64))
    return igraph.Graph(history.nodes, np.c_[source, target]), networkit.GraphFromCoo(
        coordinates, history.nodes
    )
