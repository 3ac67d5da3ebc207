//! Reads settings from the settings file, and secrets from that file and the environment.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, slice};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use toml::{Table, Value};

use super::{SettingsError, VARIABLE_PREFIX};
use crate::action::{SECRET_PREFIX, Secrets};
use crate::config::files::read_text;

/// What the settings file and the secret variables add to the flags and the other variables.
#[derive(Default)]
pub struct Additions {
    /// The file's settings, written as flags, so that one parser checks every value.
    pub flags: Vec<OsString>,
    pub secrets: Secrets,
}

/// The command line, as it was parsed without the settings file.
pub struct Invocation<'a> {
    /// The `serve` command, which has every setting.
    pub serve: &'a Command,
    /// The command that runs. A worker skips the settings that are only for `serve`, so that both
    /// can share one file.
    pub command: &'a Command,
    pub matches: &'a ArgMatches,
}

impl Invocation<'_> {
    fn find_setting(&self, key: &str) -> Result<&Arg, SettingsError> {
        let settings = || {
            let arguments = self.serve.get_arguments();
            arguments.filter(|arg| arg.get_env().is_some() && arg.get_id() != "config")
        };
        let flag = key.replace('_', "-");
        settings().find(|arg| arg.get_long() == Some(&flag)).ok_or_else(|| {
            SettingsError::unknown(key, settings().filter_map(Arg::get_long).chain(["secrets"]))
        })
    }

    /// Whether the command has this setting, and neither a flag nor a variable gives it.
    fn is_left_to_file(&self, setting: &Arg) -> bool {
        let id = setting.get_id();
        self.command.get_arguments().any(|arg| arg.get_id() == id)
            && matches!(
                self.matches.value_source(id.as_str()),
                None | Some(ValueSource::DefaultValue)
            )
    }
}

impl Additions {
    /// Reads the file and the secret variables. An unknown key or variable is an error.
    pub fn read(invocation: &Invocation<'_>) -> Result<Self, SettingsError> {
        let mut additions = Self::default();
        if let Some(path) = invocation.matches.get_one::<PathBuf>("config") {
            additions.read_file(path, &read_text(path)?, invocation).map_err(|cause| {
                SettingsError::InFile { path: path.clone(), cause: cause.into() }
            })?;
        }
        let variables: Vec<_> =
            invocation.serve.get_arguments().filter_map(|arg| arg.get_env()?.to_str()).collect();
        for (name, value) in env::vars_os() {
            let name = name.to_string_lossy();
            if let Some(secret) = name.strip_prefix(SECRET_PREFIX) {
                additions.secrets.set(secret, &value.to_string_lossy());
            } else if name.starts_with(VARIABLE_PREFIX) && !variables.contains(&&*name) {
                return Err(SettingsError::unknown(&name, variables));
            }
        }
        Ok(additions)
    }

    fn read_file(
        &mut self,
        path: &Path,
        text: &str,
        invocation: &Invocation<'_>,
    ) -> Result<(), SettingsError> {
        let folder = path.parent().unwrap_or(path);
        for (key, value) in parse_toml(text)? {
            if let ("secrets", Value::Table(secrets)) = (&*key, &value) {
                for (name, entry) in secrets {
                    self.add_secret(name, entry)?;
                }
                continue;
            }
            let setting = invocation.find_setting(&key)?;
            if !invocation.is_left_to_file(setting) {
                continue;
            }
            let is_path = setting.get_value_parser().type_id() == TypeId::of::<PathBuf>();
            for item in value.as_array().map_or(slice::from_ref(&value), Vec::as_slice) {
                let mut flag = OsString::from(format!("--{}=", key.replace('_', "-")));
                match item {
                    Value::String(text) if is_path => flag.push(folder.join(text)),
                    Value::String(text) => flag.push(text),
                    Value::Table(_) | Value::Array(_) => return Err(SettingsError::Nested(key)),
                    scalar => flag.push(scalar.to_string()),
                }
                self.flags.push(flag);
            }
        }
        Ok(())
    }

    /// A secret's entry is its value, or a table of `value` and `hosts`. The table may leave the
    /// value to the secret's variable.
    fn add_secret(&mut self, name: &str, entry: &Value) -> Result<(), SettingsError> {
        let malformed = || SettingsError::Secret(name.to_owned());
        let members = match entry.as_table() {
            Some(table) => table.iter().map(|(key, value)| (key.as_str(), value)).collect(),
            None => vec![("value", entry)],
        };
        for member in members {
            match member {
                ("value", Value::String(value)) => self.secrets.set(name, value),
                ("hosts", Value::Array(hosts)) if !hosts.is_empty() => {
                    for host in hosts {
                        let host = host.as_str().filter(|host| !host.contains('/'));
                        self.secrets.allow(name, host.ok_or_else(malformed)?);
                    }
                }
                _ => return Err(malformed()),
            }
        }
        Ok(())
    }
}

/// The TOML parser's own message quotes the line, which may hold a secret, so only the line's
/// number is kept.
fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    text.parse().map_err(|error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        SettingsError::Toml { line, message: error.message().to_owned() }
    })
}
