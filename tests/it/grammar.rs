//! The corners of SPARQL's grammar are taken, and an error points at its fault.

use crate::harness::Server;

#[test]
fn valid_queries_are_read_as_the_standard_says() {
    let server = Server::start("", &[]);
    server.update(r"INSERT DATA { :a :p +1, 2 ; :v1.4.2 :x\#y..z . :b :p 2 . :b :q :a. }");
    let cases: &[(&str, &[&str])] = &[
        ("SELECT ?o { :a :v1.4.2 ?o. }", &["<http://example.org/shop/x#y..z>"]),
        ("SELECT ?s { ?s :p +1 }", &["<http://example.org/shop/a>"]),
        (r"SELECT (COUNT (*) AS ?n) { :\u0061 :p ?\u006F }", &["2"]),
        (r"SELECT (STRLEN('\uD83D\uDE00\U0001F600') AS ?n) {}", &["2"]),
        (
            "SELECT (CONCAT ('a', COALESCE ('b')) AS ?x) (isBlank(BNODE ( )) AS ?y) {}",
            &["\"ab\"\ttrue"],
        ),
        ("SELECT (SUM(?o) AS ?sum) (?sum * 2 AS ?twice) { ?s :p ?o }", &["5\t10"]),
        ("SELECT ?k { :b :p ?o } GROUP BY (?o AS ?k)", &["2"]),
        ("SELECT ?o ?o { :b :p ?o } LIMIT 99999999999999999999999", &["2"]),
        ("SELECT (COUNT(*) AS ?n) { :b !() ?o }", &["2"]),
        ("SELECT ?o { _:x :q [] FILTER EXISTS { ?s :p 2 } _:x :p ?o }", &["2"]),
        ("SELECT*{VALUES?x{1}FILTER(?x<2&&?x>0)}LIMIT1", &["1"]),
        (
            "PREFIX graph: <urn:g:> PREFIX a: <urn:a:> SELECT ?x { OPTIONAL { graph:x a:p ?x } }",
            &[""],
        ),
        ("SELECT (2 -1 * 3 - -1 AS ?x) (1.e1 AS ?y) # comment\r{}", &["0\t1.e1"]),
    ];
    for (query, rows) in cases {
        assert_eq!(server.rows(query), *rows, "{query}");
    }
    for (least, answer) in [(2, "true"), (3, "false")] {
        let query = format!("ASK {{ ?s :p ?o }} GROUP BY ?s HAVING (COUNT(*) >= {least})");
        server.query(&query, "*/*").expect(200, answer);
    }
}

#[test]
fn a_syntax_error_points_at_its_fault() {
    let server = Server::start("", &[]);
    // `§` marks the place that the error must name.
    let queries = [
        ("§SELEC * {}", "expected SELECT, ASK, CONSTRUCT or DESCRIBE, but found `SELEC`"),
        ("§SELECTT * {}", "`SELECTT` is no keyword"),
        ("SELECT * §WERE {}", "expected WHERE or `{`, but found `WERE`"),
        (
            "SELECT * {\r\n ?s <p> ?o\r\n §?o <q> 1 }",
            "expected `.`, `;`, `,` or `}` after the triple, but found `?o`",
        ),
        ("SELECT * { ?s <p> §}", "expected an object, but found `}`"),
        ("SELECT * { ?s <p> ?o .§", "expected `}`, but found the end"),
        ("SELECT * { §OPTINAL { ?s <p> ?o } }", "found `OPTINAL`"),
        ("SELECT * { ?s §foaf:name ?o }", "the prefix foaf: is not declared"),
        ("SELECT * { ?s §app:name ?o }", "the prefix app: is not declared"),
        ("PREFIX : <urn:> SELECT * { §graph:a :p ?o }", "the prefix graph: is not declared"),
        ("SELECT * { ?s <p> §'é\n' }", "lacks its closing '"),
        ("SELECT * { ?s <a§ b> ?o }", "has the character ' '"),
        (r"ASK { FILTER(REGEX(?x, 'é§\d')) }", "no escape"),
        ("ASK { FILTER(§STRLEN(?a, ?b)) }", "STRLEN takes 1 argument, not 2"),
        ("ASK { FILTER(§LENGTH(?a)) }", "LENGTH is no function"),
        ("ASK { FILTER(?a =§= 1) }", "expected an expression"),
        ("ASK { FILTER(?a > 1 §}", "expected an operator or `)`"),
        ("SELECT ?s { ?s ?p ?o FILTER(§COUNT(*) > 1) }", "only in SELECT, HAVING or ORDER BY"),
        ("SELECT §?s (COUNT(*) AS ?n) { ?s ?p ?o }", "?s is selected beside an aggregate"),
        ("SELECT * { ?s ?p ?o BIND(1 AS §?o) }", "?o is in scope already"),
        ("SELECT * { VALUES (?a ?b) { (1 2) §(3) } }", "this row has 1 values"),
        ("SELECT * {} LIMIT 1 §ORDER BY ?x", "expected the end of the query"),
    ];
    let updates = [
        ("INSERT DATA { <a> <p> 1\n §<b> <p> 2 }", "expected `.`"),
        ("INSERT DATA { <a> <p> §?x }", "variables are not allowed in INSERT DATA"),
        ("INSERT DATA { §'a' <p> 1 }", "a literal cannot be a subject"),
        ("DELETE DATA { <a> <p> §[] }", "blank nodes are not allowed in DELETE DATA"),
        ("CLEAR ALL\n§CLEAR ALL", "expected `;`"),
        ("CLEAR ALL ; §INSRT DATA {}", "found `INSRT`"),
        ("INSERT { <a> <p> 1 }§", "expected WHERE"),
        ("INSERT DATA { _:b <p> 1 } ; INSERT DATA { §_:b <p> 2 }", "_:b is used in two operations"),
    ];
    for (form, cases) in [("query", &queries[..]), ("update", &updates)] {
        for (marked, cause) in cases {
            let (before, after) = marked.split_once('§').unwrap();
            let line = before.matches('\n').count() + 1;
            let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
            server
                .post("/ds", &format!("application/sparql-{form}"), [before, after].concat())
                .expect(400, &format!("line {line}, column {column},"))
                .expect(400, cause);
        }
    }
}
