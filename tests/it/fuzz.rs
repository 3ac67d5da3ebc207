//! Mangled requests get an answer, and none panics. `SEEDS=0..100000` sends more of them.

use fastrand::Rng;

use crate::harness::{EVERY_QUAD, PREFIXES, Server, seeds};

#[path = "../../src/fuzz/mangle.rs"]
mod mangle;

const REQUESTS: [(&str, &str, &str); 16] = [
    (
        "POST /ds",
        "application/sparql-query",
        "# SELECT DISTINCT ?s (SUM(?o * 2) AS ?n) (GROUP_CONCAT(?o; SEPARATOR='é') AS ?t) { ?s :p/^:q* ?o OPTIONAL { ?s ?p [] } FILTER(?o IN (1, 2.5) && !REGEX(STR(?s), 'a', 'i')) } GROUP BY ?s HAVING (COUNT(*) > 0) ORDER BY DESC(?n) LIMIT 5 OFFSET 1",
    ),
    (
        "POST /ds",
        "application/sparql-query",
        "# CONSTRUCT { ?s :p ?x } FROM :g { VALUES (?s ?o) { (:a 1) (UNDEF 'x'@en) } { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } MINUS { ?s a :B } BIND(SUBSTR(REPLACE('aéb', 'b', '$0'), 2, -1) AS ?x) }",
    ),
    (
        "POST /ds",
        "application/sparql-query",
        "# SELECT (ROUND(-1e0 / 3) AS ?a) (YEAR('2026-01-01T00:00:00Z'^^xsd:dateTime) AS ?b) (xsd:integer('7') - 9 AS ?c) (STRLANG('a', 'en') AS ?d) (ABS(-1.5) AS ?e) { FILTER NOT EXISTS { ?s !:p ?o } }",
    ),
    (
        "POST /ds/update",
        "application/sparql-update",
        "# INSERT DATA { :a :p 1, 'x'@en, (1 2) . GRAPH :g { _:b :q \"\"\"y\"\"\"^^xsd:date } } ; BASE <urn:b> COPY :g TO :h ; DROP SILENT GRAPH :h",
    ),
    (
        "POST /ds?using-graph-uri=urn%3Ag",
        "application/sparql-update",
        "# DELETE { ?s :p ?o } INSERT { ?s :q ?o } WHERE { { SELECT * { ?s :p ?o } LIMIT 2 } } ; CLEAR DEFAULT",
    ),
    (
        "POST /sparql",
        "application/x-www-form-urlencoded",
        "query=DESCRIBE+%3Curn%3Aa%3E&default-graph-uri=urn%3Ag&format=json",
    ),
    (
        "PUT /ds/data?graph=urn:g",
        "text/turtle",
        "# :a :p [ :q ( 1 2.5e0 true ) ], 'é\\u00e9'@en-GB ; a <b> .",
    ),
    (
        "POST /ds/data",
        "application/ld+json",
        r#"{"@context": {"p": {"@id": "urn:p", "@container": "@list"}}, "@id": "urn:a", "@graph": [{"p": [1, {"@value": "x", "@language": "en"}]}]}"#,
    ),
    (
        "PUT /ds/data?default",
        "application/rdf+xml",
        "<!DOCTYPE r [<!ENTITY e 'x'>]><r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:'><A r:about='urn:a' xml:lang='en'><p>&e;</p><q r:parseType='Literal'><b/></q></A></r:RDF>",
    ),
    (
        "POST /ds/data",
        "multipart/form-data; boundary=b",
        "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.nq\"\r\n\r\n<urn:a> <urn:p> \"1\" <urn:g> .\r\n--b--\r\n",
    ),
    (
        "POST /-/events/A?wait=true",
        "application/cloudevents+json",
        r#"{"specversion": "1.0", "id": "1", "source": "s", "type": "t", "data": {"k": 1e3, "v": {"@id": "urn:a"}}}"#,
    ),
    (
        "PUT /-/rules/data?graph=urn:r",
        "text/turtle",
        "# :S a ev:Stream ; ev:from :A ; ev:length 3 ; ev:select 'SELECT (AVG(?k) AS ?n) {}' .",
    ),
    ("POST /-/api/sources", "application/json", r#"{"name": "meter", "events": ["A"]}"#),
    ("GET /-/api/firings?rule=A&after=1&limit=10", "text/plain", ""),
    ("GET /-/changes?after=1", "text/plain", ""),
    ("POST /-/api/deliveries/1/retry?action=a", "text/plain", ""),
];

#[test]
fn no_request_causes_a_panic() {
    let server = Server::start(
        &format!("{EVERY_QUAD} :A a ev:AtomicEvent ; ev:on ev:External ."),
        &["--query-timeout", "2"],
    );
    let mut accepted = 0;
    for seed in seeds(0..1_500) {
        let mut random = Rng::with_seed(seed);
        let (line, media_type, body) = random.choice(REQUESTS).unwrap();
        let (method, path) = line.split_once(" /").unwrap();
        let body = body.strip_prefix('#').map_or(body.into(), |rest| [PREFIXES, rest].concat());
        let mut parts = [path, media_type, &body].map(|it| it.as_bytes().to_vec());
        let part = if body.is_empty() || random.u8(..8) == 0 { random.usize(..2) } else { 2 };
        let other = random.choice(REQUESTS).unwrap().2.as_bytes();
        parts[part] = mangle::mangle(&mut random, &parts[part], other);
        let [path, media_type] =
            [0, 1].map(|at| String::from_utf8_lossy(&parts[at]).replace(char::is_control, ""));
        let request =
            server.with_body(method.parse().unwrap(), &format!("/{path}"), &media_type, &parts[2]);
        let context = format!(
            "seed {seed}: {method} /{path} {media_type}\n{}",
            String::from_utf8_lossy(&parts[2])
        );
        match request.send() {
            Err(error) if error.is_builder() => {}
            Ok(answer) if answer.status() != 500 => {
                accepted += u64::from(answer.status().is_success())
            }
            other => {
                panic!("{context}\n{other:?}\n{}", server.log().rsplit("panicked").next().unwrap())
            }
        }
    }
    assert!(!server.log().contains("panicked"), "{}", server.log());
    assert!(
        accepted * 20 >= seeds(0..1_500).count() as u64,
        "too few got past the parsers: {accepted}"
    );
}
