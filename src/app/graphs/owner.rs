//! Which level a waypoint file belongs to.

use std::path::{Component, Path, PathBuf};

use crate::app::files;
use crate::body::Class;
use crate::formats::waypoints::native::{Header, LevelLine, hash_text};
use crate::formats::waypoints::yapb::MapFile;
use crate::level::Level;
use crate::world::ClassNav;

/// A level, as a waypoint file knows it.
#[derive(Clone, Default)]
pub struct LevelId {
    /// The level's real path. A level that was handed over as triangles has none.
    path: Option<PathBuf>,
    /// A hash of the level's collision and fixtures, if they are known.
    hash: Option<u64>,
}

/// Whose graph a file holds.
#[derive(Clone, PartialEq)]
pub enum Owner {
    ThisLevel,
    /// A copy of this level at another path.
    LevelCopy,
    OtherLevel(PathBuf),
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
        let path = line.and_then(|line| line.path.as_ref()).map(|path| resolve(&real_folder(file), path));
        let hash = line.and_then(|line| u64::from_str_radix(line.hash.as_ref()?, 16).ok());
        Self { path, hash }
    }

    /// The name and the size by which YaPB and POD-Bot know the level. They are unknown for a map in an archive.
    pub fn map_file(&self) -> MapFile {
        let is_map = |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("bsp"));
        let path = self.path.as_deref().filter(is_map);
        MapFile {
            name: path.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into()),
            size: path.and_then(|path| path.metadata().ok()?.len().try_into().ok()),
        }
    }

    pub fn hash(&self) -> u64 {
        self.hash.unwrap_or(0)
    }

    /// A hash of the level and the body. While the hash is the same, a stored proof holds.
    pub fn fingerprint(&self, class: &Class) -> u64 {
        self.hash() ^ class.fingerprint()
    }

    /// The owner of the waypoint file at `file`, which names the level `named`.
    pub fn find_owner(&self, file: &Path, named: &Self) -> Owner {
        let has_same_hash = self.hash.is_some() && self.hash == named.hash;
        let owner_by_hash = if has_same_hash { Owner::ThisLevel } else { Owner::Unknown };
        let (Some(ours), Some(theirs)) = (&self.path, &named.path) else { return owner_by_hash };
        // A path may go on into an archive.
        let exists = theirs.ancestors().any(Path::is_file);
        let was_copied_for_us = is_named_after(file, ours) && !is_named_after(file, theirs);
        if files::is_same_file(ours, theirs) {
            Owner::ThisLevel
        } else if !exists || was_copied_for_us {
            owner_by_hash
        } else if has_same_hash {
            Owner::LevelCopy
        } else {
            Owner::OtherLevel(theirs.clone())
        }
    }

    /// The level that a save names in place of `named`. The old path stays if it leads to a copy, or we have none.
    pub fn in_place_of(&self, file: &Path, named: &Self) -> Self {
        let keeps_path = self.path.is_none() || self.find_owner(file, named) == Owner::LevelCopy;
        Self { path: if keeps_path { &named.path } else { &self.path }.clone(), hash: self.hash }
    }

    /// The header for a class's proved graph that goes in the file at `path`.
    pub fn header<'a>(&self, path: &Path, class_nav: &'a ClassNav) -> Header<'a> {
        let class = class_nav.class();
        let frame = class_nav.physics().level.frame;
        Header { frame, class, level: self.line_in(path), fingerprint: Some(self.fingerprint(class)) }
    }

    /// How the waypoint file at `file` names this level.
    pub fn line_in(&self, file: &Path) -> Option<LevelLine> {
        let path = self.path.as_ref().map(|path| relative(&real_folder(file), path));
        let hash = self.hash.map(hash_text);
        (path.is_some() || hash.is_some()).then_some(LevelLine { path, hash })
    }
}

/// Whether a file has the level's name, as in `depot.toml`, `depot.dog.toml` or `depot@old.toml`.
fn is_named_after(file: &Path, level: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = level.file_stem().unwrap_or_default().to_string_lossy();
    name.strip_prefix(&*stem).is_some_and(|rest| rest.starts_with(['.', '@']))
}

pub fn real_folder(file: &Path) -> PathBuf {
    files::destination(file).with_file_name("")
}

/// The path from `folder` to `path`, with forward slashes, so that a project moves between systems.
fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_string_lossy().into();
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.iter().skip(shared).map(|name| name.to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The folder is a real path, so `..` just removes a name, even if the folder does not exist yet.
fn resolve(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in Path::new(relative).components() {
        match part {
            Component::ParentDir => {
                path.pop();
            }
            other => path.push(other),
        }
    }
    path
}
