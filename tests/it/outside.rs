//! `LOAD` and `SERVICE` reach allowed hosts, and nothing else.

use axum::response::{IntoResponse, Redirect};

use crate::harness::{EVERY_QUAD, Receiver, Server};

fn documents() -> Receiver {
    Receiver::down().up(|request, _| match &*request.path {
        "/data" => ([("content-type", "text/turtle")], "<a> <p> 1, 2 .").into_response(),
        "/broken.ttl" => "<a> <p> 1, .".into_response(),
        "/moved" => Redirect::temporary("/data").into_response(),
        "/away" => Redirect::temporary(&format!(
            "http://{}/data",
            request.headers["host"].to_str().unwrap().replace("localhost", "127.0.0.1")
        ))
        .into_response(),
        _ => http::StatusCode::NOT_FOUND.into_response(),
    })
}

#[test]
fn nothing_is_reached_by_default() {
    let server = Server::start("", &[]);
    let outside = documents();
    let file = server.file("data.ttl");
    std::fs::write(&file, "<a> <p> 1 .").unwrap();
    server
        .try_update(&format!("LOAD <file://{}>", file.display()))
        .expect(400, "only http and https");
    server.try_update(&format!("LOAD <{}/data>", outside.url)).expect(400, "not on the allow-list");
    server
        .query(&format!("ASK {{ SERVICE <{}> {{ ?s ?p ?o }} }}", outside.url), "*/*")
        .expect(400, "not on the allow-list");
    assert_eq!(server.update(&format!("LOAD SILENT <{}/data>", outside.url)), None);
    assert!(outside.received().is_empty());
}

#[test]
fn a_load_from_an_allowed_host_fires() {
    let server = Server::start(EVERY_QUAD, &["--allow-hosts", "localhost"]);
    let outside = documents();
    let url = outside.url.replace("127.0.0.1", "localhost");
    let commit = server.update(&format!("LOAD <{url}/moved> INTO GRAPH :g"));
    assert_eq!(server.fired_quads("Added", commit)[1].subject.to_string(), format!("<{url}/a>"));
    for (path, cause) in
        [("away", "127.0.0.1 is not on the allow-list"), ("none", "404"), ("broken.ttl", "line 1")]
    {
        server.try_update(&format!("CLEAR ALL ; LOAD <{url}/{path}>")).expect(400, cause);
    }
    assert_eq!(server.quads().len(), 2);
}

#[test]
fn a_name_is_judged_by_its_addresses() {
    let outside = documents();
    let load = format!("LOAD <{}/data>", outside.url.replace("127.0.0.1", "localhost"));
    Server::start("", &["--allow-hosts", "192.0.2.0/24"])
        .try_update(&load)
        .expect(400, "not on the allow-list");
    assert!(outside.received().is_empty());
    assert_eq!(
        Server::start("", &["--allow-hosts", "192.0.2.0/24,127.0.0.0/8"]).update(&load),
        Some(1)
    );
}

#[test]
fn a_service_joins_another_endpoint_in_queries_and_updates() {
    let server = Server::start("", &["--allow-hosts", "127.0.0.1"]);
    let other = Server::start("", &[]);
    server.update("INSERT DATA { :a :p 1 }");
    other.update("INSERT DATA { :a :q 2 . :b :q 3 }");
    let join = format!("{{ ?s :p ?x SERVICE <{}/ds> {{ ?s :q ?y }} }}", other.url);
    assert_eq!(server.rows(&format!("SELECT ?x ?y {join}")), ["1\t2"]);
    assert_eq!(server.update(&format!("INSERT {{ ?s :r ?y }} WHERE {join}")), Some(2));
}

#[test]
fn a_service_may_answer_in_any_xml_and_with_any_term_that_can_be_stored() {
    let answer = b"<?xml version='1.0' encoding='ISO-8859-1'?>
        <sparql xmlns='http://www.w3.org/2005/sparql-results#'><head><variable name='o'/></head><results>
        <result><binding name='o'><literal xml:lang='zh-classical'> \xe4\r\n<![CDATA[<]]></literal></binding></result>
        <result><binding name='o'><uri>urn:a#b#c</uri></binding></result></results></sparql>";
    let other = Receiver::down()
        .up(|_, _| ([("content-type", "application/sparql-results+xml")], &answer[..]));
    let server = Server::start("", &["--allow-hosts", "127.0.0.1"]);
    let expected = ["\" ä\\n<\"@zh-classical", "<urn:a#b#c>"];
    assert_eq!(
        server.rows(&format!("SELECT ?o {{ SERVICE <{}> {{ ?s ?p ?o }} }}", other.url)),
        expected
    );

    server.update("INSERT DATA { :a :p <urn:a#b#c> }");
    let own = format!("SELECT ?o {{ SERVICE <{}/ds> {{ ?s ?p ?o }} }}", server.url);
    assert_eq!(server.rows(&own), ["<urn:a#b#c>"]);
}
