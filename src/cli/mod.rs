//! The `triplewire` command: its arguments, and one module for each subcommand.

mod backup;
mod examples;
mod front;
mod init;
mod process;
mod reload;
mod remote;
mod replay;
mod rule_repository;
mod serve;
mod tail;
mod test;
mod user;
mod worker;

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::limits::Syntax;

use crate::action::{KINDS, Secrets};
use crate::config::files;
use crate::rulebook::summary;
use crate::settings::{self, Additions, Invocation, Settings, SettingsError, SharedSettings};
use crate::storage::Directory;

/// Triggers for any RDF store: a SPARQL endpoint that turns exact changes into signed webhooks
#[derive(Parser)]
#[command(version, propagate_version = true)]
enum Cli {
    /// Write a first rule, its test and a settings file
    Init {
        /// The folder, which is made if need be
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Run the SPARQL endpoint and its rules
    Serve(Box<Settings>),
    /// Run a share of a cluster's rules, and deliver their firings
    Worker(Box<SharedSettings>),
    /// Validate rules exactly as `serve` would, except that no secret need be set
    Check {
        /// Rule files, or folders of *.ttl files, which are checked as one set
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Run rule tests on a virtual clock
    Test {
        /// Test files, or folders of *.test.toml files
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Also write the results as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
    },
    /// Run recorded events through rules, with no action run, and print what fires
    Replay(replay::Options),
    /// Print a running server's firings as they happen
    Tail(tail::Options),
    /// Save a running server's data directory, at one commit, into a file
    Backup(backup::Backup),
    /// Make a data directory from such a file
    Restore(backup::Restore),
    /// Manage the users of a data directory while no server runs on it
    User(user::Options),
    /// Print a shell's completions
    Completions { shell: Shell },
}

/// Why a command could not run. It is only ever printed.
type Failure = Box<dyn Error + Send + Sync>;

/// Whether the rules or tests that a command checked have passed, or why it could not run.
type Outcome = Result<bool, Failure>;

/// Runs the `triplewire` command with the arguments and the environment of this process.
pub fn run() -> ExitCode {
    let (command, secrets) = parse().unwrap_or_else(|usage| usage.exit());
    // The main thread's stack is too small for the deepest SPARQL that the limits allow.
    let thread = std::thread::Builder::new().stack_size(Syntax::get().stack_bytes());
    let outcome = match thread.spawn(move || execute(command, secrets)) {
        // A panic has printed its own message.
        Ok(thread) => thread.join().unwrap_or(Ok(false)),
        Err(error) => Err(error.into()),
    };
    match outcome {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn execute(command: Cli, secrets: Secrets) -> Outcome {
    match command {
        Cli::Init { folder } => init::init(&folder),
        Cli::Completions { shell } => completions(shell),
        Cli::Serve(settings) => serve::serve(*settings, secrets),
        Cli::Worker(settings) => worker::worker(&settings, secrets),
        Cli::Replay(options) => replay::replay(options),
        Cli::Tail(options) => tail::tail(options),
        Cli::Backup(options) => backup::backup(options),
        Cli::Restore(options) => backup::restore(options),
        Cli::User(options) => user::user(options),
        Cli::Check { paths } => check(&paths),
        Cli::Test { paths, junit } => test::test(&paths, junit.as_deref()),
    }
}

/// Parses the command line. For `serve` and `worker` it is parsed again with the settings file.
fn parse() -> Result<(Cli, Secrets), clap::Error> {
    let root = examples::with_examples(Cli::command());
    let mut matches = root.clone().try_get_matches()?;
    let mut secrets = Secrets::default();
    if let Some((name @ ("serve" | "worker"), given)) = matches.subcommand()
        && let Some(serve) = root.find_subcommand("serve")
        && let Some(command) = root.find_subcommand(name)
    {
        let additions =
            Additions::read(&Invocation { serve, command, matches: given }).map_err(usage)?;
        secrets = additions.secrets;
        matches = root.try_get_matches_from(std::env::args_os().chain(additions.flags)).map_err(
            |error| usage(format!("in the settings file: {}", SettingsError::Value(error))),
        )?;
    }
    let cli = Cli::from_arg_matches(&matches)?;
    // Nothing has been parsed yet, so these are the first syntax limits, and they take effect.
    match &cli {
        Cli::Serve(settings) => {
            let stored_scale = Directory::syntax_scale(&settings.dataset.data);
            _ = settings.common.limits.syntax.install(stored_scale);
            settings.check().map_err(usage)?;
        }
        Cli::Worker(settings) => {
            _ = settings.limits.syntax.install(0);
            settings.nats().map_err(usage)?.ok_or_else(|| usage("a worker needs --nats"))?;
            settings.actions.check().map_err(usage)?;
        }
        _ => {}
    }
    Ok((cli, secrets))
}

fn usage(cause: impl Display) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{cause}\n"))
}

fn completions(shell: Shell) -> Outcome {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "triplewire", &mut script);
    io::stdout().write_all(&script)?;
    Ok(true)
}

fn check(paths: &[PathBuf]) -> Outcome {
    let Some(rules) = load(paths)? else { return Ok(false) };
    for warning in &rules.warnings {
        eprintln!("{warning}\n");
    }
    writeln!(io::stdout(), "ok: {}", summary(&rules))?;
    Ok(true)
}

/// Loads rule files. If the rules are wrong, it prints their problems and returns nothing.
fn load(paths: &[PathBuf]) -> Result<Option<RuleSet>, Failure> {
    let sources = files::rule_sources(paths)?;
    if sources.is_empty() {
        return Err("found no *.ttl file".into());
    }
    Ok(RuleSet::load(sources, KINDS).map_err(refuse_rules).ok())
}

fn refuse_rules(problems: impl Display) -> Outcome {
    eprintln!("{problems}");
    Ok(false)
}
