//! Every bound on size, nesting and waiting. The fixed ones are here.

mod excess;
mod json;
pub mod memory;
mod settings;
mod syntax;

use std::time::Duration;

pub use excess::{Cap, Excess, take_place};
pub use json::check_json;
pub use settings::Limits;
pub use syntax::Syntax;

/// How deep sets and actions may nest in a rule.
pub const NESTING: usize = 128;
/// How many digits a number may have on each side of its point, and still be computed with.
pub const NUMBER_DIGITS: usize = 200;
/// How large a compiled regular expression may be, and all those that are kept for their next use.
pub const REGEX_BYTES: usize = 32 << 20;
/// How many are kept at most, since each grows as it is used.
pub const REGEX_CACHE: usize = 256;
/// How often one search may backtrack. Only back-references and looking around need that.
pub const REGEX_STEPS: usize = 10_000_000;
/// How many remote contexts one JSON-LD document may have fetched.
pub const REMOTE_CONTEXTS: usize = 32;
/// How many times its own size the entities of an RDF/XML document may stand for.
pub const ENTITY_GROWTH: usize = 16;
/// How many entities XML may declare, how many attributes an element may have, and how many namespaces
/// may be in scope.
pub const XML_NAMES: usize = 1_000;
/// For how many bytes of its events an instance counts once more towards `max-instances`, and an event
/// towards `max-window`. Their defaults allow twice that for each, which leaves memory for other rules.
pub const BYTES_PER_INSTANCE: usize = 1 << 10;
pub const BYTES_PER_EVENT: usize = 2 << 10;
/// From how many different constants for one field, among the rules that await an event, those rules
/// are offered only the events that have their constant, and so count no others as misses.
pub const INDEXED_CONSTANTS: usize = 16;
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
/// How many quads a firing's timeline shows for each step, and how many items a trial shows in each list.
pub const SHOWN_ITEMS: usize = 50;
/// How many rows of a CSV file may come before its header.
pub const CSV_TITLE_ROWS: usize = 20;
/// How long one row of CSV or JSON Lines may be.
pub const ROW_BYTES: u64 = 16 << 20;

/// How many passwords are hashed at once. Each takes 19 MiB and a core.
pub const PASSWORD_CHECKS: usize = 2;
/// How many bytes a second a body must keep up, once it has taken `client-timeout`.
pub const CLIENT_BYTES_PER_SECOND: usize = 1_000;
/// How long a connection over `max-connections` gets to take its refusal.
pub const REFUSAL_TIME: Duration = Duration::from_secs(1);

/// How many requests one action has under way at once, each for a different key.
pub const ACTION_CONCURRENCY: usize = 32;
/// After this many failures in a row, an action rests for this long between its rounds of retries.
pub const FAILURES_BEFORE_REST: usize = 256;
pub const REST_TIME: Duration = Duration::from_millis(250);
/// How many deliveries of one key are handed out at once, in how many bytes, and for how long.
/// A crash can repeat those that were under way.
pub const RUN_DELIVERIES: usize = 64;
pub const RUN_BYTES: usize = 1 << 20;
pub const RUN_TIME: Duration = Duration::from_millis(100);
/// How many firings a satellite forwards in one request.
pub const FORWARDED_FIRINGS: usize = 1_000;
/// How long a batch goes on taking waiting writes before they are synced together.
pub const BATCH_TIME: Duration = Duration::from_millis(10);
/// How many items one page of the API holds at most, and past how many bytes it takes no more.
pub const PAGE_ITEMS: usize = 10_000;
pub const PAGE_BYTES: usize = 16 << 20;
/// How long the rest of a body over the limit is read, so that its sender gets the refusal.
pub const LINGER_TIME: Duration = Duration::from_secs(10);
/// How many redirects a `LOAD` or `SERVICE` follows.
pub const REDIRECTS: usize = 5;
/// How much memory the page cache of each database file takes, unless `max-memory` is tight.
pub const CACHE_BYTES: usize = 256 << 20;

/// How many changed rows of a database go to the journal together, and past how many bytes no more do.
pub const TABLE_BATCH_ROWS: usize = 1_000;
pub const TABLE_BATCH_BYTES: usize = 1 << 20;
/// How often an empty queue is looked at, and how often the tables' triggers and columns.
pub const TABLE_POLL: Duration = Duration::from_millis(100);
pub const TABLE_CHECK_PAUSE: Duration = Duration::from_secs(5);
/// How long a database gets for one step, how long the start waits for it, and the pause after a failure.
pub const DATABASE_TIME: Duration = Duration::from_secs(60);
pub const DATABASE_START_TIME: Duration = Duration::from_secs(5);
pub const DATABASE_PAUSE: Duration = Duration::from_secs(1);
/// How long a database's queue stays with a server that has gone silent. Each check of the tables renews that.
pub const DATABASE_LEASE: Duration = Duration::from_secs(10);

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

/// How large the pieces are in which anything goes to NATS. Its `max_payload` must be twice that.
pub const NATS_PIECE_BYTES: usize = 256 << 10;
/// How long NATS gets to answer, and a part of the cluster to answer a look or to carry out an order.
pub const NATS_TIME: Duration = Duration::from_secs(2);
pub const LOOK_TIME: Duration = Duration::from_secs(5);
pub const ORDER_TIME: Duration = Duration::from_secs(60);
/// How long a process that joins a cluster tries to reach it.
pub const JOIN_TIME: Duration = Duration::from_secs(30);
/// How often the members of a cluster renew their leases, and look for each other and for new rules.
pub const BEAT: Duration = Duration::from_millis(250);
/// How many connections a worker's monitoring port serves at once, and how long each may last.
pub const MONITOR_CONNECTIONS: usize = 64;
pub const MONITOR_TIME: Duration = Duration::from_secs(5);
/// How many bytes of events a relay has under way at once.
pub const RELAY_BYTES: usize = 4 << 20;
/// How long a partition that has changed goes without a snapshot, however short its log is.
pub const SNAPSHOT_PAUSE: Duration = Duration::from_secs(300);
