"""Checks that the SHACL shapes accept the project's rules and refuse wrong ones.

Run it from the repository root, after `pip install -r tests/requirements.txt`.
"""

import re
import sys
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pyshacl import validate
from rdflib import RDF, RDFS, SH, BNode, Graph, URIRef

SHAPES = Path("shapes/rules.shacl.ttl")
ONTOLOGY = Path("shapes/ontology.ttl")
WRONG = Path("tests/shapes/wrong.test.toml")

EV = URIRef("http://EventFramework/Schema/")
DOC_PREFIXES = f"""\
@prefix ev: <{EV}> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix : <http://example.org/shop/> .
"""
TURTLE_BLOCK = re.compile(r"^ *```turtle *\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Case:
    place: str
    turtle: str
    conforms: bool = True


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def rule_files() -> Iterator[Case]:
    for path in sorted(Path("rules").rglob("*.ttl")):
        yield Case(str(path), read(path))


def doc_examples() -> Iterator[Case]:
    for path in [*Path().glob("README.md"), *sorted(Path("docs").glob("*.md"))]:
        text = read(path)
        for block in TURTLE_BLOCK.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            yield Case(f"{path}:{line}", DOC_PREFIXES + block[1])


def rule_tests(path: Path) -> Iterator[Case]:
    """The rules of each test in a file. Those marked `invalid` must not conform."""
    file = tomllib.loads(read(path))
    for test in file.get("test", []):
        turtle = f"{file.get('turtle', '')}\n{test.get('turtle', '')}"
        yield Case(f"{path}: {test['name']}", turtle, "invalid" not in test)


def valid_tests() -> Iterator[Case]:
    # The invalid ones are left out: most are wrong in ways that shapes cannot see.
    for path in sorted(Path("tests/cases").glob("*.test.toml")):
        yield from (case for case in rule_tests(path) if case.conforms)


def wrong_base() -> Iterator[Case]:
    if turtle := tomllib.loads(read(WRONG)).get("turtle"):
        yield Case(f"{WRONG}: the base", turtle)


def wrong_tests() -> Iterator[Case]:
    for case in rule_tests(WRONG):
        yield Case(case.place, case.turtle, conforms=False)


def run_shapes(data: Graph, shapes: Graph) -> tuple[bool, Graph, str]:
    conforms, report, text = validate(data, shacl_graph=shapes)
    # pySHACL returns its own failure in place of the report, which is no refusal.
    if not isinstance(report, Graph):
        sys.exit(f"{SHAPES} cannot be run: {text}")
    return conforms, report, text


def failures_of(case: Case, shapes: Graph) -> Iterator[str]:
    try:
        data = Graph().parse(data=case.turtle, format="turtle")
    except SyntaxError as error:
        yield f"{case.place}: not Turtle: {error}"
        return
    conforms, _, text = run_shapes(data, shapes)
    if conforms and not case.conforms:
        yield f"{case.place}: conforms, but should not"
    elif case.conforms and not conforms:
        yield f"{case.place}: does not conform\n{textwrap.indent(text, '    ')}"


def vocabulary_failures(shapes: Graph) -> Iterator[str]:
    """The shapes must know every term of the ontology."""
    ontology = Graph().parse(ONTOLOGY)
    data = Graph()
    for term in set(ontology.subjects(RDFS.label)) - {EV}:
        data.add((BNode(), RDF.value, term))
    _, report, _ = run_shapes(data, shapes)
    for term in set(report.objects(None, SH.value)):
        yield f"{SHAPES} does not know {term}, which is in {ONTOLOGY}"


def main() -> int:
    if not SHAPES.is_file():
        sys.exit(f"{SHAPES} is missing; run this from the repository root")
    shapes = Graph().parse(SHAPES)
    groups = {
        "rule files": rule_files(),
        "examples in the docs": doc_examples(),
        "valid rule tests": valid_tests(),
        "base of the wrong rules": wrong_base(),
        "wrong rules": wrong_tests(),
    }
    failures = list(vocabulary_failures(shapes))
    for name, group in groups.items():
        cases = list(group)
        print(f"{name}: {len(cases)}")
        if not cases:
            failures.append(f"{name}: none found")
        for case in cases:
            failures.extend(failures_of(case, shapes))
    for failure in failures:
        print(f"FAILED {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
