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
    let rows = crate::views::compare(7, store.proxy(""), |server, update| {
        _ = write(&store, server, update, &mut count)
    });
    assert!(rows > 30, "the views are too tame: {rows}");
}

fn copy_view(property: &str) -> String {
    format!(
        ":V a ev:View ; ev:into :v ; ev:construct 'CONSTRUCT {{ ?s {property} ?o }} WHERE {{ ?s :from ?o }}' ."
    )
}

pub fn view_of_blank_nodes(kind: Kind) {
    let store = Store::shared(kind);
    let mut server = store.proxy("");
    let count = |server: &Server, property: &str| {
        let same = "GRAPH :g { ?s :from ?o }";
        let all = server.rows("SELECT * { GRAPH :v { ?s ?p ?o } }").len();
        [all, server.rows(&format!("SELECT * {{ GRAPH :v {{ ?s {property} ?o }} {same} }}")).len()]
    };
    server.update(&data("INSERT", "[] :from :a . :a :from :b . :b :from []"));
    server.put_rules("urn:views", &copy_view(":to")).expect(201, "");
    assert_eq!(count(&server, ":to"), [3, 3]);
    server.restart();
    assert!(server.put_rules("urn:views", &copy_view(":other")).status < 300);
    assert_eq!(count(&server, ":other"), [3, 3]);
    assert!(store.update("INSERT { GRAPH :g { :c :from [] } } WHERE { }").status < 300);
    assert!(store.update("DELETE WHERE { GRAPH :g { :b :from ?o } }").status < 300);
    reconcile(&server);
    assert_eq!(count(&server, ":other"), [3, 3]);
}

pub fn view_of_two_spellings(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(
        r#":V a ev:View ; ev:into :v ; ev:construct """CONSTRUCT { :shop :price ?n }
           WHERE { ?s :text ?text BIND(STRDT(?text, <http://www.w3.org/2001/XMLSchema#decimal>) AS ?n) }""" ."#,
    );
    let prices = || server.rows("SELECT * { GRAPH :v { :shop :price ?n } }").len();
    server.update(&data("INSERT", ":a :text '1.5' . :b :text '1.50'"));
    server.update(&data("DELETE", ":b :text '1.50'"));
    assert_eq!(prices(), 1);
    server.update(&data("DELETE", ":a :text '1.5'"));
    assert_eq!(prices(), 0);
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
