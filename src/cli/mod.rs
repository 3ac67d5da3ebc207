//! The command line, and the reading of files and settings that goes with it.

mod backup;
mod examples;
mod files;
mod front;
mod init;
mod process;
mod reload;
mod remote;
mod replay;
mod serve;
mod settings;
mod store_check;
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

use crate::action::Secrets;
use crate::rulebook::summary;
use crate::storage::Directory;
use settings::{Common, Extra, Settings};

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
    Worker(Box<Common>),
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

/// Whether a command's check passed, or why it could not run.
type Outcome = Result<bool, Box<dyn Error + Send + Sync>>;

/// Runs the `triplewire` command with the arguments and the environment of this process.
pub fn run() -> ExitCode {
    let (command, secrets) = parse().unwrap_or_else(|usage| usage.exit());
    let thread =
        std::thread::Builder::new().stack_size(Syntax::get().stack_bytes()).spawn(move || {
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
        });
    match thread.map_err(Into::into).and_then(|thread| thread.join().unwrap_or(Ok(false))) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn parse() -> Result<(Cli, Secrets), clap::Error> {
    let (command, mut extra) = (examples::with_examples(Cli::command()), Extra::default());
    let mut matches = command.clone().try_get_matches()?;
    if let Some((name @ ("serve" | "worker"), given)) = matches.subcommand()
        && let Some((serve, own)) =
            command.find_subcommand("serve").zip(command.find_subcommand(name))
    {
        extra = Extra::read(serve, own, given).map_err(usage)?;
        matches = command.try_get_matches_from(std::env::args_os().chain(extra.flags)).map_err(
            |error| {
                let error = error.to_string();
                let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
                usage(format!("in the settings file: {cause}"))
            },
        )?;
    }
    let cli = Cli::from_arg_matches(&matches)?;
    match &cli {
        Cli::Serve(settings) => {
            settings.common.limits.syntax.clone().set();
            Syntax::set_stored_scale(Directory::syntax_scale(&settings.data));
            settings.check().map_err(usage)?;
        }
        Cli::Worker(settings) => {
            settings.limits.syntax.clone().set();
            settings.nats().map_err(usage)?.ok_or_else(|| usage("a worker needs --nats"))?;
            settings.publish_nats().map_err(usage)?;
        }
        _ => {}
    }
    Ok((cli, extra.secrets))
}

fn set_up_tls() -> Result<(), &'static str> {
    crate::tls::provider().install_default().map_err(|_| "TLS is set up twice")
}

fn usage(cause: impl Display) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{cause}\n"))
}

fn completions(shell: Shell) -> Outcome {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "triplewire", &mut script);
    Ok(io::stdout().write_all(&script).map(|()| true)?)
}

fn check(paths: &[PathBuf]) -> Outcome {
    let Some(rules) = load(paths)? else { return Ok(false) };
    rules.warnings.iter().for_each(|warning| eprintln!("{warning}\n"));
    writeln!(io::stdout(), "ok: {}", summary(&rules))?;
    Ok(true)
}

/// Gives nothing for wrong rules, whose problems it prints.
fn load(paths: &[PathBuf]) -> Result<Option<RuleSet>, String> {
    let sources = files::rule_sources(paths)?;
    if sources.is_empty() {
        return Err("found no *.ttl file".into());
    }
    Ok(RuleSet::load(sources).map_err(refuse_rules).ok())
}

fn refuse_rules(problems: impl Display) -> Outcome {
    eprintln!("{problems}");
    Ok(false)
}
