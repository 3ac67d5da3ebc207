//! A login gives a token that stands for it until the logout.

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{Answer, Server, send};

fn log_in(server: &Server, name: &str, password: &str) -> Answer {
    let body = json!({"name": name, "password": password}).to_string();
    let request = server.with_body(Method::POST, "/-/api/session", "application/json", body);
    send(request.header("x-requested-with", "test"))
}

fn token(answer: Answer) -> String {
    answer.expect(200, "").json()["token"].as_str().unwrap().into()
}

#[test]
fn a_session_has_the_present_rights_of_its_user_and_ends_with_the_password() {
    let server = Server::start("", &[]);
    let call = |token: &str, method, path: &str, body: Json| {
        send(
            server.with_body(method, path, "application/json", body.to_string()).bearer_auth(token),
        )
    };
    server.get("/-/api/session").expect(200, r#""needed":false"#);
    let admin = json!({"name": "admin", "password": "first secret", "rights": ["accounts"]});
    server.api(Method::POST, "users", admin).expect(201, "");
    server.get("/-/api/session").expect(200, r#"{"needed":true,"password":true,"provider":false}"#);
    server.get("/-/ui").expect(200, "<title>");
    let wrong = log_in(&server, "admin", "other secret").expect(401, "is wrong");
    assert!(wrong.header("www-authenticate").starts_with("Bearer"));
    log_in(&server, "admin", &"long".repeat(5_000)).expect(413, "");

    let [first, second] = [(); 2].map(|()| token(log_in(&server, "admin", "first secret")));
    let ask = |token: &str| call(token, Method::GET, "/ds?query=ASK%7B%7D", Json::Null);
    ask(&first).expect(403, "read");
    call(&first, Method::PATCH, "/-/api/users/admin", json!({"grant": ["read"]})).expect(200, "");
    ask(&first).expect(200, "true");
    let feed = server.request(Method::GET, "/-/changes").header("accept", "text/event-stream");
    let feed = feed.bearer_auth(&first).send().unwrap();
    assert_eq!(feed.status(), 200);
    call(&first, Method::DELETE, "/-/api/session", Json::Null).expect(204, "");
    feed.text().expect("the feed ends with its session");
    ask(&first).expect(401, "session has ended");
    ask(&second).expect(200, "true");
    call(&second, Method::PATCH, "/-/api/users/admin", json!({"password": "other secret"}))
        .expect(200, "");
    ask(&second).expect(401, "session has ended");
}
