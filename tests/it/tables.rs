//! Rules on the tables of a real PostgreSQL server.

mod dumps;
mod pool;
mod tls;
mod virtual_columns;

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::docs::blocks;
use crate::harness::{
    Lines, NASTY, PREFIXES, Postgres, Process, Server, assert_has, column, eventually, exits_with,
    triplewire,
};
use crate::satellites::satellite;

const ITEMS: &str = "CREATE TABLE items (id int PRIMARY KEY, price int)";

/// The rules `Insert`, `Update` and `Delete`.
fn rules_on(table: &str) -> String {
    String::from_iter(["Insert", "Update", "Delete"].map(|on| {
        format!(
            ":{on} a ev:AtomicEvent ; ev:on ev:{on} ; ev:database 'shop' ; ev:table {table:?} .\n"
        )
    }))
}

fn start(schema: &str, rules: &str) -> (Postgres, Server) {
    let database = Postgres::start();
    database.sql(schema);
    let server = Server::start(rules, &["--postgres", &database.setting()]);
    (database, server)
}

fn schema(database: &Postgres) -> String {
    database.sql("SELECT nspname FROM pg_namespace WHERE nspname ~ '^triplewire_'")
}

/// The rule and the fields of every firing, once the queue is empty.
fn story(database: &Postgres, server: &Server) -> Json {
    let count = format!("SELECT count(*) FROM {}.queue", schema(database));
    eventually("the queue to empty", || (database.sql(&count) == "0").then_some(()));
    let firings = server.list("firings?limit=10000");
    firings.iter().map(|firing| json!([firing["data"]["rule"], firing["data"]["fields"]])).collect()
}

fn wait_for_error(server: &Server, rule: &str, text: &str) {
    let error = || server.get(&format!("/-/api/rules/{rule}")).json()["lastError"]["error"].clone();
    eventually(text, || error().as_str()?.contains(text).then_some(()));
}

fn wait_for_log(server: &Server, text: &str, times: usize) {
    eventually(text, || (server.log().matches(text).count() >= times).then_some(()));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn only_committed_changes_fire() {
    let (database, server) = start(ITEMS, &rules_on("items"));
    database.sql("CREATE USER clerk; GRANT ALL ON items TO clerk");
    for sql in [
        "SET ROLE clerk; INSERT INTO items VALUES (1, 5), (2, NULL)",
        "BEGIN; DELETE FROM items; ROLLBACK",
        "BEGIN; SAVEPOINT a; DELETE FROM items; ROLLBACK TO a; UPDATE items SET price = 5; COMMIT",
        "INSERT INTO items VALUES (1, 0) ON CONFLICT DO NOTHING",
        "INSERT INTO items VALUES (1, 0) ON CONFLICT (id) DO UPDATE SET price = 4",
        "DELETE FROM items WHERE id = 2",
        "SET ROLE clerk; TRUNCATE items",
    ] {
        database.sql(sql);
    }
    exits_with(1, database.psql().args(["-c", "INSERT INTO items VALUES (7, 7), (7, 7)"]));
    let expected = json!([
        ["Insert", {"id": 1, "price": 5}],
        ["Insert", {"id": 2}],
        ["Update", {"id": 2, "price": 5, "old_id": 2}],
        ["Update", {"id": 1, "price": 4, "old_id": 1, "old_price": 5}],
        ["Delete", {"id": 2, "price": 5}],
        ["Delete", {"id": 1, "price": 4}],
    ]);
    assert_eq!(story(&database, &server), expected);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_transaction_that_began_first_and_commits_last_still_fires() {
    let (database, server) = start(ITEMS, &rules_on("items"));
    let slow = database.psql().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut slow = Process(slow.unwrap());
    let mut input = slow.0.stdin.take().unwrap();
    let output = Lines::of(slow.0.stdout.take().unwrap());
    writeln!(input, "BEGIN; INSERT INTO items VALUES (1) RETURNING id;").unwrap();
    output.next();
    database.sql("INSERT INTO items VALUES (2)");
    assert_eq!(story(&database, &server), json!([["Insert", {"id": 2}]]));
    writeln!(input, "COMMIT;").unwrap();
    assert_eq!(column(&server.wait_for(2, "firings?rule=Insert"), "id"), json!([2, 1]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn columns_become_typed_fields_whatever_the_writer_s_settings() {
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    let cases = [
        ("9223372036854775807::bigint", "9223372036854775807", "integer"),
        ("1.50", "1.5", "decimal"),
        ("100::numeric", "100", "decimal"),
        ("0.1234567890123456789012345", "0.1234567890123456789012345", "decimal"),
        ("'NaN'::numeric", "NaN", "double"),
        ("2::float8", "2", "double"),
        ("0.1::float8 + 0.2", "0.30000000000000004", "double"),
        ("'-Infinity'::float4", "-INF", "double"),
        ("true", "true", "boolean"),
        ("'2026-01-02 03:04:05.5+01'::timestamptz", "2026-01-02T02:04:05.5+00:00", "dateTime"),
        ("'2026-01-02 03:04'::timestamp", "2026-01-02T03:04:00", "dateTime"),
        ("'2026-01-02'::birthday", "2026-01-02", "date"),
        ("'infinity'::date", "infinity", ""),
        ("'03:04'::time", "03:04:00", "time"),
        ("'1 day 2 hours'::interval", "P1DT2H", "duration"),
        (r"'\xc0ff'::bytea", "C0FF", "hexBinary"),
        ("'12'::text", "12", ""),
        ("ARRAY[1, 2]", "[1,2]", ""),
        (r#"'{"a": "\u0000"}'::json"#, r#"{"a": "\u0000"}"#, ""),
        ("'1'::jsonb", "1", ""),
        (&format!("'{deep}'::json"), &deep, ""),
        (&format!("$text${NASTY}$text$::text"), NASTY, ""),
    ];
    let values = cases.iter().enumerate().map(|(n, (sql, ..))| format!("{sql} AS c{n}"));
    let select = Vec::from_iter(values).join(", ");
    let table = r#""A b"."it's; {watch} $$""#;
    let schema = format!(
        r#"CREATE SCHEMA "A b"; GRANT USAGE ON SCHEMA "A b" TO watcher; CREATE DOMAIN day AS date;
        CREATE DOMAIN birthday AS day; CREATE TABLE {table} AS SELECT {select} LIMIT 0"#
    );
    let (database, server) = start(&schema, &rules_on(table));
    database.sql(&format!(
        "SET timezone = 'Asia/Tokyo'; SET bytea_output = 'escape'; SET extra_float_digits = -3;
        INSERT INTO {table} SELECT {select}"
    ));
    let row = &server.wait_for(1, "firings?rule=Insert")[0]["data"]["bindings"];
    for (n, (sql, value, datatype)) in cases.iter().enumerate() {
        let binding = &row[format!("c{n}")];
        let own = binding["datatype"].as_str().and_then(|iri| iri.rsplit('#').next());
        assert_eq!((&binding["value"], own.unwrap_or("")), (&json!(value), *datatype), "{sql}");
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn each_row_fires_once_and_in_order_whoever_is_killed() {
    let (database, mut server) = start(ITEMS, &rules_on("items"));
    let mut random = fastrand::Rng::with_seed(1);
    let insert = |round: usize| {
        database.sql(&format!("INSERT INTO items SELECT {round} * 1200 + generate_series(0, 1199)"))
    };
    for round in (0..12).step_by(2) {
        insert(round);
        std::thread::sleep(Duration::from_millis(random.u64(..300)));
        if round % 4 == 0 {
            server.kill()
        } else {
            database.kill()
        }
        if round % 4 != 0 {
            database.run("");
        }
        insert(round + 1);
        if round % 4 == 0 {
            server.restart();
        }
    }
    let expected = Json::from_iter((0..14_400).map(|id| json!(["Insert", {"id": id}])));
    assert!(story(&database, &server) == expected);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_batch_that_the_journal_has_is_not_repeated_and_a_lost_count_loses_no_row() {
    let (database, mut server) = start(ITEMS, &rules_on("items"));
    let schema = schema(&database);
    database.sql(&format!(
        "REVOKE DELETE ON {schema}.queue FROM watcher; INSERT INTO items VALUES (1)"
    ));
    wait_for_error(&server, "Insert", "permission denied");
    assert_eq!(server.metric(r#"database_up{database="shop"}"#), 0);
    server.restart();
    wait_for_error(&server, "Insert", "permission denied");
    database.sql(&format!("GRANT DELETE ON {schema}.queue TO watcher"));
    assert_eq!(story(&database, &server), json!([["Insert", {"id": 1}]]));
    database.sql(&format!("UPDATE {schema}.batch SET number = 0; INSERT INTO items VALUES (2)"));
    assert_eq!(column(&server.wait_for(2, "firings?rule=Insert"), "id"), json!([1, 2]));
    assert_eq!(server.metric(r#"database_up{database="shop"}"#), 1);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn triggers_follow_the_rules_and_the_tables() {
    let typo = ":Typo a ev:AtomicEvent ; ev:on ev:Update ; ev:database 'shop' ; ev:table 'items' ;
        ev:where '?old_price > ?prize' . :Closed a ev:AtomicEvent ; ev:on ev:Insert ; ev:database 'shop' ; ev:table 'closed' .";
    let closed = "CREATE TABLE closed (); REVOKE SELECT ON closed FROM watcher";
    let (database, server) = start(closed, &(rules_on("items") + typo));
    wait_for_error(&server, "Insert", "there is no such table");
    wait_for_error(&server, "Closed", "grant it SELECT");
    database.sql(ITEMS);
    wait_for_error(&server, "Typo", "items has no column prize; did you mean price?");
    database.sql(
        "ALTER TABLE items RENAME TO earlier; CREATE TABLE items (id int) PARTITION BY RANGE (id);
        CREATE TABLE part PARTITION OF items DEFAULT",
    );
    wait_for_log(&server, "lost its trigger", 3);
    database.sql("INSERT INTO earlier VALUES (1); INSERT INTO part VALUES (2); TRUNCATE items");
    assert_eq!(story(&database, &server), json!([["Insert", {"id": 2}], ["Delete", {"id": 2}]]));
    server.reload(":None a ev:AtomicEvent ; ev:on ev:External .");
    let count = "SELECT count(*) FROM pg_trigger";
    eventually("the triggers to go", || (database.sql(count) == "0").then_some(()));
    let other = Server::start("", &["--postgres", &database.setting()]);
    assert_has(&other.log(), &["if its server is gone for good, run DROP SCHEMA triplewire_"]);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_row_is_seen_before_another_trigger_changes_it_and_keeps_its_types_when_renamed() {
    let schema = "CREATE TABLE items (price numeric, old_price int);
        CREATE FUNCTION raise() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN UPDATE items SET price = 2.50; RETURN NULL; END';
        CREATE TRIGGER a AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION raise()";
    let (database, mut server) = start(schema, &rules_on("items"));
    server.kill();
    database.sql("INSERT INTO items VALUES (1); ALTER TABLE items RENAME TO archive");
    server.restart();
    wait_for_error(&server, "Delete", "there is no such table");
    database.sql("DELETE FROM archive");
    let expected = json!([["Insert", {"price": 1.0}], ["Update", {"price": 2.5}]]);
    assert_eq!(story(&database, &server), expected);
    assert_has(&server.firings("Update")[0].to_string(), &["#decimal"]);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn what_cannot_be_watched_exactly_is_said_and_fails_no_writer() {
    let cases = [
        ("secured", "ALTER TABLE secured ENABLE ROW LEVEL SECURITY", "row-level security"),
        ("parent", "CREATE TABLE child () INHERITS (parent)", "inherit from it"),
        ("closed", "REVOKE SELECT ON closed FROM watcher; TRUNCATE closed", "grant it SELECT"),
        ("muted", "ALTER TABLE muted DISABLE TRIGGER ALL", "its trigger is disabled"),
        (
            "moody",
            "CREATE TYPE mood AS ENUM ('glad'); ALTER TABLE moody ADD mood mood;
            CREATE FUNCTION show(mood) RETURNS json RETURN '1'::json;
            CREATE CAST (mood AS json) WITH FUNCTION show",
            "a cast to json",
        ),
    ];
    let tables = cases.map(|(name, ..)| format!("CREATE TABLE {name} ();")).concat();
    let rules = cases.map(|(name, ..)| {
        format!(":{name} a ev:AtomicEvent ; ev:on ev:Delete ; ev:database 'shop' ; ev:table '{name}' .\n")
    });
    let (database, server) = start(&tables, &rules.concat());
    for (_, sql, _) in &cases {
        database.sql(sql);
    }
    for (rule, _, cause) in &cases {
        wait_for_error(&server, rule, cause);
    }

    let setting = database.setting();
    let mut copy = Server::start(&rules.concat(), &["--postgres", &setting]);
    let manifest = "triplewire-data/triplewire.toml";
    std::fs::copy(server.file(manifest), copy.file(manifest)).unwrap();
    copy.restart();
    wait_for_error(&copy, "muted", "a copy of this data directory");
    database.sql("CREATE PUBLICATION everything FOR ALL TABLES");
    database.sql("CREATE DATABASE bytes ENCODING SQL_ASCII TEMPLATE template0");
    let bytes = format!("{}bytes", setting.strip_suffix("postgres").unwrap());
    for (setting, cause) in [(setting, "FOR ALL TABLES"), (bytes, "SQL_ASCII")] {
        wait_for_error(&Server::start(&rules.concat(), &["--postgres", &setting]), "muted", cause);
    }
}

#[test]
fn a_database_must_be_named_in_the_settings_and_no_message_has_its_password() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("rules.ttl"), [PREFIXES, &rules_on("items")].concat())
        .unwrap();
    for (setting, cause) in [
        ("other=postgres://u:hush@localhost/db", "give --postgres shop=postgres://"),
        ("postgres://u:hush@localhost/db?sslmode=require", "write postgres as name="),
        ("shop=postgres://u:hush@localhost/db?sslmode=often", "sslmode"),
        ("shop=postgres://u:hush@localhost/db?sslmode=verify-ca", "needs a file of authorities"),
        ("shop=postgres://u:hush?@localhost/db?sslrootcert=no%20file", "cannot read no file"),
    ] {
        let flags = ["serve", "--rules", "rules.ttl", "--postgres", setting];
        let output = exits_with(1, triplewire(folder.path()).args(flags));
        assert!(output.contains(cause) && !output.contains("hush"), "{output}");
    }
}

/// The rule is the manual's.
#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_rule_spans_a_satellite_and_a_table_while_each_is_killed() {
    let examples = blocks("docs/many-sources.md");
    let rules = examples.iter().find(|(_, text)| text.contains("ev:ComplexEvent")).unwrap();
    let users = "CREATE TABLE users (login text, hash text, visits int);
        INSERT INTO users VALUES ('ann', 'one', 0), ('bob', 'one', 0)";
    let (database, mut centre) = start(users, &rules.1);
    let mut satellite = satellite(&centre, "?user :email ?email");
    satellite.post("/-/api/rules/Added/deactivate", "application/json", "").expect(200, "");
    satellite.update("INSERT DATA { :ann :email 'ann@example.org' }");
    centre.kill();
    satellite.update("DELETE WHERE { :ann :email ?email }");
    satellite.restart();
    centre.restart_in_place();
    centre.wait_for(1, "instances?rule=Takeover");
    satellite.restart();
    centre.kill();
    database.sql("UPDATE users SET visits = 1");
    database.sql("UPDATE users SET hash = 'two'");
    database.kill();
    centre.restart_in_place();
    database.run("");
    centre.wait_for(1, "firings?rule=Takeover");
    centre.restart_in_place();
    satellite.wait_for_deliveries();
    let [ann, bob] = ["ann", "bob"].map(|name| format!("http://example.org/shop/{name}"));
    let removed = json!({"user": ann, "email": "ann@example.org"});
    let expected = json!([
        ["Removed", removed],
        ["PasswordChanged", {"user": ann}],
        ["Takeover", removed],
        ["PasswordChanged", {"user": bob}],
    ]);
    assert_eq!(story(&database, &centre), expected);
}
