//! Graphs that are named in other ways than by their own IRI.

use http::Method;
use oxrdf::GraphName;

use crate::documents::post_input;
use crate::harness::{EVERY_QUAD, Server, send};

const DEFAULT: &str = "<urn:x-arq:DefaultGraph>";
const UNION: &str = "<urn:x-arq:UnionGraph>";

#[test]
fn jenas_name_for_the_default_graph_writes_to_it() {
    let server = Server::start(EVERY_QUAD, &[]);
    let commit = post_input(&server, "jena-default-graph.ru", "").expect(204, "").commit();
    assert_eq!(server.fired_quads("Added", commit)[0].graph_name, GraphName::DefaultGraph);

    let updates = [
        (format!("CLEAR GRAPH {DEFAULT}"), vec![]),
        ("INSERT DATA { GRAPH <urn:x-arq:DefaultGraphNode> { :a :p 1 } }".into(), vec!["1"]),
        (
            format!(
                "WITH {DEFAULT} DELETE {{ :a :p ?o }} INSERT {{ :a :p 2 }} WHERE {{ :a :p ?o }}"
            ),
            vec!["2"],
        ),
        (
            format!("INSERT {{ GRAPH ?g {{ :a :p 3 }} }} WHERE {{ BIND({DEFAULT} AS ?g) }}"),
            vec!["2", "3"],
        ),
        (format!("MOVE DEFAULT TO {DEFAULT} ; CREATE SILENT GRAPH {DEFAULT}"), vec!["2", "3"]),
        (format!("DELETE WHERE {{ GRAPH {DEFAULT} {{ ?s ?p 2 }} }}"), vec!["3"]),
    ];
    for (update, objects) in updates {
        server.update(&update);
        assert_eq!(server.rows("SELECT ?o { ?s ?p ?o } ORDER BY ?o"), objects, "{update}");
    }
    let path = "/ds/data?graph=urn:x-arq:DefaultGraph";
    send(server.with_body(Method::PUT, path, "text/turtle", "<urn:a> <urn:p> 4 .")).expect(200, "");
    server
        .post("/ds", "application/trig", format!("{DEFAULT} {{ <urn:a> <urn:p> 5 }}"))
        .expect(200, "");
    assert_eq!(server.get(&format!("{path}&output=nt")).body.lines().count(), 2);
    assert_eq!(server.rows("SELECT ?o { ?s ?p ?o } ORDER BY ?o"), ["4", "5"]);
    assert_eq!(server.rows("SELECT ?g { GRAPH ?g {} }"), [""; 0]);
}

#[test]
fn jenas_union_graph_is_read_and_never_written() {
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :p 0 GRAPH :g { :a :p 1, 2 } GRAPH :h { :a :p 2, 3 } }");
    for pattern in [
        format!("{{ GRAPH {UNION} {{ ?s ?p ?o }} }}"),
        format!("{{ GRAPH {UNION} {{ :a :p+ ?o }} }}"),
        format!("FROM {UNION} {{ ?s ?p ?o }}"),
    ] {
        assert_eq!(
            server.rows(&format!("SELECT ?o {pattern} ORDER BY ?o")),
            ["1", "2", "3"],
            "{pattern}"
        );
    }
    assert_eq!(
        server.rows(&format!("SELECT ?o FROM {UNION} FROM {DEFAULT} {{ ?s ?p ?o }}")).len(),
        4
    );
    for pattern in [
        format!("FROM NAMED :h {{ GRAPH {UNION} {{ ?s ?p ?o }} }}"),
        format!("FROM :h {{ GRAPH {DEFAULT} {{ ?s ?p ?o }} }}"),
    ] {
        assert_eq!(server.rows(&format!("SELECT ?o {pattern} ORDER BY ?o")), ["2", "3"]);
    }
    assert_eq!(server.get("/ds/data?graph=urn:x-arq:UnionGraph&output=nt").body.lines().count(), 3);

    for update in [
        format!("INSERT DATA {{ GRAPH {UNION} {{ :a :p 4 }} }}"),
        format!("DELETE WHERE {{ GRAPH {UNION} {{ ?s ?p ?o }} }}"),
        format!("DROP GRAPH {UNION}"),
        format!("MOVE {UNION} TO :g"),
    ] {
        server.try_update(&update).expect(400, "cannot be written");
    }
    server.update(&format!("COPY {UNION} TO :g"));
    assert_eq!(server.rows("SELECT ?o { GRAPH :g { ?s ?p ?o } } ORDER BY ?o"), ["1", "2", "3"]);
}

#[test]
fn a_new_graph_is_named_by_the_url_at_which_the_client_reaches_it() {
    let server = Server::start("", &[]);
    let proxies: [(&[(&str, &str)], &str); 11] = [
        (&[("host", "data.example"), ("x-forwarded-host", "")], "http://data.example"),
        (&[("host", "data.example"), ("forwarded", "host=\"\"")], "http://data.example"),
        (&[("host", "data.example"), ("x-forwarded-host", "a/b c")], "http://data.example"),
        (&[("host", "[::1]:3131"), ("x-forwarded-port", "8080")], "http://[::1]:8080"),
        (&[("host", "data.example:81"), ("x-forwarded-port", "")], "http://data.example:81"),
        (
            &[("x-forwarded-host", "data.example"), ("x-forwarded-port", "8443, 80")],
            "http://data.example:8443",
        ),
        (
            &[("x-forwarded-host", "data.example:8443"), ("x-forwarded-port", "443")],
            "http://data.example:8443",
        ),
        (
            &[
                ("host", "data.example"),
                ("x-forwarded-proto", "https"),
                ("x-forwarded-port", "443"),
            ],
            "https://data.example",
        ),
        (&[("host", "data.example"), ("x-forwarded-proto", "https")], "https://data.example"),
        (
            &[("x-forwarded-host", "data.example:8443, inner"), ("x-forwarded-prefix", "/rdf/")],
            "http://data.example:8443/rdf",
        ),
        (
            &[("forwarded", "for=a;Proto=https;host=\"data.example\", for=b")],
            "https://data.example",
        ),
    ];
    for (headers, public) in proxies {
        let through_proxy = |request| {
            let with_header = |request: reqwest::blocking::RequestBuilder,
                               (name, value): &(&str, &str)| {
                request.header(*name, *value)
            };
            send(headers.iter().fold(request, with_header))
        };
        let created = through_proxy(server.with_body(
            Method::POST,
            "/ds/data/",
            "text/turtle",
            "<urn:a> <urn:p> 1 .",
        ));
        let location = created.header("location");
        let path = location.strip_prefix(public).expect(location);
        assert!(path.starts_with("/ds/data/"), "{location}");
        through_proxy(server.request(Method::GET, path)).expect(200, "urn:a");
        assert_eq!(
            server.rows(&format!("SELECT ?o {{ GRAPH <{location}> {{ ?s ?p ?o }} }}")),
            ["1"]
        );
    }
}
