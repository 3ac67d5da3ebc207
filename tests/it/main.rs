//! The one integration-test binary. Every test drives the real `triplewire` command.

mod api;
mod bad_input;
#[path = "../../fuseki-compat/suite/mod.rs"]
mod compat;
mod crash;
mod differential;
mod docs;
mod fuseki;
mod harness;
mod lifecycle;
mod outside;
mod protocol;
mod rule_tools;
mod schemaorg;
mod w3c;
mod webhooks;
