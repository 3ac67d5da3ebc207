"""Other people's SHACL validators, for the tests and the benchmark.

With `serve`, each line of input is a JSON object with a `validator`, `shapes` in Turtle and `data` in N-Triples. Its
answer is a line with the report, as N-Triples in a JSON string. The blank nodes of the data keep their labels.
"""

import json
import sys
import time

from pyrudof import RDFFormat, ResultShaclValidationFormat, Rudof, RudofConfig
from pyshacl import validate
from rdflib import BNode, Graph


class SameLabels(dict[str, BNode]):
    def get(self, label: str, _default: object = None) -> BNode:
        return BNode(label)


def pyshacl(shapes: str, data: str) -> str:
    graph = Graph().parse(data=data, format="nt", bnode_context=SameLabels())
    shapes_graph = Graph().parse(data=shapes, format="turtle")
    _, report, text = validate(graph, shacl_graph=shapes_graph, advanced=True)
    assert isinstance(report, Graph), text
    return report.serialize(format="nt")


def loaded_rudof(shapes: str, data: str) -> Rudof:
    validator = Rudof(RudofConfig())
    validator.read_data(data, RDFFormat.NTriples)
    validator.read_shacl(shapes)
    return validator


def rudof(shapes: str, data: str) -> str:
    validator = loaded_rudof(shapes, data)
    validator.validate_shacl()
    return validator.serialize_shacl_validation_results(
        ResultShaclValidationFormat.NTriples
    )


def serve() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        validator = {"pyshacl": pyshacl, "rudof": rudof}[request["validator"]]
        print(json.dumps(validator(request["shapes"], request["data"])), flush=True)


def time_rudof(shapes_file: str, data_file: str) -> None:
    """Prints the seconds that rudof takes to validate data that it has loaded."""
    validator = loaded_rudof(shapes_file, data_file)
    start = time.perf_counter()
    report = validator.validate_shacl()
    print(time.perf_counter() - start)
    assert report.conforms


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
