//! The limits that are settings, the fixed bounds on sizes and times, and the reading of named files.

pub mod files;
mod limit_hits;
mod limits;
mod syntax;
pub mod system_memory;

use std::time::Duration;

pub use limit_hits::{Counted, count_limit_hit, try_acquire};
pub use limits::Limits;

/// How many remote contexts one JSON-LD document may have fetched.
pub const REMOTE_CONTEXTS: usize = 32;
/// How many times its own size the entities of an RDF/XML document may stand for.
pub const ENTITY_GROWTH: usize = 16;
/// How many entities XML may declare, how many attributes an element may have, and how many namespaces
/// may be in scope.
pub const XML_NAMES: usize = 1_000;
/// One rule's queries for one request share `query-timeout`, and this much more for each of them.
pub const TRIGGER_QUERY_TIME: Duration = Duration::from_millis(10);
/// How many matches of a pattern are counted at most, to find the smallest of a join.
pub const MOST_SAMPLED_QUADS: usize = 100_000;
/// A standing query gets `trigger-timeout` for each so many changed quads, within that shared time.
pub const STANDING_QUADS: usize = 64;
/// How long one change may take for one query that only subscribers have, and for the summaries of a rule's query.
pub const SUBSCRIPTION_TIME: Duration = Duration::from_millis(500);
pub const SUMMARY_TIME: Duration = Duration::from_secs(60);
/// Each changed quad adds this to both.
pub const LIVE_TIME_PER_QUAD: Duration = Duration::from_micros(200);
/// All subscriptions together may take this many times as long as one.
pub const ALL_SUBSCRIPTIONS_FACTOR: u32 = 4;
/// How many bytes of rows may wait for a subscriber before the next change ends its subscription.
pub const SUBSCRIPTION_BACKLOG_BYTES: usize = 32 << 20;
/// The largest message that a client may send over a WebSocket.
pub const SEPA_MESSAGE_BYTES: usize = 1 << 20;
/// How many rows one transaction adds to a summary that is built, or deletes from one that was dropped.
pub const SUMMARY_STEP_ROWS: usize = if cfg!(test) { 3 } else { 1_000 };
/// How many bytes of those rows wait in memory. More go to a temporary file.
pub const SUMMARY_SPOOL_BYTES: usize = 1 << 20;
/// How often one who waits for another's build of a summary looks again.
pub const SUMMARY_POLL: Duration = Duration::from_millis(10);
/// How many quads one commit adds to, or removes from, a view that is filled.
pub const VIEW_STEP_QUADS: usize = 1_000;
/// How often at most a view on an upstream store is compared with its query, until nothing differs.
pub const UPSTREAM_VIEW_PASSES: usize = 3;
/// How often summaries and views are looked after, and how soon again after a failure.
pub const UPKEEP_PERIOD: Duration = Duration::from_secs(1);
pub const UPKEEP_RETRY: Duration = Duration::from_secs(5);
/// How many items an array of a reply may have, each of which runs `ev:then`.
pub const ANSWER_ROWS: usize = 10_000;

/// How many of one rule's conditions are evaluated at once, each for a different key.
pub const CONDITION_CONCURRENCY: usize = 256;
/// How many queries of conditions and `ev:forEach` run on the dataset at once: of one rule, and of all.
pub const RULE_QUERIES: usize = 64;
pub const ALL_RULE_QUERIES: usize = 1_024;
/// For how many of the events that refuse a write its answer has a line.
pub const REFUSAL_LINES: usize = 20;
/// How many quads a firing's timeline shows for each step, and how many items a trial shows in each list.
pub const SHOWN_ITEMS: usize = 50;
/// How long the state of a rule waits for the instances that may explain its misses.
pub const EXPLANATION_TIME: Duration = Duration::from_millis(500);
/// How many rows of a CSV file may come before its header.
pub const CSV_TITLE_ROWS: usize = 20;
/// How long one row of CSV or JSON Lines may be.
pub const ROW_BYTES: u64 = 16 << 20;

/// How many passwords are hashed at once. Each takes 19 MiB and a core.
pub const PASSWORD_CHECKS: usize = 2;
/// After this many wrong passwords for a name from one address, each further attempt waits for the pause.
pub const FREE_WRONG_PASSWORDS: u32 = 4;
pub const WRONG_PASSWORD_PAUSE: Duration = Duration::from_secs(1);
/// How long an attempt waits behind others before it is turned away.
pub const PASSWORD_WAIT: Duration = Duration::from_secs(10);
/// How large the body of a login may be.
pub const LOGIN_BYTES: u64 = 16 << 10;
/// How long a session of the console lasts, and how many one name and all names together have. Further ones end the oldest.
pub const SESSION_LIFE: Duration = Duration::from_secs(12 * 60 * 60);
pub const USER_SESSIONS: usize = 100;
pub const ALL_SESSIONS: usize = 10_000;
/// How far the clock of an OIDC provider may be ahead.
pub const TOKEN_CLOCK_SKEW: Duration = Duration::from_secs(30);
/// How often its keys are fetched, and how soon again at the earliest for a token that none of them has signed.
pub const PROVIDER_POLL: Duration = Duration::from_secs(60);
pub const PROVIDER_PAUSE: Duration = Duration::from_secs(1);
/// How long it may take for one answer, and how large that may be.
pub const PROVIDER_TIME: Duration = Duration::from_secs(5);
pub const PROVIDER_BYTES: usize = 1 << 20;
/// How many bytes a second a body must keep up, once it has taken `client-timeout`.
pub const CLIENT_BYTES_PER_SECOND: usize = 1_000;
/// How long a connection over `max-connections` gets to take its refusal.
pub const REFUSAL_TIME: Duration = Duration::from_secs(1);

/// How long a delivery waits for its action's `ev:maxRate` in a task. For longer, it goes back to the outbox.
pub const RATE_PATIENCE: Duration = Duration::from_secs(1);
/// How many messages an MQTT broker may send ahead of their acknowledgements.
pub const MQTT_IN_FLIGHT: u16 = 256;
/// How long to wait before connecting to an MQTT broker again, or submitting its messages again.
pub const MQTT_RETRY_TIME: Duration = Duration::from_secs(1);
/// After this many failures in a row, an action pauses for `REST_TIME` between its rounds of retries.
pub const FAILURES_BEFORE_REST: usize = 256;
pub const REST_TIME: Duration = Duration::from_millis(250);
/// The most deliveries, bytes and time of one batch of a key's deliveries. A crash can repeat the
/// batch that was under way.
pub const BATCH_DELIVERIES: usize = 64;
pub const BATCH_DELIVERY_BYTES: usize = 1 << 20;
pub const BATCH_DELIVERY_TIME: Duration = Duration::from_millis(100);
/// How long a batch goes on taking waiting writes before they are synced together.
pub const BATCH_TIME: Duration = Duration::from_millis(10);
/// How many firings share one row of the history, and past how many bytes in memory no more do.
pub const BLOCK_FIRINGS: usize = if cfg!(test) { 4 } else { 256 };
pub const BLOCK_BYTES: usize = 128 << 10;
/// How many firings or deliveries share one segment of a search index, and past how many tokens no more do.
pub const SEGMENT_ITEMS: usize = if cfg!(test) { 6 } else { 1_024 };
pub const SEGMENT_TOKENS: usize = 16_384;
/// After how many steps a search among instances gives what it has found so far.
pub const SEARCH_STEPS: usize = 256;
/// How many firings, and how many bytes of changes, the history keeps past its limits for live followers.
pub const FOLLOWED_FIRINGS: u64 = 10_000_000;
pub const FOLLOWED_CHANGE_BYTES: u64 = 4 << 30;
/// How many reads for the followers of the feeds run at once, and how long the pause between two rounds of them is for
/// each follower.
pub const FEED_READS: usize = 4;
pub const ROUND_PAUSE_PER_FOLLOWER: Duration = Duration::from_micros(100);
/// After how long without an event a follower gets a comment, so that no proxy closes its connection.
pub const KEEP_ALIVE_TIME: Duration = Duration::from_secs(15);
/// How often a satellite or a watched database says that it has nothing more to send.
pub const CAUGHT_UP_PERIOD: Duration = Duration::from_secs(2);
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
/// How often an empty queue is polled, and how often the tables' triggers and columns are checked.
pub const TABLE_POLL: Duration = Duration::from_millis(100);
pub const TABLE_CHECK_PAUSE: Duration = Duration::from_secs(5);
/// How long a database gets for one step, how long the start waits for it, and the pause after a failure.
pub const DATABASE_TIME: Duration = Duration::from_secs(60);
pub const SOURCE_START_TIME: Duration = Duration::from_secs(5);
pub const DATABASE_PAUSE: Duration = Duration::from_secs(1);
/// How long a database's queue stays with a server that has gone silent. Each check of the tables renews that.
pub const DATABASE_LEASE: Duration = Duration::from_secs(10);

/// How many speculative rounds a batch gets before its lookups go to the upstream store one by one.
pub const UPSTREAM_SPECULATIVE_ROUNDS: usize = 12;
/// Up to how many known quads stand in for the answer to one lookup of a rule.
pub const GUESSED_QUADS: usize = 16;
/// How many lookups one query to the upstream store holds.
pub const UPSTREAM_READS_PER_QUERY: usize = 500;
/// How often a call to the upstream store is repeated after a deadlock.
pub const UPSTREAM_REPEATS: usize = 5;
/// How many quads of a pattern are fetched before it is clear that all are needed.
pub const UPSTREAM_SAMPLE_ROWS: usize = 1_000;
pub const UPSTREAM_PAGE_ROWS: usize = 100_000;
/// How large one operation sent to the upstream store is at most. Virtuoso refuses some thousand quads.
pub const UPSTREAM_OPERATION_QUADS: usize = 1_000;
pub const UPSTREAM_OPERATION_BYTES: usize = 1 << 20;
/// An update gets `upstream-timeout`, and a second more for each of this many bytes and of this many quads.
pub const UPSTREAM_BYTES_PER_SECOND: usize = 100_000;
pub const UPSTREAM_QUADS_PER_SECOND: usize = 1_000;
/// An answer with fewer rows is taken as whole. A longer one is counted, if the store may have a cap.
pub const UPSTREAM_LEAST_ROW_CAP: usize = 50;
/// How many predicates are remembered as being no functions of the store.
pub const UPSTREAM_PLAIN_PREDICATES: usize = 100_000;
/// For how long, and for how many passwords, it is remembered whether the store checks the name of a client.
pub const NAME_CHECK_AGE: Duration = Duration::from_secs(600);
pub const NAME_CHECKS: usize = 10_000;
/// How long an unused connection to the upstream store is kept. Virtuoso keeps one for ten seconds.
pub const UPSTREAM_IDLE_TIME: Duration = Duration::from_secs(5);
/// How much of the upstream store's error message a client gets.
pub const UPSTREAM_MESSAGE_CHARS: usize = 2_000;
/// How long after it is sent a small write may still start. A write that has failed its precondition gets twice as
/// long, up to so many times.
pub const WRITE_LIFE: Duration = Duration::from_secs(5);
pub const WRITE_LIFE_DOUBLINGS: u32 = 3;
/// How long a reading of the store's clock is used.
pub const STORE_CLOCK_AGE: Duration = Duration::from_secs(120);
/// From this length on, a URL may be too long for hyper once it leads to the upstream store. The greatest is Fuseki's.
pub const LONG_URL_BYTES: usize = 60_000;
pub const MAX_URL_BYTES: usize = 512 << 10;
/// How often the store is asked whether it has a write whose answer was lost.
pub const DOUBT_POLL: Duration = Duration::from_millis(250);
/// How often, and up to how many quads that rules read, the store is reconciled unless `reconcile-every` is given.
pub const RECONCILE_PERIOD: Duration = Duration::from_secs(60);
pub const RECONCILED_QUADS: usize = 1_000_000;
/// On that schedule, the pause after a scan is at least this many times as long as the scan.
pub const RECONCILE_PAUSE_FACTOR: u32 = 10;
/// How many rows a page of a scan repeats of the one before, at least.
pub const SCAN_OVERLAP_ROWS: usize = 100;
/// How much of the answer to a scan is read before any of it is parsed.
pub const SCAN_PIECE_BYTES: usize = 256 << 10;
/// The first pause after a scheduled scan that has failed. Each further one is twice as long.
pub const RECONCILE_RETRY: Duration = Duration::from_secs(1);
/// By how many properties a graph is found to be open to anybody, and how many such graphs are remembered.
pub const VISIBILITY_SAMPLE: usize = 8;
pub const OPEN_GRAPHS: usize = 10_000;
/// How far around a blank node two groups of quads are compared.
pub const BLANK_NODE_ROUNDS: usize = 32;
/// How many quads of a scan are recorded at once.
pub const RECORDED_QUADS: usize = 2_000;
/// The memory that is set aside for each changed property of one commit.
pub const OUTSIDE_PROPERTY_BYTES: usize = 4_000;
/// After how many outside changes that cannot fire a reconcile gives up.
pub const OUTSIDE_FAILURES: usize = 16;
/// How long `/-/ready` waits for the upstream store.
pub const READY_TIME: Duration = Duration::from_secs(2);

/// How large the pieces are in which anything goes to NATS. Its `max_payload` must be twice that.
pub const NATS_PIECE_BYTES: usize = 256 << 10;
/// The timeouts for a reply from NATS, for an admin query of a cluster's member, and for an admin
/// command to one.
pub const NATS_TIME: Duration = Duration::from_secs(2);
pub const ADMIN_QUERY_TIMEOUT: Duration = Duration::from_secs(5);
pub const ADMIN_COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a process that joins a cluster tries to reach it.
pub const JOIN_TIME: Duration = Duration::from_secs(30);
/// How often the members of a cluster renew their leases, and look for each other and for new rules.
pub const HEARTBEAT: Duration = Duration::from_millis(250);
/// How many bytes of their latest changes the front ends of one store keep for each other.
pub const STORE_LOG_BYTES: u64 = 128 << 20;
/// The shortest pause after which a front end asks again whether its turn at the store has come.
pub const TURN_POLL: Duration = Duration::from_millis(1);
/// After how long in one turn a front end checks that it still reaches the store.
pub const LONG_TURN: Duration = Duration::from_millis(500);
/// How long a front end goes on taking turns at its store after the last other one has gone.
pub const PEER_ABSENCE: Duration = Duration::from_secs(24 * 60 * 60);
/// How many connections a worker's monitoring port serves at once, and how long each may last.
pub const MONITOR_CONNECTIONS: usize = 64;
pub const MONITOR_TIME: Duration = Duration::from_secs(5);
/// How many bytes of events a relay has under way at once.
pub const RELAY_BYTES: usize = 4 << 20;
/// How long a partition that has changed goes without a snapshot, however short its log is.
pub const SNAPSHOT_PAUSE: Duration = Duration::from_secs(300);
