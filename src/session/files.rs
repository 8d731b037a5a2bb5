//! Reading and writing whole files, with errors that name them.

use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use atomic_write_file::AtomicWriteFile;

use super::BadInput;
use crate::formats::limits::MOST_BYTES;
use crate::formats::text;

/// Enough of a file's state to tell that it has been saved since.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    Missing,
    Present { modified: Option<SystemTime>, created: Option<SystemTime>, bytes: u64 },
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        path.metadata().map_or(Self::Missing, |file| Self::Present {
            modified: file.modified().ok(),
            created: file.created().ok(),
            bytes: file.len(),
        })
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, BadInput> {
    let attempt = || {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        let length = file.metadata()?.len();
        if length <= MOST_BYTES {
            bytes.reserve_exact(length as usize);
            // A pipe has no length to go by.
            file.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        }
        match length.max(bytes.len() as u64) {
            ..=MOST_BYTES => Ok(bytes),
            _ => Err(io::Error::other(format!("it is past the limit of {MOST_BYTES} bytes"))),
        }
    };
    attempt().map_err(|error| failure(path, "read", &error))
}

pub fn read_text(path: &Path) -> Result<String, BadInput> {
    Ok(text::decode(&read(path)?))
}

/// Makes the folder if need be. Whenever the process dies, the file is the old one or the new.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), BadInput> {
    let attempt = || {
        // Renaming over a symbolic link would replace the link instead of the file behind it.
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
        target.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().map_err(|error| failure(path, "write", &error))
}

pub fn failure(path: &Path, verb: &str, error: &io::Error) -> BadInput {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "no such file".into() } else { error.to_string() };
    BadInput(format!("{}: cannot {verb} it: {cause}", path.display()))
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
    let plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    plain.then_some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
}

/// A path with more on the end of its name.
pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// The path itself if nothing is there, or else the first of `name-2.ext`, `name-3.ext` and so on.
pub fn unused(path: &Path) -> PathBuf {
    let (stem, extension) = (path.with_extension(""), path.extension().unwrap_or_default());
    let numbered =
        (2..).map(|number| with_ending(&stem, &format!("-{number}")).with_added_extension(extension));
    [path.to_owned()].into_iter().chain(numbered).find(|path| !path.exists()).unwrap_or_default()
}
