//! The bounds that are settings.

use std::sync::OnceLock;
use std::time::Duration;

use clap::{Args, Command, FromArgMatches};
use serde::Serialize;
use triplewire_sparql::limits::{Cap, LimitKind};
use triplewire_sparql::term::parse_std_duration;

use super::syntax::SyntaxLimits;
use super::system_memory;

#[derive(Clone, Debug, Args, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Most memory to take, in bytes; unless given, half of what the system allows
    #[arg(long, value_name = "BYTES", default_value_t = system_memory::allowed() / 2, hide_default_value = true)]
    pub max_memory: usize,

    /// Most connections that may be open at once
    #[arg(long, value_name = "N", default_value_t = 4_096)]
    pub max_connections: u32,

    /// Largest request body, or document fetched by LOAD or SERVICE, in bytes
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    pub max_body: usize,

    /// Most quads that one request may touch
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    pub max_quads: usize,

    /// Most rows that an ev:select or ev:forEach may give for one event
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    pub max_trigger_rows: usize,

    /// Most writes that may wait for their turn
    #[arg(long, value_name = "N", default_value_t = 1_024)]
    pub max_waiting_writes: u32,

    /// Most queries that may run at once
    #[arg(long, value_name = "N", default_value_t = 256)]
    pub max_queries: u32,

    /// Most clients that may follow /-/stream and /-/changes at once
    #[arg(long, value_name = "N", default_value_t = 1_024)]
    pub max_followers: u32,
    /// Most subscriptions to the results of queries that may be open at once
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    pub max_subscriptions: u32,
    /// Longest chain of updates and signals that fire each other's rules
    #[arg(long, value_name = "N", default_value_t = 16)]
    pub max_chain: usize,
    /// Most firings, and most open instances, that /-/history/sparql shows
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub max_history: usize,
    /// Most open instances of one rule, past which a request that would open more is refused; unless given, any number
    #[arg(long, value_name = "N")]
    pub max_instances: Option<usize>,
    /// Most events that one rule keeps in windows, behind conditions or for its watermark, past which a request that would add more is refused; unless given, any number
    #[arg(long, value_name = "N")]
    pub max_window: Option<usize>,
    /// Most waiting deliveries and dead letters of one action, past which writes that feed it are refused
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    pub max_backlog: u64,
    /// How long the journal grows before a checkpoint
    #[arg(long, value_name = "BYTES", default_value_t = 2 << 20)]
    pub max_journal: u64,
    /// Size of a partition's stream in a cluster, past which events for it wait where they are
    #[arg(long, value_name = "BYTES", default_value_t = 1 << 30)]
    pub max_partition: u64,
    /// How many bytes of the latest changes /-/changes keeps
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    pub keep_changes: u64,
    /// How long an Idempotency-Key or a CloudEvent's id is remembered
    #[arg(long, value_name = "DURATION", default_value = "P7D", value_parser = parse_std_duration)]
    pub keep_event_ids: Duration,
    /// How many of the latest firings /-/api/firings keeps
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    pub keep_firings: u64,
    /// How many lines the logs of deliveries keep: one for each delivery, and one for each attempt
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    pub keep_attempts: u64,

    /// Time for one query, or for the WHERE clauses of one update
    #[arg(long, value_name = "DURATION", default_value = "60", value_parser = parse_std_duration)]
    pub query_timeout: Duration,

    /// Time for a trigger's query, or for a condition that has no ev:timeout
    #[arg(long, value_name = "DURATION", default_value = "10", value_parser = parse_std_duration)]
    pub trigger_timeout: Duration,

    /// Time for the upstream store to take an update, or to say what it holds
    #[arg(long, value_name = "DURATION", default_value = "30", value_parser = parse_std_duration)]
    pub upstream_timeout: Duration,

    /// Time for one attempt at an action, unless it has ev:timeout
    #[arg(long, value_name = "DURATION", default_value = "30", value_parser = parse_std_duration)]
    pub action_timeout: Duration,

    /// How long a client may stay silent, or leave its answer unread
    #[arg(long, value_name = "DURATION", default_value = "60", value_parser = parse_std_duration)]
    pub client_timeout: Duration,

    /// How long a failing action is retried, unless it has ev:retryFor
    #[arg(long, value_name = "DURATION", default_value = "P3D", value_parser = parse_std_duration)]
    pub retry_for: Duration,

    /// How long requests and actions under way may take to finish at shutdown
    #[arg(long, value_name = "DURATION", default_value = "5", value_parser = parse_std_duration)]
    pub shutdown_timeout: Duration,

    #[command(flatten)]
    #[serde(flatten)]
    pub syntax: SyntaxLimits,
}

impl Limits {
    pub fn body(&self) -> Cap {
        Cap { setting: "max-body", kind: LimitKind::TooLarge, most: self.max_body }
    }

    pub fn quads(&self) -> Cap {
        Cap { setting: "max-quads", kind: LimitKind::TooLarge, most: self.max_quads }
    }

    pub fn rows(&self) -> Cap {
        Cap {
            setting: "max-trigger-rows",
            kind: LimitKind::TooComplex,
            most: self.max_trigger_rows,
        }
    }

    /// The share of the memory that caches the state of rules.
    pub fn state_cache_bytes(&self) -> usize {
        self.max_memory / 4
    }

    /// The name and the value of each limit that is set, for the metrics. A duration is in seconds.
    pub fn values(&self) -> Vec<(String, u64)> {
        let all = serde_json::json!(self);
        let value = |(name, value): (&String, &serde_json::Value)| {
            Some((name.clone(), value.as_u64().or(value["secs"].as_u64())?))
        };
        all.as_object().into_iter().flatten().filter_map(value).collect()
    }
}

impl Default for Limits {
    fn default() -> Self {
        static DEFAULTS: OnceLock<Limits> = OnceLock::new();
        let without_flags = || {
            let matches = Self::augment_args(Command::new("limits")).get_matches_from(["limits"]);
            Self::from_arg_matches(&matches).expect("every limit has a default")
        };
        DEFAULTS.get_or_init(without_flags).clone()
    }
}
