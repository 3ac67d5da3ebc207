//! The application's own `pg_dump`, and who may read the queue.

use serde_json::json;

use super::{rules_on, schema, story, wait_for_error};
use crate::harness::{Postgres, Server, assert_has, column, eventually, exits_with, project};

const INSERTS: &str =
    ":Insert a ev:AtomicEvent ; ev:on ev:Insert ; ev:database 'shop' ; ev:table 'items' .";

/// The role `app` owns the database and the table `items`, and `stranger` may read nothing.
fn set_up_application(database: &Postgres, columns: &str) {
    database.sql(&format!(
        "CREATE USER app CREATEDB; CREATE USER stranger; ALTER DATABASE postgres OWNER TO app;
        CREATE TABLE items ({columns}); ALTER TABLE items OWNER TO app"
    ));
}

#[track_caller]
fn dump(database: &Postgres, user: &str) {
    exits_with(0, database.client("pg_dump", user).args(["--format=custom", "--file=dump"]));
}

fn may_read_queue(database: &Postgres, user: &str) -> bool {
    let sql = format!("SELECT FROM {}.queue", schema(database));
    database.client("psql", user).args(["-c", &sql]).output().unwrap().status.success()
}

/// Restores the dump into a new database, and gives the value of the setting `postgres` for that.
#[track_caller]
fn restore(database: &Postgres, user: &str, name: &str, flags: &[&str]) -> String {
    exits_with(0, database.client("createdb", user).arg(name));
    let mut restore = database.client("pg_restore", user);
    exits_with(0, restore.args(["--exit-on-error", "--dbname", name, "dump"]).args(flags));
    database.setting().replace("/postgres", &format!("/{name}"))
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_application_dumps_and_restores_its_database_with_the_rows_that_wait() {
    let database = Postgres::start();
    set_up_application(&database, "day date");
    let mut server = Server::start(INSERTS, &["--postgres", &database.setting()]);
    server.kill();
    database.sql("INSERT INTO items VALUES ('2026-01-02')");
    // The role that restores may not set the superuser's default privileges.
    database.sql("ALTER DEFAULT PRIVILEGES REVOKE ALL ON TABLES FROM watcher");
    dump(&database, "app");
    assert!(!may_read_queue(&database, "stranger"));

    let own = restore(&database, "app", "own", &["--no-owner"]);
    let insert = ["-c", "INSERT INTO items VALUES ('2026-01-03')"];
    exits_with(0, database.client("psql", "app").args(["-d", "own"]).args(insert));
    server.restart_with(&["--rules", "rules.ttl", "--postgres", &own]);
    wait_for_error(&server, "Insert", "belong to another role");

    let whole = restore(&database, "postgres", "whole", &[]);
    exits_with(0, database.psql().args(["-d", "whole"]).args(insert));
    server.restart_with(&["--rules", "rules.ttl", "--postgres", &whole]);
    let firings = server.wait_for(2, "firings?rule=Insert");
    assert_eq!(column(&firings, "day"), json!(["2026-01-02", "2026-01-03"]));
    assert_has(&firings[0].to_string(), &["#date"]);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn nobody_reads_the_queue_who_may_not_read_every_watched_row() {
    let database = Postgres::start();
    set_up_application(&database, "id int");
    database.sql(
        "CREATE TABLE wages (amount int); CREATE USER backup; GRANT SELECT ON items TO backup",
    );
    let mut server = Server::start(INSERTS, &["--postgres", &database.setting()]);
    let schema = schema(&database);
    database.sql(&format!(
        "GRANT USAGE ON SCHEMA {schema} TO PUBLIC; GRANT SELECT ON {schema}.queue TO backup, PUBLIC"
    ));
    let readers = || ["app", "backup", "stranger"].map(|user| may_read_queue(&database, user));
    database.sql(&format!("GRANT USAGE ON SCHEMA {schema} TO backup"));
    server.restart();
    assert_eq!(readers(), [true, true, false]);

    let wages =
        ":Paid a ev:AtomicEvent ; ev:on ev:Insert ; ev:database 'shop' ; ev:table 'wages' .";
    server.reload(&[INSERTS, wages].concat());
    eventually("the watch", || server.log().contains("each Insert of wages").then_some(()));
    assert_eq!(readers(), [false; 3]);

    database.sql("GRANT SELECT ON wages TO app; ALTER TABLE wages ENABLE ROW LEVEL SECURITY; ALTER USER watcher BYPASSRLS");
    server.restart();
    assert_eq!(readers(), [false; 3]);

    // A row of the table waits, and cannot be removed, when its rule goes.
    database.sql(&format!(
        "REVOKE DELETE ON {schema}.queue FROM watcher; INSERT INTO wages VALUES (1)"
    ));
    server.reload(&rules_on("items"));
    let triggers = "SELECT count(*) FROM pg_trigger WHERE tgrelid = 'wages'::regclass";
    eventually("the trigger to go", || (database.sql(triggers) == "0").then_some(()));
    server.restart();
    assert_eq!(readers(), [false; 3]);
    database.sql(&format!("GRANT DELETE ON {schema}.queue TO watcher"));
    story(&database, &server);
    server.restart();
    assert_eq!(readers(), [true, false, false]);
}

/// `tests/formats/README.md` says what it holds.
#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_schema_of_the_first_release_keeps_its_rows_and_gains_dumps_and_virtual_columns() {
    let database = Postgres::start_18();
    set_up_application(&database, "id int, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL");
    let mut server = Server::start(INSERTS, &["--postgres", &database.setting()]);
    server.kill();
    let schema = schema(&database);
    let watch = database.sql("SELECT tgname FROM pg_trigger").replace('!', "");
    let released = std::fs::read_to_string(project("tests/formats/postgres-1.sql")).unwrap();
    let released = released.replace("{schema}", &schema).replace("{watch}", &watch);
    database.sql(&format!("DROP SCHEMA {schema} CASCADE; SET ROLE watcher; {released}"));
    database.sql("INSERT INTO items VALUES (1)");

    server.restart();
    database.sql("INSERT INTO items VALUES (2)");
    let expected = json!([["Insert", {"id": 1}], ["Insert", {"id": 2, "twice": 4}]]);
    assert_eq!(story(&database, &server), expected);
    server.kill();
    database.sql("INSERT INTO items VALUES (3)");
    dump(&database, "app");
    assert!(!may_read_queue(&database, "stranger"));
    restore(&database, "postgres", "whole", &[]);
    let waiting = format!("SELECT relation FROM {schema}.queue");
    assert_eq!(exits_with(0, database.psql().args(["-d", "whole", "-c", &waiting])), "items\n");
}
