//! Users, their rights, event sources and TLS.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::{Duration, Instant};

use http::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{PREFIXES, Provider, Server, assert_has, exits_with, send, triplewire};

const RULES: &str =
    ":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .";
const RIGHTS: [&str; 6] = ["read", "write", "rules", "sources", "accounts", "metrics"];
const PASSWORD: &str = "correct horse";

/// Each route, who may use it, and the rest of a request that they get no error for, if that is easy.
const ROUTES: &str = "
    GET /$/ping all
    POST /$/ping all
    GET /-/healthy all
    GET /-/ready all
    GET /-/api/openapi.json read,write,rules,sources,accounts,metrics
    GET /-/api/server read,write,rules,sources,accounts,metrics
    GET /-/ui all
    GET /-/ui/ all
    GET /-/ui/{name} all
    GET /-/api/session all
    POST /-/api/session all
    DELETE /-/api/session all
    POST /-/api/session/authorization all
    POST /-/api/session/code all
    GET /ds read ?query=ASK{}
    GET /ds read ?default
    POST /ds read query=ASK{}
    POST /ds write update=CLEAR+ALL
    POST /ds write ?default
    PUT /ds write ?default
    DELETE /ds write ?default
    GET /ds/sparql read ?query=ASK{}
    POST /ds/sparql read query=ASK{}
    GET /ds/query read ?query=ASK{}
    POST /ds/query read query=ASK{}
    POST /ds/update write update=CLEAR+ALL
    GET /ds/data read
    PUT /ds/data write ?default
    POST /ds/data write ?default
    DELETE /ds/data write ?default
    GET /ds/get read
    POST /ds/upload write
    POST /ds/shacl read
    GET /sparql read ?query=ASK{}
    POST /sparql read query=ASK{}
    POST /sparql write update=CLEAR+ALL
    GET /-/changes read
    POST /-/events/{name} write,source
    POST /-/events/{name} write+rules ?wait=true
    POST /-/api/forwarded write,source
    GET /-/api/commits read
    POST /-/api/commits/{n}/revert write
    GET /-/metrics metrics,read,rules
    GET /-/stream rules
    GET /-/history/sparql rules ?query=ASK{}
    POST /-/history/sparql rules query=ASK{}
    GET /-/rules/sparql rules ?query=ASK{}
    POST /-/rules/sparql rules query=ASK{}
    POST /-/rules/update rules update=CLEAR+DEFAULT
    GET /-/rules/data rules
    PUT /-/rules/data rules ?default
    POST /-/rules/data rules ?default
    DELETE /-/rules/data rules ?default
    GET /-/api/firings rules
    GET /-/api/firings/{id} rules
    GET /-/api/firings/{id}/deliveries rules
    GET /-/api/status rules
    GET /-/api/cluster rules
    GET /-/api/documents rules
    POST /-/api/drafts/check rules
    POST /-/api/drafts/try rules
    POST /-/api/drafts/replay rules
    GET /-/api/rules rules
    GET /-/api/rules/{name} rules
    POST /-/api/rules/{name}/deactivate rules
    POST /-/api/rules/{name}/activate rules
    POST /-/api/rules/{name}/backfill rules
    POST /-/api/reconcile rules
    GET /-/api/backup accounts
    GET /-/api/instances rules
    DELETE /-/api/instances/{id} rules
    DELETE /-/api/rules/{name}/instances rules
    GET /-/api/deliveries rules
    DELETE /-/api/deliveries/{id} rules
    POST /-/api/deliveries/{id}/retry rules
    DELETE /-/api/deliveries/dead rules
    POST /-/api/deliveries/dead/retry rules
    DELETE /-/api/deliveries/pending rules
    POST /-/api/deliveries/pending/retry rules
    GET /-/api/refusals rules
    GET /-/api/rules/{name}/versions rules
    GET /-/api/hosts accounts
    POST /-/api/hosts accounts
    DELETE /-/api/hosts accounts
    GET /-/api/sources sources
    POST /-/api/sources sources
    PATCH /-/api/sources/{name} sources
    DELETE /-/api/sources/{name} sources
    POST /-/api/sources/{name}/token sources
    GET /-/api/users accounts
    POST /-/api/users accounts
    PATCH /-/api/users/{name} accounts
    DELETE /-/api/users/{name} accounts";

/// A server whose first user, `admin`, was made by the command.
fn with_admin(flags: &[&str], folder: TempDir) -> Server {
    fs::write(folder.path().join("rules.ttl"), [PREFIXES, RULES].concat()).unwrap();
    fs::write(folder.path().join("password"), format!("{PASSWORD}\r\n")).unwrap();
    let password = File::open(folder.path().join("password")).unwrap();
    exits_with(0, triplewire(folder.path()).args(["user", "add", "admin"]).stdin(password));
    Server::start_in(folder, &[&["--rules", "rules.ttl"], flags].concat(), |command| command)
}

fn as_admin(server: &Server, method: Method, path: &str, body: Json) -> crate::harness::Answer {
    let request =
        server.with_body(method, &format!("/-/api/{path}"), "application/json", body.to_string());
    send(request.basic_auth("admin", Some(PASSWORD)))
}

fn add_source(server: &Server, name: &str) -> String {
    let added = as_admin(server, Method::POST, "sources", json!({"name": name, "events": ["A"]}));
    added.expect(201, "").json()["token"].as_str().unwrap().to_owned()
}

#[test]
fn every_route_answers_exactly_those_with_its_right() {
    let server = with_admin(&[], TempDir::new().unwrap());
    for name in RIGHTS.iter().chain(&["nothing"]) {
        let rights = Vec::from_iter(RIGHTS.iter().filter(|right| *right == name));
        as_admin(
            &server,
            Method::POST,
            "users",
            json!({"name": name, "password": PASSWORD, "rights": rights}),
        )
        .expect(201, "");
    }
    try_every_route(&server, |request, name| request.basic_auth(name, Some(PASSWORD)));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn every_route_answers_exactly_the_tokens_with_its_right() {
    let provider = Provider::start(&[]);
    let flags = ["--oidc-issuer", &provider.issuer, "--oidc-audience", "graph"];
    let server = with_admin(&flags, TempDir::new().unwrap());
    let token = |name: &str| {
        let rights =
            Vec::from_iter(RIGHTS.iter().filter(|right| [**right, "admin"].contains(&name)));
        provider.log_in(name, json!({"rights": rights}), "graph")
    };
    let names = RIGHTS.into_iter().chain(["nothing", "admin"]);
    let tokens = BTreeMap::from_iter(names.map(|name| (name, token(name))));
    try_every_route(&server, |request, name| request.bearer_auth(&tokens[name]));
}

/// `log_in` adds the credentials of `admin`, of `nothing`, or of the user that has only the right of its name.
fn try_every_route(server: &Server, log_in: impl Fn(RequestBuilder, &str) -> RequestBuilder) {
    let (token, mut tried) = (add_source(server, "sensor"), BTreeSet::new());
    for line in ROUTES.lines().skip(1) {
        let [method, route, allowed, ref rest @ ..] = Vec::from_iter(line.split_whitespace())[..]
        else {
            panic!("{line}")
        };
        tried.insert((method.to_lowercase(), route.to_owned()));
        let (path, rest) = (
            route
                .replace("ui/{name}", "ui/console.css")
                .replace("{name}", "A")
                .replace("{id}", "1")
                .replace("{n}", "1"),
            rest.first().copied().unwrap_or_default(),
        );
        for caller in RIGHTS.iter().chain(&["nothing", "source", "anonymous", "admin"]).copied() {
            let method: Method = method.parse().unwrap();
            let request = match rest {
                form if form.contains("=") && !form.starts_with('?') => {
                    server.with_body(method, &path, "application/x-www-form-urlencoded", form)
                }
                query if route.contains("/api/") || route.contains("/events/") => {
                    server.with_body(method, &[&path, query].concat(), "application/json", "{}")
                }
                query => server.with_body(method, &[&path, query].concat(), "text/turtle", ""),
            };
            let request = match caller {
                "anonymous" => request,
                "source" => request.bearer_auth(&token),
                name => log_in(request, name),
            };
            let status = request.send().unwrap().status().as_u16();
            match (
                allowed == "all" || caller == "admin" || allowed.split(',').any(|it| it == caller),
                caller,
            ) {
                (true, _) if route.contains("/api/") => {
                    assert!(
                        [200, 204, 400, 404, 409].contains(&status),
                        "{caller}: {line}: {status}"
                    )
                }
                (true, _) => assert!(status < 300, "{caller}: {line}: {status}"),
                (false, "anonymous") => assert_eq!(status, 401, "{line}"),
                (false, _) => assert_eq!(status, 403, "{caller}: {line}"),
            }
        }
    }
    // The router and the document are made from one list, and anything else under /-/ is unknown.
    let document = as_admin(server, Method::GET, "openapi.json", Json::Null).json();
    let paths = document["paths"].as_object().unwrap().iter();
    let described = paths.flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(|method| (method.clone(), path.clone()))
    });
    assert_eq!(tried, described.collect());
    for (method, path, status) in [
        (Method::GET, "/-/other", 404),
        (Method::PUT, "/-/api/rules", 405),
        (Method::GET, "/$/server", 404),
    ] {
        send(server.request(method.clone(), path)).expect(401, "");
        send(server.request(method, path).basic_auth("admin", Some(PASSWORD))).expect(status, "");
    }
}

#[test]
fn a_source_posts_only_its_events_and_only_while_it_is_on() {
    let mut server = with_admin(&["--log", "debug"], TempDir::new().unwrap());
    let (token, other) = (add_source(&server, "sensor"), add_source(&server, "other"));
    let post = |server: &Server, rule, token: &str| {
        let request =
            server.with_body(Method::POST, &format!("/-/events/{rule}"), "application/json", "{}");
        send(request.bearer_auth(token).header("idempotency-key", "1"))
    };
    post(&server, "A", &token).expect(202, r#"{"accepted":1}"#);
    post(&server, "A", &other).expect(202, r#"{"accepted":1}"#);
    post(&server, "B", &token).expect(403, "not registered");
    as_admin(&server, Method::PATCH, "sources/sensor", json!({"active": false})).expect(200, "");
    let log = server.log();
    server.restart();
    post(&server, "A", &token).expect(403, "switched off");
    as_admin(&server, Method::PATCH, "sources/sensor", json!({"active": true, "events": ["B"]}))
        .expect(200, "");
    post(&server, "B", &token).expect(202, "");
    let renewed = as_admin(&server, Method::POST, "sources/sensor/token", Json::Null).json();
    post(&server, "B", &token).expect(401, "");
    post(&server, "B", renewed["token"].as_str().unwrap()).expect(202, "");
    as_admin(&server, Method::POST, "sources", json!({"name": "other", "events": []}))
        .expect(409, "taken");

    let file = fs::read_to_string(server.file("triplewire-data/accounts.toml")).unwrap();
    assert_has(&file, &["$argon2id$"]);
    let lists = ["sources", "users"]
        .map(|path| as_admin(&server, Method::GET, path, Json::Null).expect(200, "").body);
    for text in lists.iter().chain([&file, &log]) {
        assert!(!text.contains(&other) && !text.contains(PASSWORD), "{text}");
    }
}

#[test]
fn without_users_a_wrong_token_still_posts_nothing() {
    let server = Server::start(RULES, &[]);
    let token = add_source(&server, "sensor");
    let post = |authorization: &str| {
        let request = server.with_body(Method::POST, "/-/events/A", "application/json", "{}");
        send(request.header("authorization", authorization))
    };
    for wrong in
        [&*format!("Bearer {}", &token[1..]), "Bearer ", &token, &format!("Bearer {token}x")]
    {
        post(wrong).expect(401, "no source has this token");
    }
    assert_eq!(server.firings("A").len(), 0);
    post(&format!("Bearer {token}")).expect(202, "");
}

#[test]
fn a_source_gets_no_event_that_cannot_be_posted_and_is_told_of_an_unknown_one() {
    let server =
        Server::start(&[RULES, ":Trigger a ev:AtomicEvent ; ev:on ev:Insert ."].concat(), &[]);
    let add = |events: Json| {
        server.api(Method::POST, "sources", json!({"name": "till", "events": events}))
    };
    add(json!(["A", "Trigger"])).expect(400, "Trigger is not an External rule");
    add(json!([" "])).expect(400, "needs the name");
    add(json!(["A", "Later"])).expect(201, r#""unknownEvents":["Later"]"#);
    let change = |body: Json| server.api(Method::PATCH, "sources/till", body);
    change(json!({"grant": ["Trigger"]})).expect(400, "not an External rule");
    change(json!({"grant": ["B"], "revoke": ["Later"]}))
        .expect(200, r#""events":["A","B"],"unknownEvents":[]"#);
}

#[test]
fn a_changed_user_counts_at_once_and_the_command_is_the_way_back_in() {
    let mut server = with_admin(&[], TempDir::new().unwrap());
    let ask = |server: &Server, name: &str, password: &str| {
        send(server.request(Method::GET, "/ds?query=ASK{}").basic_auth(name, Some(password)))
    };
    assert_has(
        ask(&server, "admin", "wrong").expect(401, "").header("www-authenticate"),
        &["Basic"],
    );
    ask(&server, "nobody", PASSWORD).expect(401, "wrong");
    as_admin(
        &server,
        Method::POST,
        "users",
        json!({"name": "reader", "password": "short", "rights": []}),
    )
    .expect(400, "8 characters");
    as_admin(
        &server,
        Method::POST,
        "users",
        json!({"name": "reader", "password": PASSWORD, "rights": ["read"]}),
    )
    .expect(201, "");
    ask(&server, "reader", PASSWORD).expect(200, "");
    let follower = server.request(Method::GET, "/-/changes").header("accept", "text/event-stream");
    let follower = follower.basic_auth("reader", Some(PASSWORD)).send().unwrap();
    as_admin(&server, Method::PATCH, "users/reader", json!({"password": "another one"}))
        .expect(200, "");
    assert_eq!(follower.text().unwrap().trim(), "id: 0");
    ask(&server, "reader", PASSWORD).expect(401, "");
    ask(&server, "reader", "another one").expect(200, "");
    as_admin(&server, Method::DELETE, "users/reader", Json::Null).expect(204, "");
    as_admin(&server, Method::DELETE, "users/admin", Json::Null).expect(409, "accounts");
    let remove = |server: &Server, status| {
        exits_with(status, triplewire(server.folder.path()).args(["user", "remove", "admin"]))
    };
    assert_has(&remove(&server, 1), &["/-/api/users"]);
    server.kill();
    remove(&server, 0);
    server.restart();
    server.get("/ds?query=ASK{}").expect(200, "");
}

/// Each time is a lower bound, which a slow machine only exceeds.
#[test]
fn repeated_wrong_passwords_are_slowed_down() {
    let server = with_admin(&[], TempDir::new().unwrap());
    let ask = |password| {
        send(server.request(Method::GET, "/ds?query=ASK{}").basic_auth("admin", Some(password)))
    };
    std::thread::scope(|scope| {
        (0..30).for_each(|_| _ = scope.spawn(|| ask(PASSWORD).expect(200, "")))
    });
    let start = Instant::now();
    std::thread::scope(|scope| {
        (0..8).for_each(|_| _ = scope.spawn(|| ask("a guess").expect(401, "")))
    });
    assert!(start.elapsed() >= Duration::from_secs(3));
    // A right guess takes its turn too.
    ask(PASSWORD).expect(200, "");
    assert!(start.elapsed() >= Duration::from_secs(4));
}

#[test]
fn over_tls_a_user_comes_by_any_name_and_a_foreign_page_cannot_write() {
    let (folder, issued) = (
        TempDir::new().unwrap(),
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap(),
    );
    fs::write(folder.path().join("cert.pem"), issued.cert.pem()).unwrap();
    fs::write(folder.path().join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
    let server = with_admin(
        &[
            "--tls-cert",
            "cert.pem",
            "--tls-key",
            "key.pem",
            "--allow-origins",
            "https://app.invalid",
        ],
        folder,
    );
    let _silent =
        std::net::TcpStream::connect(server.url.strip_prefix("https://").unwrap()).unwrap();
    let authority = reqwest::Certificate::from_pem(issued.cert.pem().as_bytes()).unwrap();
    let client = Client::builder().no_proxy().tls_certs_only([authority]).build().unwrap();
    let request = |method, path: &str, origin: &str| -> RequestBuilder {
        client
            .request(method, format!("{}{path}", server.url))
            .header("host", "graph.invalid")
            .header("origin", origin)
    };
    for (path, form) in [("/ds", "update=CLEAR+ALL"), ("/-/rules/update", "update=CLEAR+DEFAULT")] {
        for (origin, status) in [
            ("https://graph.invalid", 200),
            ("https://app.invalid", 200),
            ("https://other.invalid", 403),
        ] {
            let post = request(Method::POST, path, origin)
                .header("content-type", "application/x-www-form-urlencoded");
            send(post.basic_auth("admin", Some(PASSWORD)).body(form)).expect(status, "");
        }
        let preflight = send(
            request(Method::OPTIONS, path, "https://app.invalid")
                .header("access-control-request-method", "POST"),
        );
        assert_eq!(
            preflight.expect(200, "").header("access-control-allow-origin"),
            "https://app.invalid"
        );
    }
    let tail = exits_with(
        1,
        triplewire(server.folder.path()).args(["tail", &server.url, "--ca", "cert.pem"]),
    );
    assert_has(&tail, &["401"]);
}
