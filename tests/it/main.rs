//! The one integration-test binary. Every test drives the real `triplewire` command.

mod access;
mod actions;
mod api;
mod backup;
mod bad_input;
#[path = "../../fuseki-compat/suite/mod.rs"]
mod compat;
mod conditions;
mod crash;
mod differential;
mod disk;
mod docs;
mod drafts;
mod events;
mod feeds;
mod first_steps;
mod fuseki;
mod fuzz;
mod harness;
mod lifecycle;
mod limits;
mod live_rules;
mod outside;
mod peers;
mod protocol;
mod publish;
mod replay;
mod rule_tools;
mod satellites;
mod schemaorg;
mod standing;
mod streams;
mod tables;
mod timelines;
mod w3c;
mod webhooks;
