//! Every bound on size, nesting and waiting, in one place.

use std::time::Duration;

use crate::event::parse_std_duration;

/// How deep brackets may nest in SPARQL and JSON-LD, and sets in a rule.
pub const NESTING: usize = 128;
/// How many tokens a query or one update operation may have outside its blocks of data.
pub const SPARQL_TOKENS: usize = 20_000;
/// How many tokens the SPARQL parser may read, counting those that it reads again.
pub const SPARQL_PARSER_STEPS: u64 = 2_000_000;
/// How many patterns or operators one chain may have, as in `a || b || c`.
pub const SPARQL_CHAIN: usize = 2_500;
/// How many different prefixes an update may declare. Each operation's parser copies them all.
pub const UPDATE_PREFIXES: usize = 1_000;
/// How many nodes a query may have once each `IN` is written out as comparisons.
pub const SPARQL_EXPANDED_SIZE: u64 = 100_000;
/// How many times its own size the entities of an RDF/XML document may stand for.
pub const ENTITY_GROWTH: usize = 16;
/// The stack of every thread that handles SPARQL. The bounds above keep recursion inside it.
/// Unoptimised code has far larger frames.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 192 << 20 } else { 64 << 20 };
/// How many operands one stage may have.
pub const STAGE_OPERANDS: usize = 1_000;
/// How long a chain of rules that await each other may be.
pub const RULE_CHAIN: usize = 1_000;
/// One rule's queries for one request share `query-timeout`, and this much more for each of them.
pub const TRIGGER_QUERY_TIME: Duration = Duration::from_millis(10);
/// How many triple patterns a standing query may have, and still be worked out from the change.
pub const STANDING_PATTERNS: usize = 64;
/// How many changed quads, or rows, one evaluation of a standing query starts from.
pub const STANDING_SEEDS: usize = 64;
/// How many slides a window without `ev:range` fires when the clock jumps. Earlier ones are skipped.
pub const CATCH_UP_SLIDES: i64 = 100_000;
/// How many quads one Change firing lists before the rest go to another.
pub const CHANGE_QUADS: usize = 1_000;
/// How much may stand inside a template's tags, which bounds the depth of the values that it builds.
pub const TEMPLATE_CODE_BYTES: usize = 16 << 10;
/// How many steps a template may take. Each also pays for 64 bytes of what it builds.
pub const TEMPLATE_STEPS: u64 = 1_000_000;
/// How much text a template may give, and how long a reply that becomes fields may be.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// How much of a refusal a dead letter quotes.
pub const QUOTED_CHARS: usize = 300;
/// How many items an array of a reply may have, each of which runs `ev:then`.
pub const ANSWER_ROWS: usize = 10_000;

/// How many questions one rule's conditions have under way at once, each for a different key.
pub const CONDITION_CONCURRENCY: usize = 256;
/// How many queries of conditions and `ev:forEach` run on the dataset at once: of one rule, and of all.
pub const RULE_QUERIES: usize = 64;
pub const ALL_RULE_QUERIES: usize = 1_024;
/// How many of a rule's latest misses are kept for each reason.
pub const MISS_SAMPLES: usize = 5;
/// How many rows of a CSV file may come before its header.
pub const CSV_TITLE_ROWS: usize = 20;
/// How long one row of CSV or JSON Lines may be.
pub const ROW_BYTES: u64 = 16 << 20;

/// How many passwords are hashed at once. Each takes 19 MiB and a core.
pub const PASSWORD_CHECKS: usize = 2;
/// How long a client may take for its TLS handshake.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// How many requests one action has under way at once, each for a different key.
pub const ACTION_CONCURRENCY: usize = 32;
/// How many deliveries of one key are handed out at once, in how many bytes, and for how long.
/// A crash can repeat those that were under way.
pub const RUN_DELIVERIES: usize = 64;
pub const RUN_BYTES: usize = 1 << 20;
pub const RUN_TIME: Duration = Duration::from_millis(100);
/// How long a batch goes on taking waiting writes before they are synced together.
pub const BATCH_TIME: Duration = Duration::from_millis(10);
/// How many items one page of the API holds at most, and past how many bytes it takes no more.
pub const PAGE_ITEMS: usize = 10_000;
pub const PAGE_BYTES: usize = 16 << 20;
/// How long the rest of a body over the limit is read, so that its sender gets the refusal.
pub const LINGER_TIME: Duration = Duration::from_secs(10);
/// How many redirects a `LOAD` or `SERVICE` follows.
pub const REDIRECTS: usize = 5;
/// How long the journal grows before a checkpoint, unless the last snapshot was larger.
pub const JOURNAL_BYTES: u64 = 8 << 20;
/// How much memory the page cache of each database file takes.
pub const CACHE_BYTES: usize = 256 << 20;

/// How many rounds a draft guesses before it asks the upstream store one question at a time.
pub const UPSTREAM_GUESSES: usize = 12;
/// How many questions one query puts to it.
pub const UPSTREAM_QUESTIONS: usize = 500;
/// How often a call to it is repeated after a deadlock.
pub const UPSTREAM_REPEATS: usize = 5;
/// How many quads of a pattern are fetched before it is clear that all are needed.
pub const UPSTREAM_SAMPLE_ROWS: usize = 1_000;
pub const UPSTREAM_PAGE_ROWS: usize = 100_000;
/// How large one operation sent to it is at most. Virtuoso refuses some thousand quads.
pub const UPSTREAM_OPERATION_QUADS: usize = 1_000;
pub const UPSTREAM_OPERATION_BYTES: usize = 1 << 20;
/// An update gets `upstream-timeout`, and a second more for each of this many bytes.
pub const UPSTREAM_BYTES_PER_SECOND: usize = 100_000;
/// How long an unused connection to it is kept. Virtuoso keeps one for ten seconds.
pub const UPSTREAM_IDLE_TIME: Duration = Duration::from_secs(5);
/// How much of its error message a client gets.
pub const UPSTREAM_MESSAGE_CHARS: usize = 2_000;
/// How long a write whose answer was lost may take to show before it is sent again, and how often
/// the store is asked.
pub const DOUBT_TIME: Duration = Duration::from_secs(3);
pub const DOUBT_POLL: Duration = Duration::from_millis(250);
/// How long `/-/ready` waits for it.
pub const READY_TIME: Duration = Duration::from_secs(2);

/// The bounds that are settings.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Largest request body, or document fetched by LOAD or SERVICE, in bytes
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    pub max_body: usize,

    /// Most quads that one request may touch
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    pub max_quads: usize,

    /// Most rows that an ev:select or ev:forEach may give for one event, or a standing query that is run again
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
    /// Longest chain of updates and signals that fire each other's rules
    #[arg(long, value_name = "N", default_value_t = 16)]
    pub max_chain: usize,
    /// Most firings, and most open instances, that /-/history/sparql shows
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub max_history: usize,
    /// How many bytes of the latest changes /-/changes keeps
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    pub keep_changes: u64,
    /// How long an Idempotency-Key or a CloudEvent's id is remembered
    #[arg(long, value_name = "DURATION", default_value = "P7D", value_parser = parse_std_duration)]
    pub keep_event_ids: Duration,
    /// How many of the latest firings /-/api/firings keeps
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    pub keep_firings: u64,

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

    /// How long a failing action is retried, unless it has ev:retryFor
    #[arg(long, value_name = "DURATION", default_value = "P3D", value_parser = parse_std_duration)]
    pub retry_for: Duration,

    /// How long requests and actions under way may take to finish at shutdown
    #[arg(long, value_name = "DURATION", default_value = "5", value_parser = parse_std_duration)]
    pub shutdown_timeout: Duration,
}

impl Default for Limits {
    /// The defaults above, as the command line gives them when no flag is set.
    fn default() -> Self {
        use clap::{Args, Command, FromArgMatches};
        let no_flags = Self::augment_args(Command::new("limits")).get_matches_from(["limits"]);
        Self::from_arg_matches(&no_flags).expect("every limit has a default")
    }
}
