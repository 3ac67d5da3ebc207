//! Through PgBouncer in transaction mode.

use serde_json::{Value as Json, json};

use super::{ITEMS, rules_on, schema, story, wait_for_error};
use crate::harness::{PgBouncer, Postgres, Server};

/// What a client may leave behind in its backend, apart from what PgBouncer itself sets for each client.
const SESSION_STATE: &str =
    "SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'";

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn rows_fire_while_the_pool_changes_backends_and_a_copy_stays_out() {
    let database = Postgres::start();
    database.sql(ITEMS);
    let pool = PgBouncer::start(&database, 3);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| pool.sql("SELECT pg_sleep(0.3)"));
        }
    });
    let server = Server::start(&rules_on("items"), &["--postgres", &pool.setting()]);
    database.sql("INSERT INTO items SELECT generate_series(0, 2499)");
    server.wait_for(2_500, "firings?limit=10000");

    let mut copy = Server::start("", &[]);
    copy.kill();
    std::fs::copy(server.file("rules.ttl"), copy.file("rules.ttl")).unwrap();
    let manifest = "triplewire-data/triplewire.toml";
    std::fs::copy(server.file(manifest), copy.file(manifest)).unwrap();
    copy.restart_with(&["--rules", "rules.ttl", "--postgres", &pool.setting()]);
    wait_for_error(&copy, "Insert", "a copy of this data directory");
    database.sql("INSERT INTO items VALUES (2500)");
    let expected = Json::from_iter((0..=2_500).map(|id| json!(["Insert", {"id": id}])));
    assert!(story(&database, &server) == expected);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn nothing_stays_in_the_backend_for_the_pool_s_other_clients() {
    let database = Postgres::start();
    database.sql(ITEMS);
    let pool = PgBouncer::start(&database, 1);
    let mut server = Server::start(&rules_on("items"), &["--postgres", &pool.setting()]);
    database.sql("INSERT INTO items VALUES (1)");
    assert_eq!(story(&database, &server), json!([["Insert", {"id": 1}]]));
    assert_eq!(pool.sql(SESSION_STATE), "");

    // The backend outlives the server, so the next one gets the queue when the lease is over.
    server.restart();
    database.sql("INSERT INTO items VALUES (2)");
    database.sql(&format!("UPDATE {}.lease SET expires = now()", schema(&database)));
    server.wait_for(2, "firings?rule=Insert");
}
