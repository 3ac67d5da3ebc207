//! Finds and reads the files that the settings and the command line name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use triplewire_engine::rules::RuleDocument;
use url::Url;
use walkdir::WalkDir;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: the file is not UTF-8; save it as UTF-8", .0.display())]
    NotUtf8(PathBuf),
    #[error(transparent)]
    Folder(#[from] walkdir::Error),
}

impl FileError {
    /// Returns a function for `map_err` that adds the file's path to an I/O error.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

/// Reads a UTF-8 file, without its byte order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = fs::read(path).map_err(FileError::at(path))?;
    let text = String::from_utf8(bytes).map_err(|_| FileError::NotUtf8(path.to_owned()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Lists the named files, and the files in the named folders whose names end in `suffix`. A file
/// that is reached in several ways is listed once.
pub fn find(paths: &[PathBuf], suffix: &str) -> Result<Vec<PathBuf>, FileError> {
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    for root in paths {
        fs::metadata(root).map_err(FileError::at(root))?;
        // Editors keep lock and swap files under hidden names, often as links to nothing.
        let is_hidden = |path: &Path| {
            path != root
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_hidden(entry.path())) {
            let entry = match entry {
                Err(error) if error.path().is_some_and(is_hidden) => continue,
                entry => entry?,
            };
            let is_wanted = entry.depth() == 0
                || entry.file_name().to_string_lossy().to_lowercase().ends_with(suffix);
            if is_wanted
                && !entry.file_type().is_dir()
                && seen.insert(entry.path().canonicalize().unwrap_or(entry.path().into()))
            {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

/// Reads the named rule files, and the `*.ttl` files in the named folders.
pub fn rule_sources(paths: &[PathBuf]) -> Result<Vec<RuleDocument>, FileError> {
    find(paths, ".ttl")?.iter().map(|path| Ok(rule_source(path, read_text(path)?))).collect()
}

/// Makes a source of rules whose base IRI is the URL of the file.
pub fn rule_source(path: &Path, text: String) -> RuleDocument {
    let base = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
    RuleDocument {
        name: path.display().to_string(),
        base: base.map(String::from).unwrap_or_default(),
        text,
        is_file: true,
    }
}
