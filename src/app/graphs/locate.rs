//! Which file holds the graph of a level and a class.

use std::path::{Path, PathBuf};

use super::owner::{LevelId, Owner, real_folder};
use super::parsed::ParsedFile;
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::files;
use crate::app::sources::Sources;

/// The folder of waypoint files, within a project's folder.
const FOLDER: &str = "waypoints";

#[derive(Default)]
pub struct Location {
    /// Empty if the session was given neither a waypoint file nor a project.
    pub path: PathBuf,
    /// `None` if there is no file yet.
    pub parsed: Option<ParsedFile>,
    /// Where a save goes instead, if `path` belongs to a copy of this level.
    pub own_path: Option<PathBuf>,
    /// The paths that were tried first, but belong to another level or class. An older draft may be named after one.
    pub skipped_paths: Vec<PathBuf>,
}

/// The class whose graph is looked for.
#[derive(Clone, Copy)]
pub enum WantedClass<'a> {
    /// Whichever class the level's first file is for.
    Any,
    Main(&'a str),
    /// A further class, and the main class's file, which the two cannot share.
    Additional(&'a str, &'a Path),
}

impl Location {
    fn at(path: PathBuf) -> Result<Self, Error> {
        Ok(Self { parsed: ParsedFile::read_if_exists(&path)?, path, ..Self::default() })
    }

    /// The file that was named, or else the level's. Two levels with one name never get the same file.
    pub fn find(
        sources: &Sources,
        level: &LevelId,
        wanted: WantedClass,
        console: &mut Console,
    ) -> Result<Self, Error> {
        let is_additional = matches!(wanted, WantedClass::Additional(..));
        if let Some(path) = sources.waypoints.clone() {
            return if is_additional { Self::for_class(path, wanted) } else { Self::at(path) };
        }
        let Some(folder) = sources.in_project(FOLDER) else { return Ok(Self::default()) };
        let stem = sources.level.file_stem().unwrap_or_default().to_string_lossy();
        let locate = |name: &str| Self::for_class(folder.join(format!("{name}.toml")), wanted);
        let default = locate(&stem)?;
        if default.owner(level) == Some(Owner::ThisLevel) {
            return Ok(default);
        }
        for name in tagged_names(&folder, &stem) {
            let tagged = locate(&name)?;
            if tagged.owner(level) == Some(Owner::ThisLevel) {
                return Ok(tagged.skipping(default));
            }
        }
        if default.is_free_for(level) {
            return Ok(default);
        }

        // The default file is another level's, so this level gets `NAME@FOLDER.toml`.
        let level_folder = real_folder(&sources.level);
        let tag = level_folder.file_name().unwrap_or_default().to_string_lossy().replace('.', "_");
        let mut own = locate(&format!("{stem}@{tag}"))?;
        let mut number = 1;
        while !own.is_free_for(level) {
            number += 1;
            own = locate(&format!("{stem}@{tag}-{number}"))?;
        }
        if own.parsed.is_some() {
            return Ok(own.skipping(default));
        }
        match default.owner(level) {
            Some(Owner::OtherLevel(other)) if !is_additional => console.note(&format!(
                "{} is the graph of {}, so this level's is {}",
                default.path.display(),
                other.display(),
                own.path.display()
            )),
            Some(Owner::LevelCopy) => return Ok(Self { own_path: Some(own.path), ..default }),
            _ => {}
        }
        Ok(own.skipping(default))
    }

    /// The file at `first`; or `NAME.CLASS.toml` beside it, if `first` is for another class.
    fn for_class(first: PathBuf, wanted: WantedClass) -> Result<Self, Error> {
        let first = Self::at(first)?;
        let (WantedClass::Main(class) | WantedClass::Additional(class, _)) = wanted else {
            return Ok(first);
        };
        let sibling =
            first.path.with_extension(format!("{}.toml", class.replace(std::path::is_separator, "_")));
        let is_first = match (first.parsed.as_ref().and_then(ParsedFile::native), wanted) {
            (Some(file), WantedClass::Additional(_, taken)) => file.class() == class && first.path != taken,
            (None, WantedClass::Additional(..)) => false,
            (Some(file), _) => file.class() == class,
            (None, _) => !sibling.exists(),
        };
        if is_first { Ok(first) } else { Ok(Self::at(sibling)?.skipping(first)) }
    }

    fn skipping(mut self, other: Self) -> Self {
        self.skipped_paths.extend(other.skipped_paths.into_iter().chain([other.path]));
        self
    }

    fn owner(&self, level: &LevelId) -> Option<Owner> {
        Some(level.find_owner(&self.path, &self.parsed.as_ref()?.level()))
    }

    fn is_free_for(&self, level: &LevelId) -> bool {
        !matches!(self.owner(level), Some(Owner::LevelCopy | Owner::OtherLevel(_)))
    }
}

/// The names such as `depot@old` that the folder's files begin with.
fn tagged_names(folder: &Path, stem: &str) -> Vec<String> {
    let tagged = |name: &String| {
        let (tag, _) = name.strip_prefix(stem)?.strip_prefix('@')?.split_once('.')?;
        Some(format!("{stem}@{tag}"))
    };
    let mut names: Vec<_> = files::names_in(folder).iter().filter_map(tagged).collect();
    names.dedup();
    names
}
