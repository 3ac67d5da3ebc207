//! `triplewire replay`: opens the recordings, and prints what they make the rules fire.

mod recording;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{RuleSet, hint};
use triplewire_sparql::term::{Name, Time, json};

use super::{Failure, Outcome, load};
use crate::action::DatasetQuery;
use crate::config::files::{FileError, read_text};
use crate::input::Header;
use crate::replay::{Listener, Replay};
use crate::rule_tests::store_of;
use crate::store::Store;
use recording::{Clock, Recording, RecordingError};

#[derive(clap::Args)]
pub struct Options {
    /// Rule file, or folder of *.ttl files; repeatable
    #[arg(long, required = true, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// An External rule, and a CSV, JSON or XML file of its events, or - for standard input; repeatable
    #[arg(long, required = true, num_args = 1.., value_name = "NAME=FILE", value_parser = parse_event)]
    event: Vec<(Name, PathBuf)>,
    /// Field that drives the clock and merges the files: a date and time, or milliseconds since 1970
    #[arg(long, value_name = "FIELD")]
    time: Option<String>,
    /// Encoding of the files, such as windows-1252 or utf-16le, if it is not UTF-8
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Whether CSV files have a header row; unless given, they do if the rule's fields have no positions
    #[arg(long, value_name = "BOOL")]
    header: Option<bool>,
    /// Print only this rule's firings; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Print how often each rule fired instead
    #[arg(long)]
    count: bool,
    /// Stop the clock here, and not at the last event
    #[arg(long, value_name = "TIME", value_parser = Time::read)]
    until: Option<Time>,
    /// Turtle or TriG file that conditions read as the store
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum ReplayError {
    #[error(transparent)]
    Input(#[from] RecordingError),
    #[error(transparent)]
    Output(#[from] io::Error),
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    // The labels of the Encoding Standard lack Python's `latin-1`.
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label)
        .or_else(|| find(&label.replace('-', "")))
        .ok_or("use a name such as windows-1252, iso-8859-2 or shift_jis")
}

fn parse_event(text: &str) -> Result<(Name, PathBuf), &'static str> {
    let (name, file) =
        text.split_once('=').ok_or("write the rule and its file, as Pulse=pulse.csv")?;
    Ok((name.into(), file.into()))
}

pub fn replay(options: Options) -> Outcome {
    let Some(rules) = load(&options.rules)?.map(Arc::new) else { return Ok(false) };
    let mut counts = selected_rules(&rules, &options.only)?;
    let data = options.store.as_deref().map(read_text).transpose()?.unwrap_or_default();
    let store = store_of(&data, &rules.prefixes).map_err(|error| format!("--store: {error}"))?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    let recordings = open(&options, &rules, &bar)?;
    let mut out = BufWriter::with_capacity(64 << 10, ProgressAwareStdout(bar.clone()));
    let mut listener = |event: &Event| match counts.get_mut(&event.rule) {
        Some(count) if options.count => {
            *count += 1;
            Ok(())
        }
        Some(_) => {
            let time = event.time.to_string();
            let line =
                json!({"rule": event.rule, "time": time, "fields": json::plain(&event.fields)});
            out.write_all(format!("{line}\n").as_bytes())
        }
        None => Ok(()),
    };
    let warnings =
        run(rules, &store, recordings, options.until, &mut listener).and_then(|warnings| {
            if options.count {
                writeln!(out, "{}", json!(counts))?;
            }
            Ok(out.flush().map(|()| warnings)?)
        });
    bar.finish_and_clear();
    match warnings {
        Ok(warnings) => {
            for warning in warnings {
                eprintln!("warning: {warning}");
            }
        }
        Err(ReplayError::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        Err(error) => return Err(error.into()),
    }
    Ok(true)
}

/// Runs the recordings, merged by time, up to `until`. The clock starts at the first event. Returns the warnings.
fn run(
    rules: Arc<RuleSet>,
    store: &Store,
    mut recordings: Vec<Recording<'_>>,
    until: Option<Time>,
    listener: Listener<'_>,
) -> Result<Vec<String>, ReplayError> {
    let start =
        recordings.iter().filter_map(Recording::next_time).chain(until).min().unwrap_or_default();
    let rows = |query: DatasetQuery, now| query.rows_in(store, now, &Default::default());
    let mut replay = Replay::new(rules, start, &rows, listener);
    let is_wanted = |recording: &&mut Recording<'_>| {
        recording.next_time().is_some_and(|time| until.is_none_or(|end| time <= end))
    };
    while let Some(recording) =
        recordings.iter_mut().filter(is_wanted).min_by_key(|recording| recording.next_time())
        && let Some(event) = recording.take_next()
    {
        replay.fire(event, &recording.name)?;
        recording.read_next()?;
    }
    Ok(recordings.iter().flat_map(Recording::warnings).chain(replay.finish(until)?).collect())
}

/// The rules to print, each with a count of 0.
fn selected_rules(rules: &RuleSet, only: &[String]) -> Result<BTreeMap<Name, u64>, Failure> {
    let names = || rules.rules.iter().map(|rule| &rule.name);
    if let Some(name) = only.iter().find(|name| rules.get(name).is_none()) {
        return Err(
            format!("no rule is named {name:?}{}", hint(name, names().map(Name::as_str))).into()
        );
    }
    let is_selected = |name: &&Name| only.is_empty() || only.iter().any(|given| **given == ***name);
    Ok(names().filter(is_selected).map(|name| (name.clone(), 0)).collect())
}

fn open(
    options: &Options,
    rules: &RuleSet,
    bar: &ProgressBar,
) -> Result<Vec<Recording<'static>>, Failure> {
    let clock = match &options.time {
        Some(field) => Clock::Field(field.trim_start_matches('?').into()),
        None => {
            Clock::Fixed(Time::from(SystemTime::now()).min(options.until.unwrap_or(Time(i64::MAX))))
        }
    };
    let header = match options.header {
        Some(true) => Header::Present,
        Some(false) => Header::Absent,
        None => Header::Unstated,
    };
    let open = |(rule, path): &(Name, PathBuf)| {
        let declaration = rules.external(rule)?;
        let input: Box<dyn Read> = if path.as_os_str() == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path).map_err(FileError::at(path))?;
            bar.inc_length(file.metadata().map_err(FileError::at(path))?.len());
            Box::new(file)
        };
        let input = BufReader::with_capacity(64 << 10, bar.wrap_read(input));
        Ok(Recording::open(
            path.display().to_string(),
            input,
            rule.clone(),
            declaration,
            clock.clone(),
            header,
            options.encoding,
        )?)
    };
    options.event.iter().map(open).collect()
}

/// Standard output, which hides the progress bar while it writes, since both may share a terminal.
struct ProgressAwareStdout(ProgressBar);

impl Write for ProgressAwareStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stdout().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
