//! Reading whole files, with errors that name them; and where paths lead.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::error::Error;
use crate::formats::limits::MAX_BYTES;
use crate::formats::text;

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let attempt = || {
        let file = std::fs::File::open(path)?;
        let mut bytes = Vec::new();
        let length = file.metadata()?.len();
        if length <= MAX_BYTES {
            bytes.reserve_exact(length as usize);
            // A pipe has no length to go by.
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        }
        match length.max(bytes.len() as u64) {
            ..=MAX_BYTES => Ok(bytes),
            _ => Err(io::Error::other(format!("it is past the limit of {MAX_BYTES} bytes"))),
        }
    };
    attempt().map_err(|error| io_error(path, "read", &error))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(text::decode(&read(path)?))
}

pub fn io_error(path: &Path, action: &'static str, error: &io::Error) -> Error {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "no such file".into() } else { error.to_string() };
    Error::Io { path: path.into(), action, kind: error.kind(), cause }
}

pub fn stdout_error(error: &io::Error) -> Error {
    io_error(Path::new("standard output"), "write", error)
}

/// Where a path really leads, even if its last parts do not exist yet.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().as_encoded_bytes().contains(&0) {
        return None;
    }
    let path = std::path::absolute(path).ok()?;
    // A link that leads nowhere counts as existing, and so fails here: writing would follow it.
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    is_plain.then_some(dunce::canonicalize(existing).ok()?.components().chain(rest.components()).collect())
}

/// A path with more on the end of its name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The file that writing to `path` makes or replaces: as [`real_path`], but a link may lead to nothing yet.
pub fn destination(path: &Path) -> PathBuf {
    /// Linux gives up on a chain of links at the same length.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name(target);
    }
    real_path(&path).unwrap_or(path)
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // Hard links, and names that differ only in case, lead to one file by two real paths.
    destination(a) == destination(b)
        || a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The names in a folder, in order. A folder that cannot be read has none.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// A path or a name as one word of a command, for the system's usual shells.
pub fn shell_quote(word: impl AsRef<Path>) -> String {
    let text = word.as_ref().to_string_lossy();
    let harmless = if cfg!(windows) { r"/._-@=\:" } else { "/._-@=" };
    if !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || harmless.contains(letter)) {
        text.into()
    } else if cfg!(windows) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
