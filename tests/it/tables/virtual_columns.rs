//! The virtual generated columns of PostgreSQL 18, which a trigger does not get.

use serde_json::json;

use super::{rules_on, story};
use crate::harness::{Postgres, Server, column};

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_virtual_column_has_its_value_and_one_that_cannot_be_computed_fails_no_writer() {
    let database = Postgres::start_18();
    database.sql(
        r#"CREATE TABLE items (gone int, total int, "it's %s" int,
          each numeric(4, 1) GENERATED ALWAYS AS (total::numeric / "it's %s"));
        ALTER TABLE items DROP gone"#,
    );
    let repriced =
        ":Repriced a ev:AtomicEvent ; ev:on ev:Update ; ev:database 'shop' ; ev:table 'items' ;
        ev:column 'each' ; ev:where '?each < ?old_each' ; ev:field 'each' .";
    let rules = rules_on("items") + repriced;
    let server = Server::start(&rules, &["--postgres", &database.setting()]);
    for sql in [
        "INSERT INTO items VALUES (10, 3), (1, 0)",
        "UPDATE items SET total = 5 WHERE total = 10",
        r#"ALTER TABLE items ADD "a ""name""" text GENERATED ALWAYS AS (total::text || '%')"#,
        "INSERT INTO items VALUES (2, 1); DELETE FROM items WHERE total = 2",
        "TRUNCATE items",
    ] {
        database.sql(sql);
    }
    story(&database, &server);
    let each = |rule| column(&server.firings(rule), "each");
    assert_eq!(each("Insert"), json!([3.3, null, 2.0]));
    assert_eq!(each("Repriced"), json!([1.7]));
    assert_eq!(column(&server.firings("Update"), "old_each"), json!([3.3]));
    assert_eq!(each("Delete"), json!([2.0, null, 1.7]));
    assert_eq!(column(&server.firings("Delete"), "a \"name\""), json!(["2%", "1%", "5%"]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn each_partition_computes_a_virtual_column_in_its_own_way() {
    let database = Postgres::start_18();
    database.sql(
        "CREATE TABLE items (id int, tax int GENERATED ALWAYS AS (id * 2)) PARTITION BY LIST (id);
        CREATE TABLE usual PARTITION OF items DEFAULT;
        CREATE TABLE special (tax int GENERATED ALWAYS AS (id * 10), id int);
        ALTER TABLE items ATTACH PARTITION special FOR VALUES IN (1)",
    );
    let server = Server::start(&rules_on("items"), &["--postgres", &database.setting()]);
    database.sql("INSERT INTO items VALUES (1), (2); TRUNCATE items");
    story(&database, &server);
    for rule in ["Insert", "Delete"] {
        assert_eq!(column(&server.firings(rule), "tax"), json!([10, 4]));
    }
}
