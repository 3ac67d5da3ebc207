//! Reads the settings that a program gives to the library, by the declarations of `serve`.

use clap::{Arg, Args, Command, FromArgMatches};

use super::{FrontEndSettings, HttpSettings, ProcessSettings, Settings, SettingsError};
use crate::cluster;
use crate::store::upstream;

impl Settings {
    /// Reads pairs of a name and a value. The environment is not read.
    pub fn from_pairs(pairs: &[(String, String)]) -> Result<Self, SettingsError> {
        let command = Self::augment_args(Command::new("triplewire"))
            .mut_args(|arg| arg.env(None))
            .no_binary_name(true)
            .args_override_self(true);
        let names = || command.get_arguments().filter_map(Arg::get_long);
        let mut flags = Vec::new();
        for (name, value) in pairs {
            let flag = name.replace('_', "-");
            if !names().any(|known| known == flag) {
                return Err(SettingsError::unknown(name, names()));
            } else if is_for_command_only(&flag) {
                return Err(SettingsError::NotForLibrary(flag));
            }
            flags.push(format!("--{flag}={value}"));
        }
        let matches = command.try_get_matches_from(flags).map_err(SettingsError::Value)?;
        let settings = Self::from_arg_matches(&matches).map_err(SettingsError::Value)?;
        settings.check()?;
        Ok(settings)
    }
}

/// The library has no HTTP server, cluster or upstream store, and leaves the process to its program.
/// It takes the data directory and the rules as arguments.
fn is_for_command_only(flag: &str) -> bool {
    let groups: [fn(Command) -> Command; 5] = [
        HttpSettings::augment_args,
        FrontEndSettings::augment_args,
        ProcessSettings::augment_args,
        cluster::Options::augment_args,
        upstream::Options::augment_args,
    ];
    let has_flag = |group: Command| group.get_arguments().any(|arg| arg.get_long() == Some(flag));
    matches!(flag, "data" | "rules" | "change-feed")
        || groups.into_iter().any(|declare| has_flag(declare(Command::new("group"))))
}
