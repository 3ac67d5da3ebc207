//! Finds and reads the files that the command line names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use triplewire_engine::rules::Source;
use url::Url;
use walkdir::WalkDir;

/// Says which file an error is about.
pub fn about(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

pub fn read_text(path: &Path) -> Result<String, String> {
    let text = String::from_utf8(fs::read(path).map_err(about(path))?);
    let text =
        text.map_err(|_| format!("{}: the file is not UTF-8; save it as UTF-8", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Each file once: those named, and those in the named folders whose names have this ending.
pub fn find(paths: &[PathBuf], ending: &str) -> Result<Vec<PathBuf>, String> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        fs::metadata(path).map_err(about(path))?;
        // Editors keep lock and swap files under hidden names, often as links to nothing.
        let is_hidden = |own: &Path| {
            own != path
                && own.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_hidden(entry.path())) {
            let entry = match entry {
                Err(error) if error.path().is_some_and(is_hidden) => continue,
                entry => entry.map_err(|error| error.to_string())?,
            };
            let is_wanted = entry.depth() == 0
                || entry.file_name().to_string_lossy().to_lowercase().ends_with(ending);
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

pub fn rule_sources(paths: &[PathBuf]) -> Result<Vec<Source>, String> {
    find(paths, ".ttl")?.iter().map(|path| Ok(source(path, read_text(path)?))).collect()
}

pub fn source(path: &Path, text: String) -> Source {
    let base = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
    Source {
        name: path.display().to_string(),
        base: base.map(String::from).unwrap_or_default(),
        text,
        is_file: true,
    }
}
