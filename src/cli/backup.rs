//! `triplewire backup` and `triplewire restore`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use super::remote::{self, Remote};
use super::{Failure, Outcome};
use crate::config::files::FileError;
use crate::disk;
use crate::settings::DEFAULT_DATA_DIRECTORY;
use crate::storage::backup;

#[derive(clap::Args)]
pub struct Backup {
    #[command(flatten)]
    server: remote::Options,
    /// The file to write. One that is there is replaced once the new backup is whole
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A file that `backup` wrote
    file: PathBuf,
    /// The data directory to make
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA_DIRECTORY)]
    data: PathBuf,
}

pub fn backup(Backup { server, to }: Backup) -> Outcome {
    if to.is_dir() {
        return Err(format!("{} is a directory; --to takes a file", to.display()).into());
    }
    let partial = to.with_added_extension("part");
    let outcome = server.run(async |server| {
        download(&server, &partial).await?;
        let commit = backup::check(BufReader::new(File::open(&partial)?))?;
        disk::rename(&partial, &to).map_err(FileError::at(&to))?;
        writeln!(io::stdout(), "saved commit {commit} to {}", to.display())?;
        Ok(true)
    });
    outcome.inspect_err(|_| _ = fs::remove_file(&partial))
}

async fn download(server: &Remote, path: &Path) -> Result<(), Failure> {
    let mut response =
        server.get("/-/api/backup").send().await.map_err(|error| server.unreachable(error))?;
    if !response.status().is_success() {
        return Err(server.refusal(response).await);
    }
    let mut file = disk::create_private(path).map_err(FileError::at(path))?;
    while let Some(chunk) = response.chunk().await.map_err(|error| server.unreachable(error))? {
        file.write_all(&chunk).map_err(FileError::at(path))?;
    }
    file.sync_all().map_err(FileError::at(path))?;
    Ok(())
}

pub fn restore(Restore { file, data }: Restore) -> Outcome {
    let input = BufReader::new(File::open(&file).map_err(FileError::at(&file))?);
    let commit = backup::restore(input, &data).map_err(|error| {
        format!("cannot restore {} into {}: {error}", file.display(), data.display())
    })?;
    writeln!(io::stdout(), "restored commit {commit} into {}", data.display())?;
    Ok(true)
}
