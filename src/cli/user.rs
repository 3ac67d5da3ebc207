//! `triplewire user`: the first user, and the way back in when a password is lost.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Outcome;
use crate::http::accounts::{AccountError, Accounts, Right};
use crate::settings::DEFAULT_DATA_DIRECTORY;
use crate::storage::Directory;

#[derive(Args)]
pub struct Options {
    /// The server's data directory
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        default_value = DEFAULT_DATA_DIRECTORY,
        env = "TRIPLEWIRE_DATA"
    )]
    data: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Add a user. The password is asked for, or read from standard input
    Add {
        name: String,
        #[arg(long, value_delimiter = ',', default_value = "read,write,rules,sources,accounts")]
        rights: Vec<Right>,
    },
    /// Give a user a new password
    Password { name: String },
    /// Remove a user. Without the last one, the dataset is open again
    Remove { name: String },
    /// List the users and their rights
    List,
}

pub fn user(Options { data, command }: Options) -> Outcome {
    if !matches!(command, Command::Add { .. }) && !Directory::exists(&data) {
        return Err(format!("{} is no data directory", data.display()).into());
    }
    let help = "while a server runs, /-/api/users manages its users";
    let directory = Directory::open(&data).map_err(|error| {
        format!("cannot use the data directory {}: {error}\n{help}", data.display())
    })?;
    let accounts = Accounts::open(directory.accounts(), None)?;
    match command {
        Command::Add { name, rights } => accounts.change(|roster| {
            let rights = rights.into_iter().collect();
            roster.add_user(&name, &password()?, rights)
        })?,
        Command::Password { name } => accounts.change(|roster| {
            let user = roster.users.get_mut(&name).ok_or(AccountError::Missing(name.clone()))?;
            user.set_password(&password()?)
        })?,
        Command::Remove { name } => accounts.change(|roster| {
            roster.users.remove(&name).map(drop).ok_or(AccountError::Missing(name))
        })?,
        Command::List => {}
    }
    for (name, user) in &accounts.roster().users {
        let rights: Vec<_> = user.rights.iter().map(Right::to_string).collect();
        writeln!(io::stdout(), "{name}\t{}", rights.join(","))?;
    }
    Ok(true)
}

/// Asks for a password on a terminal, or else reads a line of standard input.
pub fn password() -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password("Password: ");
    }
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default())
}
