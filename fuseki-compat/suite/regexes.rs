//! A client's regular expressions, where Triplewire evaluates the `WHERE` for the store.

use std::collections::BTreeSet;

use crate::harness::{EVERY_QUAD, Kind, Store};

const TEXTS: &str = r"'a_b', 'a$b', 'ab', 'AB', 'éa', 'Éa', '1', '٣', 'a\n', 'a\r', 'a\rb', 'a\nb', 'a b',
    'a\fb', 'a\u00A0b', 'a\n\nb', 'a\r\n', '&', 'b', 'bb'";

/// Every store reads these, though not all alike.
const COMMON: &[&str] = &[
    r"'^\\w+$'",
    r"'\\W'",
    r"'^\\d$'",
    r"'a\\sb'",
    r"'^[^\\S]|\\S\\S'",
    "'a.b'",
    "'^..$'",
    "'a.b', 's'",
    "'a$'",
    "'a$', 'm'",
    "'^b', 'm'",
    "'^$', 'm'",
    "'^ab', 'i'",
    "'^é', 'i'",
    r"'\\ba\\b'",
    r"'\\Ba'",
];

/// A store may have its own meaning for these, and then they may be refused.
const DISPUTED: &[&str] = &[
    "'^[a-z&&b]+$'",
    "'^[a-z-[b]]+$'",
    r"'^\\p{Ll}+$', 'i'",
    "'^[[:alpha:]]+$'",
    "CONCAT('[a&', '&b]')",
];

pub fn compare(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let left = || BTreeSet::from_iter(store.dump().iter().map(|quad| quad.object.to_string()));
    for arguments in [COMMON, DISPUTED].concat() {
        let insert = format!("INSERT DATA {{ GRAPH :g {{ :s :p {TEXTS} }} }}");
        let delete = format!(
            "DELETE {{ GRAPH :g {{ ?s ?p ?o }} }}
             WHERE {{ GRAPH :g {{ ?s ?p ?o FILTER(REGEX(?o, {arguments})) }} }}"
        );
        // After the data in the same request, only Triplewire can evaluate it.
        let answer = server.try_update(&format!("{insert} ; {delete}"));
        if answer.status == 400 && DISPUTED.contains(&arguments) {
            answer.expect(400, "regular expression");
            assert_eq!(left().len(), 0, "{arguments}");
            continue;
        }
        assert!(answer.status < 300, "{arguments}: {answer:?}");
        let ours = left();
        store.update(&insert);
        store.update(&delete);
        let theirs = left();
        assert_eq!(ours, theirs, "{arguments}");
        server.update("DELETE WHERE { GRAPH :g { ?s ?p ?o } }");
    }
}
