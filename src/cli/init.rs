//! `triplewire init`: a first rule, its test and a settings file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::Outcome;
use crate::config::files::FileError;

const FILES: [(&str, &str); 3] = [
    ("triplewire.toml", include_str!("starter/triplewire.toml")),
    ("rules/orders.ttl", include_str!("starter/orders.ttl")),
    ("rules/orders.test.toml", include_str!("starter/orders.test.toml")),
];

pub fn init(folder: &Path) -> Outcome {
    let files = FILES.map(|(name, text)| (folder.join(name), text));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let path = path.display();
        return Err(format!("{path} exists, so nothing was written; name another folder").into());
    }
    let mut out = io::stdout();
    let rules = folder.join("rules");
    fs::create_dir_all(&rules).map_err(FileError::at(&rules))?;
    for (path, text) in &files {
        let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(FileError::at(path))?;
        writeln!(out, "wrote {}", path.strip_prefix(".").unwrap_or(path).display())?;
    }
    let location = if folder == "." { "here".into() } else { format!("in {}", folder.display()) };
    writeln!(
        out,
        "\nNext, {location}:\n  triplewire test rules\n  triplewire serve --config triplewire.toml"
    )?;
    Ok(true)
}
