//! Makes settings of the limits that the SPARQL crate declares.

use std::ops::Deref;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use serde::Serialize;
use triplewire_sparql::limits::Syntax;

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct SyntaxLimits(Syntax);

impl Deref for SyntaxLimits {
    type Target = Syntax;

    fn deref(&self) -> &Syntax {
        &self.0
    }
}

impl Args for SyntaxLimits {
    fn augment_args(command: Command) -> Command {
        command.args(Syntax::LIMITS.iter().map(|limit| {
            Arg::new(limit.name)
                .long(limit.name)
                .help(limit.help.trim())
                .value_name("N")
                .value_parser(value_parser!(usize))
                .default_value(limit.default.to_string())
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SyntaxLimits {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut limits = Self(Syntax::DEFAULT);
        limits.update_from_arg_matches(matches)?;
        Ok(limits)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for limit in Syntax::LIMITS {
            if let Some(value) = matches.get_one(limit.name) {
                (limit.set)(&mut self.0, *value);
            }
        }
        Ok(())
    }
}
