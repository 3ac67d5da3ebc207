//! Whose credentials the store sees, and what is never forwarded.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use http::Method;
use rustls::ServerConfig;
use url::form_urlencoded;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::harness::{
    EVERY_QUAD, Kind, PREFIXES, Server, Store, assert_has, exits_with, send, use_ring,
};

const RULE: &str = r#":Vip a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :order ?n" ; ev:ask "ASK { ?s :tier :gold }" ."#;
const ORDER: &str = "WITH :g INSERT { :ann :order ?n } WHERE { :ann :wish ?n }";

pub fn credentials(kind: Kind) {
    let store = Store::shared(kind);
    store.update("INSERT DATA { GRAPH :g { :ann :tier :gold ; :wish 1 } }");
    use_ring();
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = issued.signing_key.serialize_der().try_into().unwrap();
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap().clone();
    let tls = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls =
        tls.with_no_client_auth().with_single_cert(vec![issued.cert.der().clone()], key).unwrap();
    let relay = Relay::to(&store, Some(Arc::new(tls)));
    let authority = tempfile::NamedTempFile::new().unwrap();
    fs::write(&authority, issued.cert.pem()).unwrap();
    store.proxy_at(&relay.url, RULE, &[]).get("/-/ready").expect(503, "certificate");

    let logins: [(&[&str], _); 3] = [
        (&["--upstream-user", "rules", "--upstream-password", "s3cret"], "Basic cnVsZXM6czNjcmV0"),
        (&["--upstream-token", "s3cret"], "Bearer s3cret"),
        (&[], "Bearer client"),
    ];
    for (login, of_rules) in logins {
        relay.plan(move |call| match call.header("authorization") {
            Some(given) if given == "Bearer client" || given == of_rules => Deed::Pass,
            _ => Deed::Refuse(401),
        });
        let flags = [login, &["--upstream-ca", authority.path().to_str().unwrap()]].concat();
        let server = store.proxy_at(&relay.url, RULE, &flags);
        wait_until_ready(&server);
        let post = |media_type, text: &str| {
            server.with_body(Method::POST, "/ds", media_type, [PREFIXES, text].concat())
        };
        let update = |text| post("application/sparql-update", text);
        // Triplewire's own credentials let nobody in, not even for a write that changes nothing.
        let order = "INSERT DATA { GRAPH :g { :ann :order 2 } }";
        let no_change = "INSERT DATA { GRAPH :g { :ann :wish 1 } }";
        for request in [
            update(ORDER),
            update(order),
            update(no_change),
            post("application/sparql-query", "ASK {}"),
        ] {
            assert_eq!(
                send(request).expect(401, "").header("www-authenticate"),
                "Basic realm=\"relay\""
            );
        }
        assert_eq!((store.dump().len(), server.firings("Vip").len()), (2, 0));

        let before = relay.calls().len();
        send(update(ORDER).bearer_auth("client")).expect(204, "");
        assert_eq!((store.dump().len(), server.firings("Vip").len()), (3, 1));
        for (word, expected) in
            [("tier", of_rules), ("wish", "Bearer client"), ("INSERT", "Bearer client")]
        {
            let calls = relay.calls().split_off(before);
            let seen: Vec<_> = calls
                .iter()
                .filter(|call| call.mentions(word))
                .map(|call| call.header("authorization"))
                .collect();
            assert!(
                !seen.is_empty() && seen.iter().all(|header| *header == Some(expected)),
                "{word}: {seen:?}"
            );
        }
        assert!(!server.log().contains("s3cret"));
        store.update("DELETE DATA { GRAPH :g { :ann :order 1 } }");
    }
    if kind == Kind::Virtuoso {
        digest(&store);
    }
}

/// `dba` is the user and the password of a new Virtuoso database.
fn digest(store: &Store) {
    let start = |password| {
        let url = format!("{}/sparql-auth", store.url.replace("//", &format!("//dba:{password}@")));
        Server::start(RULE, &["--upstream", &url])
    };
    start("wrong").get("/-/ready").expect(503, "own credentials");
    let server = start("dba");
    assert_has(server.try_update(ORDER).expect(401, "").header("www-authenticate"), &["Digest"]);
    let mut curl = Command::new("curl");
    curl.args(["-sf", "--noproxy", "*", "--digest", "-u", "dba:dba", "--data-urlencode"]);
    exits_with(
        0,
        curl.arg(format!("update={PREFIXES}{ORDER}")).arg(format!("{}/sparql-auth", server.url)),
    );
    assert_eq!(
        Vec::from_iter(server.firings("Vip").iter().map(|firing| &firing["data"]["user"])),
        ["dba"]
    );
    assert!(!server.log().contains("dba"));
}

pub fn side_doors(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &["--dataset", "shop"]);
    wait_until_ready(&server);
    let form = |name, text: &str| {
        form_urlencoded::Serializer::new(String::new()).append_pair(name, text).finish()
    };
    let insert = "INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:p> 1 } }";
    let as_form = "application/x-www-form-urlencoded";
    let mut paths = vec![
        "/shop",
        "/shop/query",
        "/shop/patch",
        "/sparql",
        "/sparql/x",
        "/dsx",
        "/ds/x",
        "//ds/update",
        "/%64s/update",
        "/ds;x/update",
        "/$/x/..%2f..%2fds",
    ];
    paths.extend(kind.paths());
    for path in paths {
        let ask = form("query", "ASK {}");
        server.post(path, as_form, form("update", insert));
        server.post(path, as_form, form("query", insert));
        server.post(path, as_form, format!("{ask}&{}", form("update", insert)));
        server.post(path, "application/sparql-query", insert);
        server.post(&format!("{path}?{ask}"), "application/sparql-update", insert);
        server.post(&format!("{path}?{ask}&graph=urn:g"), "text/turtle", "<urn:a> <urn:p> 2 .");
        server.post(&format!("{path}?graph=urn:g"), "text/turtle", "<urn:a> <urn:p> 3 .");
        server.get(&format!("{path}?{}", form("update", insert)));
        server.get(&format!("{path}?{}", form("query", insert)));
        Mirror::default().check(&server, &store, path);
        server.post("/shop", "application/sparql-update", "DROP ALL").expect(204, "");
    }

    relay.plan(|_| Deed::Pass);
    let query = |text: &str| server.post("/shop/query", "application/sparql-query", text);
    let service = format!("<{}> {{}}", store.url);
    query(&format!("ASK {{ SERVICE {service} }}")).expect(400, "allow-list");
    query(&format!("ASK {{ LET (?x := 1) SERVICE {service} }}")).expect(400, "standard SPARQL");
    query(&format!("ASK {{ #\\u000A SERVICE {service} \n }}")).expect(400, "hide a SERVICE");
    let dialect = "DEFINE input:same-as 'yes' ASK { ?s rdf:type ?o }";
    if kind == Kind::Virtuoso {
        query(&format!("SELECT (bif:exec('sparql {insert}') AS ?x) {{}}")).expect(400, "bif:exec");
        query(dialect).expect(400, "upstream-query-is-read-only");
    }
    let is_jena = matches!(kind, Kind::Fuseki | Kind::Jena);
    send(server.request(Method::DELETE, "/$/datasets/ds"))
        .expect(if is_jena { 403 } else { 404 }, "");
    assert!(relay.calls().is_empty(), "{:?}", relay.calls());

    if is_jena {
        query("SELECT ?x { LET (?x := 41 + 1) }").expect(200, "42");
        server.get("/js/app.js?v=1");
        server.post("/$/compact/ds", as_form, "");
        let lines: Vec<_> = relay.calls()[1..].iter().map(|call| call.line().to_owned()).collect();
        assert_eq!(lines, ["GET /js/app.js?v=1 HTTP/1.1", "POST /$/compact/ds HTTP/1.1"]);
    } else if kind == Kind::Virtuoso {
        query("ASK { ?s rdf:type ?o }").expect(200, "true");
        let trusting = store.proxy_at(&store.url, "", &["--upstream-query-is-read-only", "true"]);
        trusting.post("/sparql", "application/sparql-query", dialect).expect(200, "true");
    }
}
