//! Numbered names for the files that are kept beside another.

use std::path::{Path, PathBuf};

use crate::app::files;

/// Names such as `depot.backup.toml`, `depot.backup-2.toml` and so on.
pub struct Series {
    folder: PathBuf,
    stem: String,
    ending: String,
}

impl Series {
    /// The path itself is the first.
    pub fn starting_at(path: &Path) -> Self {
        let ending = path.extension().map(|ending| format!(".{}", ending.to_string_lossy()));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { folder: path.with_file_name(""), stem, ending: ending.unwrap_or_default() }
    }

    /// Waypoint files that go with the one at `path`.
    pub fn of_graphs(path: &Path, label: &str) -> Self {
        let is_toml = path.extension().is_some_and(|ending| ending == "toml");
        let stem = if is_toml { path.with_extension("") } else { path.to_owned() };
        Self::starting_at(&files::with_suffix(&stem, &format!(".{label}.toml")))
    }

    /// The label comes last, so that no game takes a copy for one of its files.
    pub fn of_copies(path: &Path, label: &str) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self { folder: path.with_file_name(""), stem: format!("{name}.{label}"), ending: String::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn in_folder(self, folder: PathBuf) -> Self {
        Self { folder, ..self }
    }

    /// Those that exist, oldest first.
    pub fn existing(&self) -> Vec<PathBuf> {
        self.numbers().into_iter().map(|number| self.path(number)).collect()
    }

    /// The names after the newest that exists.
    pub fn unused(&self) -> impl Iterator<Item = PathBuf> {
        let newest = self.numbers().pop().unwrap_or(0);
        (newest + 1..).map(|number| self.path(number))
    }

    fn path(&self, number: u64) -> PathBuf {
        let Self { folder, stem, ending } = self;
        folder.join(if number == 1 { format!("{stem}{ending}") } else { format!("{stem}-{number}{ending}") })
    }

    fn numbers(&self) -> Vec<u64> {
        let number_of = |name: &String| {
            let middle = name.strip_prefix(&self.stem)?.strip_suffix(&self.ending)?;
            let number: u32 = if middle.is_empty() { 1 } else { middle.strip_prefix('-')?.parse().ok()? };
            Some(u64::from(number)).filter(|&number| number > 0 && self.path(number).ends_with(name))
        };
        let mut numbers: Vec<_> = files::names_in(&self.folder).iter().filter_map(number_of).collect();
        numbers.sort_unstable();
        numbers
    }
}
