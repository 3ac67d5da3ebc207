//! The fixed bounds on rules, templates and the engine.

/// How deep sets and actions may nest in a rule.
pub const NESTING: usize = 128;
/// How many requests of one rule's conditions are handed out and not answered yet. The rest wait in the state.
pub const OPEN_REQUESTS: usize = 1_024;
/// From how many different constants for one field, among the rules that await an event, those rules
/// are offered only the events that have their constant, and so count no others as misses.
pub const INDEXED_CONSTANTS: usize = 16;
/// How many of a rule's latest misses are kept for each reason.
pub const MISS_SAMPLES: usize = 5;
/// How many operands one stage may have.
pub const STAGE_OPERANDS: usize = 1_000;
/// How far from the end of its events an `ev:pick` may reach.
pub const PICKS_FROM_END: u32 = 100;
/// How many calls of one action a process makes at the same time, unless `ev:maxConcurrent` lowers that.
pub const ACTION_CONCURRENCY: usize = 32;
/// How long a chain of rules that await each other may be.
pub const RULE_CHAIN: usize = 1_000;
/// How many slides a window without `ev:range` fires when the clock jumps, and how many repeats an alarm does.
/// Earlier ones are skipped.
pub const CATCH_UP_SLIDES: i64 = 100_000;
/// After how many milliseconds without an event a key's clock runs on, unless its rule has `ev:idleAfter`.
pub const DEFAULT_IDLE_TIME: i64 = 30_000;
/// How many milliseconds a key's clock is remembered once it has nothing to wait for.
pub const KEY_CLOCK_LIFE: i64 = 24 * 3_600_000;
/// After how many milliseconds without a word a satellite or a database no longer keeps a rule from being idle.
pub const SENDER_SILENCE: i64 = 7 * 24 * 3_600_000;
/// How many quads one Change firing lists before the rest go to another.
pub const CHANGE_QUADS: usize = 1_000;
/// How much may stand inside a template's tags, which bounds the depth of the values that it builds.
pub const TEMPLATE_CODE_BYTES: usize = 16 << 10;
/// How many steps a template may take. Each also pays for 64 bytes of what it builds.
pub const TEMPLATE_STEPS: u64 = 1_000_000;
/// How much text a template may give, and how long a reply that becomes fields may be.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// How many firings a satellite forwards in one request.
pub const FORWARDED_FIRINGS: usize = 1_000;
/// How many of a rule's newest instances a search reads one by one, and of all rules together. The older ones are indexed,
/// so an instance that soon ends costs the index nothing.
pub const UNINDEXED_INSTANCES: usize = if cfg!(test) { 2 } else { 1_024 };
pub const ALL_UNINDEXED_INSTANCES: usize = 8_192;
/// How many instances one step of a search reads at most, while writes wait.
pub const SEARCH_STEP_INSTANCES: usize = if cfg!(test) { 3 } else { 512 };
/// How many refused writes are kept, and about how many bytes of each one's message and of its report.
pub const KEPT_REFUSALS: usize = 100;
pub const REFUSAL_BYTES: usize = 16 << 10;
/// How many bytes of the samples of misses a checkpoint keeps.
pub const SAVED_SAMPLE_BYTES: usize = 1 << 20;
