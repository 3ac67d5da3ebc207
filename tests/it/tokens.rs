//! Bearer tokens of a real OpenID Connect provider.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use http::Method;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value as Json, json};

use crate::harness::{Answer, EVERY_QUAD, Provider, Server, assert_has, eventually, send};

fn server_of(provider: &Provider, flags: &[&str]) -> Server {
    Server::start(
        EVERY_QUAD,
        &[&["--oidc-issuer", &provider.issuer, "--oidc-audience", "graph"], flags].concat(),
    )
}

fn get(server: &Server, path: &str, token: &str) -> Answer {
    send(server.request(Method::GET, path).bearer_auth(token))
}

fn ask(server: &Server, token: &str) -> Answer {
    get(server, "/ds?query=ASK{}", token)
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn only_a_sound_token_of_the_issuer_gets_in() {
    let mut provider = Provider::start(&[]);
    let server = server_of(&provider, &[]);
    let rights = || json!({"rights": ["read", "write", "rules", "unknown"]});
    let token = provider.log_in("ann", rights(), "graph");
    let write = server.with_body(
        Method::POST,
        "/ds",
        "application/sparql-update",
        "INSERT DATA { <urn:a> <urn:p> 1 }",
    );
    send(write.bearer_auth(&token)).expect(204, "");
    assert_eq!(get(&server, "/-/api/firings", &token).json()["items"][0]["data"]["user"], "ann");
    for path in ["/ds?query=ASK{}", "/-/api/rules"] {
        let challenges = server.get(path).expect(401, "Bearer token").headers;
        assert_has(&format!("{challenges:?}"), &["Basic realm", "Bearer realm"]);
    }
    send(server.request(Method::GET, "/ds").basic_auth("ann", Some("password")))
        .expect(401, "wrong");

    let [header, payload, signature] = Vec::from_iter(token.split('.'))[..] else {
        panic!("{token}")
    };
    let mut claims: Json = serde_json::from_slice(&BASE64.decode(payload).unwrap()).unwrap();
    claims["sub"] = "admin".into();
    let public_key = send(crate::harness::client().get(format!("{}/jwks", provider.issuer))).body;
    let key = EncodingKey::from_secret(public_key.as_bytes()).unwrap();
    for (forged, cause) in [
        (format!("{}.{payload}.", BASE64.encode(r#"{"alg":"none"}"#)), "signed"),
        (format!("{header}.{payload}."), "signed"),
        (
            format!("{header}.{}.{signature}", BASE64.encode(claims.to_string())),
            "not signed with a key",
        ),
        (jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap(), "signed"),
        ("opaque".into(), "no JWT"),
        (provider.log_in("ann", rights(), "mail"), "another audience"),
        (Provider::start(&[]).log_in("ann", rights(), "graph"), "not signed with a key"),
    ] {
        assert_has(
            ask(&server, &forged).expect(401, cause).header("www-authenticate"),
            &["invalid_token"],
        );
    }
    // The same keys, under another name of the provider.
    let own_name = provider.issuer.clone();
    provider.issuer = own_name.replace("127.0.0.1", "localhost");
    ask(&server, &provider.log_in("ann", rights(), "graph")).expect(401, "another issuer");
    provider.issuer = own_name;
    ask(&server, &provider.log_in("bob", json!({}), "graph"))
        .expect(403, "claim rights gives no right");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn keys_rotate_and_tokens_expire() {
    let mut provider = Provider::start(&[]);
    let rights = || json!({"rights": "read"});
    let old = provider.log_in("ann", rights(), "graph");
    let mut server = server_of(&provider, &[]);
    ask(&server, &old).expect(200, "");
    provider.stop();
    ask(&server, &old).expect(200, "");
    provider.restart(&["--token-max-age", "5"]);
    let new = provider.log_in("ann", rights(), "graph");
    ask(&server, &new).expect(200, "");
    let streams = ["/-/changes", "/ds?query=SELECT*{}"].map(|path| {
        server
            .request(Method::GET, path)
            .bearer_auth(&new)
            .header("accept", "text/event-stream")
            .send()
            .unwrap()
    });
    ask(&server, &old).expect(401, "not signed");
    for stream in streams {
        assert_eq!(stream.status(), 200);
        stream.text().expect("the stream ends with its token");
    }
    eventually("the token to expire", || {
        ask(&server, &new).body.contains("has expired").then_some(())
    });
    provider.stop();
    server.restart();
    ask(&server, &old).expect(503, "provider cannot be read");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn names_and_roles_come_from_the_claims_that_are_set() {
    let provider = Provider::start(&[]);
    let roles = [
        "--oidc-roles",
        "editors=read+write,ops=metrics",
        "--oidc-rights-claim",
        "realm_access.roles",
    ];
    let server = server_of(&provider, &[&roles[..], &["--oidc-user-claim", "email"]].concat());
    let claims =
        json!({"email": "ann@example.org", "realm_access": {"roles": ["editors", "accounts"]}});
    let caller = get(&server, "/-/api/server", &provider.log_in("7", claims, "graph")).json();
    assert_eq!(
        [&caller["user"], &caller["rights"]],
        [&json!("ann@example.org"), &json!(["read", "write"])]
    );
    ask(&server, &provider.log_in("8", json!({"realm_access": {"roles": ["editors"]}}), "graph"))
        .expect(401, "no claim email");
}
