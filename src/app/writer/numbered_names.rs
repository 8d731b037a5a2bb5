//! Numbered names for the files that are kept beside another.

use std::path::{Path, PathBuf};

use super::atomic::Lock;
use crate::app::error::Error;
use crate::app::files;

/// Names such as `depot.backup.toml`, `depot.backup-2.toml` and so on.
pub struct NumberedNames {
    pub folder: PathBuf,
    stem: String,
    extension: String,
}

impl NumberedNames {
    /// Names of which `path` itself is the first.
    pub fn starting_at(path: &Path) -> Self {
        let extension = path.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { folder: path.with_file_name(""), stem, extension: extension.unwrap_or_default() }
    }

    /// `NAME.LABEL.toml`, for waypoint files that go with the one at `path`.
    pub fn of_graphs(path: &Path, label: &str) -> Self {
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        let stem = if is_toml { path.with_extension("") } else { path.to_owned() };
        Self::starting_at(&files::with_suffix(&stem, &format!(".{label}.toml")))
    }

    /// `FILE.LABEL`. The label comes last, so that no game takes a copy for one of its files.
    pub fn of_copies(path: &Path, label: &str) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self { folder: path.with_file_name(""), stem: format!("{name}.{label}"), extension: String::new() }
    }

    /// The files that exist, oldest first.
    pub fn existing(&self) -> Vec<PathBuf> {
        self.numbers().into_iter().map(|number| self.path(number)).collect()
    }

    /// Locks the first name after the newest file that no other process is about to use.
    pub fn claim_next(&self) -> Result<(PathBuf, Lock), Error> {
        let mut number = self.numbers().pop().unwrap_or(0);
        loop {
            number += 1;
            let path = self.path(number);
            let lock = Lock::try_take(&path).map_err(|error| files::io_error(&path, "write", &error))?;
            if let Some(lock) = lock
                && path.symlink_metadata().is_err()
            {
                return Ok((path, lock));
            }
        }
    }

    fn path(&self, number: u64) -> PathBuf {
        let Self { folder, stem, extension } = self;
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        folder.join(format!("{stem}{suffix}{extension}"))
    }

    fn numbers(&self) -> Vec<u64> {
        let parse_number = |name: &String| {
            let suffix = name.strip_prefix(&self.stem)?.strip_suffix(&self.extension)?;
            let number: u32 = if suffix.is_empty() { 1 } else { suffix.strip_prefix('-')?.parse().ok()? };
            (number > 0 && self.path(number.into()).ends_with(name)).then_some(u64::from(number))
        };
        let mut numbers: Vec<_> = files::names_in(&self.folder).iter().filter_map(parse_number).collect();
        numbers.sort_unstable();
        numbers
    }
}
