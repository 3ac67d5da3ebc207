//! Inputs past each limit, sent to one server with the default settings and 1 GiB of memory.
//!
//! `docs/limits.md` has the method and the figures. It needs Linux.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use support::harness::{EVERY_QUAD, Server};
use support::{peak_megabytes, seconds};

const RULES: &str = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "k" .
    :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :A ] ) ."#;

fn main() {
    let own = getrlimit(Resource::Data);
    setrlimit(Resource::Data, Rlimit { current: Some(1 << 30), ..own }).unwrap();
    let server = Server::start(&[EVERY_QUAD, RULES].concat(), &["--query-timeout", "10"]);
    setrlimit(Resource::Data, own).unwrap();
    let numbers =
        |count, separator: &str| String::from_iter((0..count).map(|n| format!("{n}{separator}")));
    let product = String::from_iter(
        ["a", "b", "c", "d"].map(|it| format!("VALUES ?{it} {{ {} }} ", numbers(300, " "))),
    );
    let nested =
        |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    let doubling =
        String::from_iter((0..40).map(|n| format!("BIND(CONCAT(?s{n}, ?s{n}) AS ?s{}) ", n + 1)));
    let (query, update, events) =
        (("/ds", "application/sparql-query"), ("/ds", "application/sparql-update"), "/-/events/A");
    let turtle = ("/ds", "text/turtle");
    let inputs = [
        ("A body of 300 MB, declared", turtle, " ".repeat(300_000_000)),
        ("The same in chunks", turtle, " ".repeat(300_000_000)),
        ("100,000 nested parentheses", query, format!("ASK {{ FILTER {} }}", nested("(", ")"))),
        ("A sum of 100,000 terms", query, format!("ASK {{ FILTER({}1) }}", "1+".repeat(100_000))),
        (
            "A chain of 4,000 `UNION`s",
            query,
            format!("ASK {{ {} {{}} }}", "{} UNION ".repeat(4_000)),
        ),
        (
            "Turtle nested 100,000 deep",
            turtle,
            format!("<urn:a> <urn:p> {} .", nested("[<urn:p>", "]")),
        ),
        ("JSON nested 100,000 deep", (events, "application/json"), nested("[", "]")),
        (
            "Turtle of 11,000,000 triples",
            turtle,
            format!("<urn:a> <urn:p> {}0 .", numbers(11_000_000, ",")),
        ),
        (
            "`INSERT DATA` of as many",
            update,
            format!("INSERT DATA {{ <urn:a> <urn:p> {}0 }}", numbers(11_000_000, ",")),
        ),
        (
            "As many events in CSV",
            (events, "text/csv"),
            format!("k\n{}", numbers(11_000_000, "\n")),
        ),
        (
            "`INSERT` of a product of 8,100,000,000 rows",
            update,
            format!("INSERT {{ [] <urn:p> ?a }} WHERE {{ {product} }}"),
        ),
        ("Sorting that product", query, format!("SELECT * {{ {product} }} ORDER BY ?d")),
        (
            "A string doubled 40 times",
            query,
            format!("SELECT ?s40 {{ VALUES ?s0 {{ 'x' }} {doubling} }}"),
        ),
        ("Counting that product", query, format!("SELECT (COUNT(*) AS ?n) {{ {product} }}")),
    ];
    println!("| Input | Refusal | From its first byte | The next write |\n|---|---|---|---|");
    for (count, (name, (path, media_type), body)) in inputs.into_iter().enumerate() {
        let mut answer = String::new();
        let time =
            seconds(|| answer = post(&server, path, media_type, &body, name.contains("chunks")));
        let status = &answer[9..12];
        let setting =
            answer.rsplit_once('(').and_then(|(_, rest)| rest.split_once(')')).expect(&answer).0;
        let next = seconds(|| server.update(&format!("INSERT DATA {{ :a :p {count} }}")));
        assert_eq!([server.quads().len(), server.firings("Added").len()], [count + 1; 2]);
        println!("| {name} | {status} `{setting}` | {time:.2} s | {:.0} ms |", next * 1_000.0);
    }
    let sort = format!("SELECT * {{ {product} }} ORDER BY ?d");
    let crowd = |_| || post(&server, query.0, query.1, &sort, false);
    let time = seconds(|| {
        thread::scope(|scope| {
            let clients = Vec::from_iter((0..200).map(crowd).map(|it| scope.spawn(it)));
            assert!(clients.into_iter().all(|it| it.join().unwrap().ends_with("(max-memory)")));
        })
    });
    let next = seconds(|| server.update("INSERT DATA { :a :p 'next' }")) * 1_000.0;
    println!("| 200 such sorts at once | 507 `max-memory` | {time:.2} s for all | {next:.0} ms |");
    for first in (0..400_000).step_by(10_000) {
        let rows = String::from_iter((first..first + 10_000).map(|n| format!("key{n}\n")));
        server.post(events, "text/csv", format!("k\n{rows}")).expect(202, "");
    }
    let open = server.metric("open_instances{rule=\"Pair\"}");
    assert_eq!(open, 400_000);
    server.update("INSERT DATA { :a :p 'last' }").unwrap();
    println!(
        "\nThen {open} keys each opened an instance. The server had {:.0} MB at most.",
        peak_megabytes(&server)
    );
}

/// Listens while it sends, as curl does. Gives the answer up to the name of a setting.
fn post(server: &Server, path: &str, media_type: &str, body: &str, is_chunked: bool) -> String {
    let socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let framing = match is_chunked {
        true => format!("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n", body.len()),
        false => format!("Content-Length: {}\r\n\r\n", body.len()),
    };
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media_type}\r\n{framing}"
    );
    let mut answer = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| [&head, body].iter().try_for_each(|it| (&socket).write_all(it.as_bytes())));
        BufReader::new(&socket).read_until(b')', &mut answer).unwrap();
        socket.shutdown(Shutdown::Both).unwrap();
    });
    String::from_utf8(answer).unwrap()
}
