//! A wrong request gets its status and its cause, and changes nothing.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use http::Method;

use crate::harness::{EVERY_QUAD, Server, send};

const UPDATE: &str = "application/sparql-update";
const QUERY: &str = "application/sparql-query";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data; boundary=b";
const TURTLE: &str = "text/turtle";
const INSERT: &str = "INSERT DATA { <urn:a> <urn:p> 2 }";

#[test]
fn wrong_requests_name_their_cause_and_change_nothing() {
    let server = Server::start(EVERY_QUAD, &["--max-body", "1000", "--max-quads", "3"]);
    server.update("INSERT DATA { :a :p 1 }");
    let before = (server.quads(), server.list("firings?"));
    let cases: &[(&str, &str, &[u8], u16, &str)] = &[
        ("POST /ds", UPDATE, b"CLEAR ALL ;\nINSERT DATA { <urn:a> }", 400, "syntax error at line 2"),
        ("POST /ds", UPDATE, b"INSERT DATA { x:a x:p 1 }", 400, "the prefix x: is not declared"),
        ("POST /ds", UPDATE, b"CLEAR ALL ; COPY <urn:missing> TO DEFAULT", 400, "<urn:missing> does not exist"),
        ("POST /ds", UPDATE, b"INSERT DATA { <urn:a> <urn:p> 1, 2, 3, 4 }", 413, "max-quads"),
        ("POST /ds", UPDATE, b"INSERT DATA { <urn:a> <urn:p> 'caf\xe9' }", 400, "not UTF-8"),
        ("POST /ds", FORM, b"update=INSERT DATA { <urn:a> <urn:p> 'caf%E9' }", 400, "not UTF-8"),
        ("POST /ds", UPDATE, &[b' '; 1001], 413, "max-body"),
        ("POST /ds", QUERY, INSERT.as_bytes(), 400, "INSERT starts an update"),
        ("POST /ds", QUERY, b"SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", 400, "listed in GROUP BY"),
        ("POST /ds", UPDATE, b"INSERT DATA { <urn:a> <urn:p> 1, 'x'^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString> }", 400, "language tag"),
        ("POST /sparql?default-graph-uri=urn:g", UPDATE, INSERT.as_bytes(), 400, "use GRAPH or WITH"),
        ("POST /ds/data?graph-uri=urn:g", TURTLE, b"<urn:a> <urn:p> 2 .", 400, "unknown parameter"),
        ("POST /ds/data", FORM, b"<urn:a> <urn:p> 2 .", 415, "text/turtle"),
        ("PUT /ds", "application/json", b"{}", 415, "application/ld+json"),
        ("PUT /ds", MULTIPART, b"--b\r\nContent-Disposition: form-data; name=\"f\"\r\nContent-Type: application/json\r\n\r\n{}\r\n--b--\r\n", 415, "application/ld+json"),
        ("PUT /ds", MULTIPART, b"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.json\"\r\n\r\n{}\r\n--b--\r\n", 415, "application/ld+json"),
        ("POST /sparql/?default-graph-uri=urn:g", UPDATE, INSERT.as_bytes(), 400, "use GRAPH or WITH"),
        ("POST /ds/query", UPDATE, INSERT.as_bytes(), 415, "use application/sparql-query"),
        ("POST /ds/query", FORM, b"update=CLEAR+ALL", 400, "query alone"),
        ("POST /ds/update", "text/plain", INSERT.as_bytes(), 415, "is text/plain"),
        ("POST /ds/update", "application/sparql-update; charset=latin1", INSERT.as_bytes(), 415, "UTF-8"),
        ("GET /ds?update=CLEAR+ALL", FORM, b"", 405, "use POST"),
        ("GET /ds/query", FORM, b"", 400, "no parameter query"),
        ("PUT /ds/data?default", TURTLE, b"<urn:a> <urn:p> 2 .\n<urn:a> <urn:p> .", 400, "line 2"),
        ("PUT /ds/data?default", "application/rdf+xml", b"<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description rdf:about='urn:a'>", 400, "not valid RDF/XML"),
        ("PUT /ds/data?default", "application/ld+json", b"{\"@id\": ", 400, "not valid JSON-LD"),
        ("PUT /ds/data?default", "application/trig", b"<urn:g> { <urn:a> <urn:p> 2 }", 400, "names the graph <urn:g>"),
        ("PUT /ds/data?default", "image/png", b"", 415, "text/turtle"),
        ("PUT /ds/data?grpah=urn:g", TURTLE, b"", 400, "unknown parameter \"grpah\""),
        ("PUT /ds/data?graph=a%20b", TURTLE, b"", 400, "not an IRI"),
        ("PUT /ds/get?default", TURTLE, b"", 405, "only reads"),
        ("DELETE /ds/data", TURTLE, b"", 405, "without graph or default"),
        ("POST /ds/data", MULTIPART, b"--b\r\n", 400, "multipart"),
    ];
    for (line, media_type, body, status, cause) in cases {
        let (method, path) = line.split_once(' ').unwrap();
        send(server.with_body(method.parse().unwrap(), path, media_type, body))
            .expect(*status, cause);
    }
    let chunked = reqwest::blocking::Body::new(std::io::Cursor::new([b' '; 1001]));
    send(server.request(Method::POST, "/ds").header("content-type", UPDATE).body(chunked))
        .expect(413, "max-body");
    assert_eq!((server.quads(), server.list("firings?")), before);
    assert_eq!(server.update(INSERT), Some(2));
}

#[test]
fn deep_or_long_input_is_refused_and_the_server_lives() {
    let server = Server::start("", &[]);
    let nested = |open: &str, close: &str, depth| {
        format!("ASK {{ FILTER({}1{}) }}", open.repeat(depth), close.repeat(depth))
    };
    server.query(&nested("(", ")", 100), "*/*").expect(200, "true");
    server.query(&nested("(", ")", 100_000), "*/*").expect(400, "deeper than the limit");
    server.query(&nested("!(", ")", 61), "*/*").expect(200, "false");
    for (link, end) in [("FILTER(1)", ""), ("OPTIONAL {}", ""), ("{} UNION", "{}")] {
        let chain = |links| format!("ASK {{ {} {end} }}", link.repeat(links));
        server.query(&chain(2_490), "*/*").expect(200, "true");
        server.query(&chain(4_900), "*/*").expect(400, "chains more than the limit");
    }
    server
        .query(&format!("ASK {{ FILTER({}1) }}", "1+".repeat(100_000)), "*/*")
        .expect(400, "tokens");
    server
        .try_update(&format!("INSERT DATA {{ :a :p {}", "[ :p ".repeat(100_000)))
        .expect(400, "deeper");
    server.query(&nested("(", " IN (1, true))", 60), "*/*").expect(200, "true");
    let operations = |prefix: &str| {
        (0..1_001)
            .map(|n| format!("PREFIX {}: <urn:a> CLEAR ALL ;", prefix.replace('#', &n.to_string())))
            .collect::<String>()
    };
    server.try_update(&operations("same")).expect(204, "");
    server.try_update(&operations("other#")).expect(204, "");
    let long_path = format!("ASK {{ ?s {}:p {}1 }}", ":p/".repeat(2_000), "1, ".repeat(2_000));
    server.query(&long_path, "*/*").expect(400, "tokens");
    let joined =
        format!("SELECT (COUNT(*) AS ?n) {{ VALUES ?x {{ {} }} }}", "true".repeat(300_000));
    assert_eq!(server.rows(&joined), ["300000"]);
    let wide_class = format!("ASK {{ FILTER(REGEX('a', '[{}]')) }}", r"\\d".repeat(500_000));
    server.query(&wide_class, "*/*").expect(400, "too large");
    let json = format!("{}1{}", r#"{"urn:p":"#.repeat(10_000), "}".repeat(10_000));
    server.post("/ds", "application/ld+json", json).expect(400, "deeper than the limit");
    let entities = String::from_iter(
        (1..9).map(|n| format!(r#"<!ENTITY e{n} "{}">"#, format!("&e{};", n - 1).repeat(20))),
    );
    let xml = format!(r#"<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><r>&e8;</r>"#);
    server.post("/ds", "application/rdf+xml", xml).expect(400, "entities expand past the limit");
    let attributes = String::from_iter((0..1_001).map(|n| format!(" a{n}=''")));
    let scopes = String::from_iter((0..1_001).map(|n| format!("<r xmlns:a{n}='urn:'>")));
    for xml in [format!("<r{attributes}/>"), scopes] {
        server
            .post("/ds", "application/rdf+xml", xml)
            .expect(400, "limit of 1000 entities, attributes");
    }
    server.get("/-/healthy").expect(200, "ok");
}

#[test]
fn a_page_of_another_origin_cannot_write() {
    let server = Server::start(
        ":Ping a ev:AtomicEvent ; ev:on ev:External .",
        &["--allow-origins", "https://app.example"],
    );
    let from = |origin: &str, path, media_type, body| {
        server.with_body(Method::POST, path, media_type, body).header("origin", origin)
    };
    for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
        send(from(origin, "/ds", FORM, "update=CREATE+GRAPH+<urn:g>")).expect(403, "allow-origins");
        send(from(origin, "/ds/data", "text/plain", "<urn:a> <urn:p> <urn:b> ."))
            .expect(403, "allow-origins");
        send(from(origin, "/-/events/Ping", "application/json", "{}")).expect(403, "allow-origins");
        assert_eq!(
            send(from(origin, "/ds", FORM, "query=ASK{}")).header("access-control-allow-origin"),
            ""
        );
    }
    send(from("http://rebound.example", "/ds", UPDATE, INSERT).header("host", "rebound.example"))
        .expect(403, "origin");
    assert_eq!(send(from(&server.url, "/ds", UPDATE, INSERT)).commit(), Some(1));
    let allowed = send(from("https://app.example", "/ds", UPDATE, "CLEAR ALL"));
    assert_eq!(
        (allowed.commit(), allowed.header("access-control-allow-origin")),
        (Some(2), "https://app.example")
    );
}

#[test]
fn a_full_queue_gives_a_quick_refusal() {
    let server = Server::start("", &["--max-waiting-writes", "0", "--max-queries", "0"]);
    assert_eq!(
        server.try_update(INSERT).expect(503, "max-waiting-writes").header("retry-after"),
        "1"
    );
    server.query("ASK {}", "*/*").expect(503, "max-queries");
}

#[test]
fn a_client_that_sends_all_before_it_reads_still_gets_its_413() {
    let server = Server::start("", &["--max-body", "1000"]);
    let mut connection = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let body = " ".repeat(30 << 20);
    let head =
        format!("POST /ds HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n", body.len());
    connection.write_all((head + &body).as_bytes()).unwrap();
    let status_line = BufReader::new(connection).lines().next().unwrap().unwrap();
    assert_eq!(status_line, "HTTP/1.1 413 Payload Too Large");
}

#[test]
fn what_xml_cannot_hold_is_an_error_and_not_a_broken_document() {
    let server = Server::start("", &[]);
    server
        .query(r"SELECT ('a\u0001b' AS ?x) {}", "application/xml")
        .expect(406, "control character");
    server
        .query(r"CONSTRUCT { :a :p '\u0001' } {}", "application/xml")
        .expect(406, "control character");
    server.query("CONSTRUCT { :a :123 1 } {}", "application/xml").expect(406, "shop/123>");
    server.query(r"CONSTRUCT { :a :1a2 '\t' } {}", "application/xml").expect(200, "<a2 ");
}
