//! libpq's TLS parameters, with the certificates that PostgreSQL's manual makes.

use super::ITEMS;
use crate::harness::{Certificates, Postgres, Server, eventually};

const ONLY_TLS: &str = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256";
const NOT_TRUSTED: Option<&str> = Some("invalid peer certificate");
const WRONG_NAME: Option<&str> = Some("name");

fn serve_with(database: &Postgres, certificates: &Certificates, name: &str, access: &str) {
    database.kill();
    database.give("server.crt", &certificates.read(&format!("{name}.crt")));
    database.give("server.key", &certificates.read(&format!("{name}.key")));
    database.give("root.crt", &certificates.read("authority.crt"));
    database.give("pg_hba.conf", access);
    database.run("-c ssl=on -c ssl_ca_file=root.crt");
}

/// Each case is the query of a URL, and part of its error if it must fail. One server tries them all.
#[track_caller]
fn check(database: &Postgres, flags: &[&str], cases: &[(&str, Option<&str>)]) {
    let mut rules = String::new();
    let mut settings = Vec::new();
    for (number, (query, _)) in cases.iter().enumerate() {
        rules += &format!(
            ":R{number} a ev:AtomicEvent ; ev:on ev:Insert ; ev:database 'd{number}' ; ev:table 'items' ."
        );
        settings.push(database.setting().replace("shop=", &format!("d{number}=")) + "?" + query);
    }
    let server = Server::start(&rules, &[&["--postgres", &settings.join(" ")], flags].concat());
    for (number, (query, cause)) in cases.iter().enumerate() {
        let watching = format!("of items in the database d{number}\n");
        let failed = format!("the database d{number} is not being read");
        let error = eventually(query, || {
            let log = server.log();
            let error = log.lines().find(|line| line.contains(&failed) && !line.contains("lock"));
            if log.contains(&watching) { Some(None) } else { Some(Some(error?.to_owned())) }
        });
        match (cause, &error) {
            (Some(cause), Some(error)) => {
                assert!(error.to_lowercase().contains(cause), "{query}: {error}")
            }
            _ => assert_eq!(*cause, error.as_deref(), "{query}"),
        }
    }
    assert!(!server.log().contains("p%40ss") && !server.log().contains("p@ss"));
}

fn start() -> (Postgres, Certificates) {
    let database = Postgres::start();
    database.sql(ITEMS);
    (database, Certificates::with_authority())
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_self_signed_certificate_is_trusted_only_if_it_is_given() {
    let (database, certificates) = start();
    check(
        &database,
        &[],
        &[
            ("sslmode=allow", None),
            ("sslmode=prefer", None),
            ("sslmode=verify-full", Some("does not support tls")),
            ("sslrootcert=system", Some("does not support tls")),
        ],
    );
    certificates.self_signed("server", "localhost");
    certificates.self_signed("other", "localhost");
    serve_with(&database, &certificates, "server", ONLY_TLS);
    let own = certificates.path("server.crt");
    let other = certificates.path("other.crt");
    check(
        &database,
        &[],
        &[
            ("", Some("give its authority as postgres-ca")),
            ("sslmode=require", NOT_TRUSTED),
            (&format!("sslmode=verify-full&sslrootcert={own}&connect_timeout=60"), None),
        ],
    );
    check(
        &database,
        &["--postgres-ca", &own],
        &[
            ("", None),
            ("sslmode=allow", None),
            ("sslmode=require", None),
            ("sslmode=verify-ca", None),
            ("sslmode=verify-full", None),
            ("sslmode=disable", Some("no encryption")),
            ("sslrootcert=system", NOT_TRUSTED),
            (&format!("sslmode=verify-ca&sslrootcert={other}"), NOT_TRUSTED),
        ],
    );
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_authority_s_certificate_needs_the_host_s_name_unless_the_mode_waives_that() {
    let (database, certificates) = start();
    let authority = certificates.path("authority.crt");
    let stranger = Certificates::with_authority();
    let full = format!("sslmode=verify-full&sslrootcert={authority}");
    let chain = format!("sslmode=verify-ca&sslrootcert={authority}");
    let foreign = format!("sslmode=verify-ca&sslrootcert={}", stranger.path("authority.crt"));
    let expired = Some("expired");
    for (common_name, days, extensions, with_name, without_name) in [
        ("db", 1, Some("subjectAltName = DNS:localhost"), None, None),
        ("localhost", 1, Some("subjectAltName = DNS:elsewhere"), WRONG_NAME, None),
        ("localhost", 1, None, None, None),
        ("elsewhere", 1, None, WRONG_NAME, None),
        ("localhost", -1, None, expired, expired),
    ] {
        certificates.signed("server", common_name, days, extensions);
        serve_with(&database, &certificates, "server", ONLY_TLS);
        check(
            &database,
            &["--postgres-ca", &authority],
            &[
                (&full, with_name),
                ("sslmode=require", with_name),
                (&chain, without_name),
                (&foreign, NOT_TRUSTED),
            ],
        );
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_client_certificate_logs_in() {
    let (database, certificates) = start();
    certificates.signed("server", "localhost", 1, Some("subjectAltName = DNS:localhost"));
    certificates.signed("client", "watcher", 1, None);
    serve_with(&database, &certificates, "server", "hostssl all all 127.0.0.1/32 cert");
    let [authority, certificate, key] =
        ["authority.crt", "client.crt", "client.key"].map(|file| certificates.path(file));
    check(
        &database,
        &["--postgres-ca", &authority],
        &[("", Some("client certificate")), (&format!("sslcert={certificate}&sslkey={key}"), None)],
    );
}
