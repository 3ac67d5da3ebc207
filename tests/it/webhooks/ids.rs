//! Receivers drop a request whose `webhook-id` they have seen, so only a retry may repeat one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use http::StatusCode;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Received, Receiver, Server, eventually, exits_with, project};

fn id_of(request: &Received) -> String {
    request.headers["webhook-id"].to_str().unwrap().into()
}

#[test]
fn each_request_of_a_firing_has_its_own_id_and_keeps_it_across_a_restart() {
    // Each request is refused once, apart from the condition's, which gets no second attempt.
    let receiver = Receiver::down().up(|request, earlier| {
        let is_retry = earlier.iter().any(|other| other.path == request.path);
        match &*request.path {
            "/refused" => StatusCode::GONE,
            "/condition" => StatusCode::OK,
            _ if is_retry => StatusCode::OK,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        }
    });
    let url = &receiver.url;
    let hook = |path: &str| format!("a ev:Webhook ; ev:url '{url}/{path}'");
    let soap =
        |path: &str| format!("a ev:Soap ; ev:endpointaddress '{url}/{path}' ; ev:methodename 'm'");
    let actions = [
        format!("{} ; ev:then [ {} ], [ {} ]", hook("one"), hook("then1"), hook("then2")),
        hook("two"),
        format!("{} ; ev:batch 5", hook("batch1")),
        format!("{} ; ev:batch 5", hook("batch2")),
        soap("soap1"),
        soap("soap2"),
        format!("a ev:SparqlUpdate ; ev:endpoint '{url}/update' ; ev:update 'CLEAR ALL'"),
        format!("{} ; ev:forEach 'SELECT ?i {{ VALUES ?i {{ 1 2 }} }}'", hook("row{{ i }}")),
        format!("{} ; ev:onFailure [ {} ], [ {} ]", hook("refused"), hook("else1"), hook("else2")),
    ];
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External .
        :R a ev:ComplexEvent ; ev:stages ( [ ev:await :A ; ev:takeAction [ {} ], [ {} ] ] ) ;
          ev:hasCondition [ ev:call [ {} ] ] ; ev:takeAction [ {} ] .",
        hook("stage1"),
        hook("stage2"),
        hook("condition"),
        actions.join(" ], [ "),
    );
    let mut server = Server::start(&rules, &[]);
    server.event("A", json!({}));
    receiver.wait_for(10);
    server.restart();
    server.wait_for_deliveries();

    let requests = receiver.received().clone();
    let pairs = BTreeSet::from_iter(requests.iter().map(|request| (&request.path, id_of(request))));
    let paths = BTreeSet::from_iter(pairs.iter().map(|(path, _)| path));
    let ids = BTreeSet::from_iter(pairs.iter().map(|(_, id)| id));
    assert_eq!([pairs.len(), paths.len(), ids.len()], [17; 3], "{pairs:#?}");
    let firing = &server.firings("R")[0];
    for request in requests.iter().filter(|request| ["/one", "/two"].contains(&&*request.path)) {
        assert_eq!(request.body, firing.to_string());
    }
}

/// `tests/formats/README.md` says what it holds.
#[test]
fn deliveries_that_the_first_release_queued_keep_their_ids() {
    let folder = TempDir::new().unwrap();
    let archive = project("tests/formats/webhooks-1.tar.gz");
    exits_with(0, Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder));
    let receiver = Receiver::accepting();
    let rules = fs::read_to_string(folder.path().join("rules.ttl")).unwrap();
    fs::write(
        folder.path().join("rules.ttl"),
        rules.replace("http://127.0.0.1:3999", &receiver.url),
    )
    .unwrap();
    let server = Server::start_in(folder, &["--rules", "rules.ttl"], |command| command);
    let tried: BTreeMap<String, String> =
        serde_json::from_slice(&fs::read(server.file("ids.json")).unwrap()).unwrap();
    let sent = eventually("the retries", || {
        let requests = receiver.received();
        let sent =
            BTreeMap::from_iter(requests.iter().map(|sent| (sent.path.clone(), id_of(sent))));
        (sent.len() == tried.len()).then_some(sent)
    });
    assert_eq!(sent, tried);
}
