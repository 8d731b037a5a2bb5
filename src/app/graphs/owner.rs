//! Which level a waypoint file belongs to.

use std::path::{Component, Path, PathBuf};

use crate::app::files;
use crate::body::Class;
use crate::formats::waypoints::native::{LevelLine, hash_text};
use crate::level::Level;

/// A level, as a waypoint file knows it.
#[derive(Clone, Default)]
pub struct LevelId {
    /// Its real path. A level that was handed over as triangles has none.
    path: Option<PathBuf>,
    /// Of its collision and fixtures, if it has been read.
    hash: Option<u64>,
}

/// Whose graph a file holds.
#[derive(Clone, PartialEq)]
pub enum Owner {
    ThisLevel,
    /// A copy of this level at another path.
    Twin,
    Another(PathBuf),
    /// The file names no level that exists, and was not proved for this one.
    Unknown,
}

impl LevelId {
    pub fn new(level: &Level, path: Option<&Path>) -> Self {
        let hash = level.collision.geometry.fingerprint() ^ level.fixtures.fingerprint();
        Self { path: path.map(files::destination), hash: Some(hash) }
    }

    /// The level that the waypoint file at `file` names.
    pub fn named_in(file: &Path, line: Option<&LevelLine>) -> Self {
        let path = line.and_then(|line| line.path.as_ref()).map(|path| resolve(&folder_of(file), path));
        let hash = line.and_then(|line| u64::from_str_radix(line.hash.as_ref()?, 16).ok());
        Self { path, hash }
    }

    /// A hash of the level and the body. While it is the same, a stored proof holds.
    pub fn fingerprint(&self, class: &Class) -> u64 {
        self.hash.unwrap_or(0) ^ class.fingerprint()
    }

    /// Of the waypoint file at `file`, which names the level `named`.
    pub fn owner_of(&self, file: &Path, named: &Self) -> Owner {
        let is_alike = self.hash.is_some() && self.hash == named.hash;
        let without_path = if is_alike { Owner::ThisLevel } else { Owner::Unknown };
        let (Some(ours), Some(theirs)) = (&self.path, &named.path) else { return without_path };
        // A path may go on into an archive.
        let exists = theirs.ancestors().any(Path::is_file);
        let was_copied_for_us = is_named_after(file, ours) && !is_named_after(file, theirs);
        if files::is_same_file(ours, theirs) {
            Owner::ThisLevel
        } else if !exists || was_copied_for_us {
            without_path
        } else if is_alike {
            Owner::Twin
        } else {
            Owner::Another(theirs.clone())
        }
    }

    /// This level, to be named in place of `named`. That keeps its path if it is a twin, or we have none.
    pub fn in_place_of(&self, file: &Path, named: &Self) -> Self {
        let keeps_path = self.path.is_none() || self.owner_of(file, named) == Owner::Twin;
        Self { path: if keeps_path { &named.path } else { &self.path }.clone(), hash: self.hash }
    }

    /// How the waypoint file at `file` names this level.
    pub fn line_in(&self, file: &Path) -> Option<LevelLine> {
        let path = self.path.as_ref().map(|path| relative(&folder_of(file), path));
        let hash = self.hash.map(hash_text);
        (path.is_some() || hash.is_some()).then_some(LevelLine { path, hash })
    }
}

/// As in `depot.toml`, `depot.dog.toml` or `depot@old.toml`.
fn is_named_after(file: &Path, level: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = level.file_stem().unwrap_or_default().to_string_lossy();
    name.strip_prefix(&*stem).is_some_and(|rest| rest.starts_with(['.', '@']))
}

fn folder_of(file: &Path) -> PathBuf {
    files::destination(file).with_file_name("")
}

/// With forward slashes, so that a project moves between systems.
fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_string_lossy().into();
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.iter().skip(shared).map(|name| name.to_string_lossy());
    Vec::from_iter(up.chain(down)).join("/")
}

/// The folder is a real path, so `..` can be taken at its word, even if the folder does not exist yet.
fn resolve(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in Path::new(relative).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            other => path.push(other),
        }
    }
    path
}
