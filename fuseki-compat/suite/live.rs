//! Subscriptions, views and summaries in front of a store, also beside another writer.

use super::reconcile::{data, reconcile};
use super::relay::Relay;
use crate::harness::{Kind, Server, Store, column};

/// Every third update goes past us.
fn write(store: &Store, server: &Server, update: &str, count: &mut usize) -> Option<u64> {
    *count += 1;
    if !count.is_multiple_of(3) {
        return server.update(update);
    }
    assert!(store.update(update).status < 300);
    reconcile(server);
    None
}

pub fn subscriptions(kind: Kind) {
    let store = Store::shared(kind);
    let mut count = 0;
    crate::subscriptions::compare(7, &[":g", ":h"], store.proxy(""), |server, update| {
        write(&store, server, update, &mut count)
    });
}

pub fn views(kind: Kind) {
    let store = Store::shared(kind);
    let mut count = 0;
    crate::views::compare(7, store.proxy(""), |server, update| {
        _ = write(&store, server, update, &mut count)
    });
}

pub fn large_group(kind: Kind) {
    let store = Store::shared(kind);
    let members =
        String::from_iter((0..400).map(|n| format!(":member{n} :status 'open' ; :size {n} . ")));
    assert!(store.update(&data("INSERT", &members)).status < 300);
    let relay = Relay::to(&store, None);
    let rule = r#":Open a ev:AtomicEvent ; ev:on ev:Appear ;
        ev:select "SELECT (COUNT(*) AS ?n) (MAX(?size) AS ?most) { ?s :status 'open' ; :size ?size }" ."#;
    let server = store.proxy_at(&relay.url, rule, &[]);
    reconcile(&server);
    server.update(&data("INSERT", ":first :status 'open' ; :size 1"));
    let before = relay.answer_bytes();
    let commit = server.update(&data("DELETE", ":member399 :status 'open'"));
    assert!(relay.answer_bytes() - before < 10_000, "{} bytes", relay.answer_bytes() - before);
    let read = server.query("ASK {}", "application/sparql-results+json").commit();
    assert_eq!(read, commit.filter(|_| kind != Kind::Virtuoso));
    store.update(&data("INSERT", ":outside :status 'open' ; :size 500"));
    reconcile(&server);
    let firings = server.firings("Open");
    assert_eq!(
        serde_json::json!([column(&firings, "n"), column(&firings, "most")]),
        serde_json::json!([[401, 400, 401], [399, 398, 500]])
    );
}
