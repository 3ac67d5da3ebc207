"""Writes and reads through SPARQLWrapper and rdflib, as their users do.

Usage: clients.py QUERY_URL UPDATE_URL. It adds eight triples and removes them again.
"""

import sys

from rdflib import XSD, Graph, Literal, Namespace
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, SPARQLWrapper

EX = Namespace("http://example.org/")


def use_sparqlwrapper(query_url: str, update_url: str) -> None:
    client = SPARQLWrapper(query_url, update_url, returnFormat=JSON)

    def run(text: str, method: str, encoding: str) -> object:
        client.setMethod(method)
        client.setRequestMethod(encoding)
        client.setQuery(text)
        result = client.query()
        return None if client.isSparqlUpdateRequest() else result.convert()

    for encoding in (URLENCODED, POSTDIRECTLY):
        run(
            f'INSERT DATA {{ GRAPH <{EX.g}> {{ <{EX.a}> <{EX.p}> "é" }} }}',
            POST,
            encoding,
        )
        for method in (GET, POST):
            rows = run(
                f"SELECT ?o {{ GRAPH <{EX.g}> {{ ?s ?p ?o }} }}", method, encoding
            )
            assert isinstance(rows, dict)
            assert [row["o"]["value"] for row in rows["results"]["bindings"]] == ["é"]
        run(f"DELETE WHERE {{ GRAPH <{EX.g}> {{ ?s ?p ?o }} }}", POST, encoding)


def use_rdflib(query_url: str, update_url: str) -> None:
    # Virtuoso answers the default Accept with RDF/XML that rdflib cannot read.
    store = SPARQLUpdateStore(query_url, update_url, returnFormat="json")
    graph = Graph(store, identifier=EX.g)
    graph.add((EX.a, EX.name, Literal('Ann "the" first\n', lang="en")))
    graph.addN((EX.a, EX.age, Literal(age), graph) for age in (30, 31))
    graph.set((EX.a, EX.age, Literal(32)))
    graph.update(f"INSERT {{ ?s <{EX.was}> ?age }} WHERE {{ ?s <{EX.age}> ?age }}")
    assert graph.value(EX.a, EX.was) == Literal(32)
    assert graph.value(EX.a, EX.name) == Literal('Ann "the" first\n', lang="en")

    store.autocommit = False
    graph.add((EX.a, EX.born, Literal("1990-01-01", datatype=XSD.date)))
    graph.remove((EX.a, EX.was, None))
    graph.commit()
    assert len(graph) == 3
    store.remove_graph(graph)
    graph.commit()
    assert len(graph) == 0


if __name__ == "__main__":
    use_sparqlwrapper(*sys.argv[1:])
    use_rdflib(*sys.argv[1:])
