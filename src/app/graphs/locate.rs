//! Which file holds the graph of a level and a class.

use std::path::{Path, PathBuf};

use super::owner::{LevelId, Owner};
use super::reading::Reading;
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::files;
use crate::app::sources::Sources;

/// Within a project's folder.
const FOLDER: &str = "waypoints";

#[derive(Default)]
pub struct Location {
    /// Empty if the session was given neither a waypoint file nor a project.
    pub path: PathBuf,
    /// `None` if there is no file yet.
    pub reading: Option<Reading>,
    /// For a file that is a twin level's: where this level's own goes, once it is saved.
    pub own_path: Option<PathBuf>,
    /// The names that it would have had, if others had not taken them. A draft from before then has one of those.
    pub passed_over: Vec<PathBuf>,
}

/// The class whose graph is looked for.
#[derive(Clone, Copy)]
pub enum WantedClass<'a> {
    /// Whichever the level's first file is for.
    Any,
    Main(&'a str),
    /// A further class, beside the main one whose file this is.
    Second(&'a str, &'a Path),
}

impl Location {
    pub fn at(path: PathBuf) -> Result<Self, Error> {
        Ok(Self { reading: Reading::of_file(&path)?, path, own_path: None, passed_over: Vec::new() })
    }

    /// The file that was named, or else the level's. Two levels with one name never get the same.
    pub fn find(
        sources: &Sources,
        level: &LevelId,
        wanted: WantedClass,
        console: &mut Console,
    ) -> Result<Self, Error> {
        match (&sources.waypoints, wanted) {
            (Some(path), WantedClass::Second(..)) => return Self::in_family(path.clone(), wanted),
            (Some(path), _) => return Self::at(path.clone()),
            (None, _) => {}
        }
        let Some(folder) = sources.in_project(FOLDER) else { return Ok(Self::default()) };
        let stem = sources.level.file_stem().unwrap_or_default().to_string_lossy();
        let family = |name: &str| Self::in_family(folder.join(format!("{name}.toml")), wanted);
        let usual = family(&stem)?;
        if usual.owner(level) == Some(Owner::ThisLevel) {
            return Ok(usual);
        }
        for name in tagged_names(&folder, &stem) {
            let tagged = family(&name)?;
            if tagged.owner(level) == Some(Owner::ThisLevel) {
                return Ok(tagged.instead_of(usual));
            }
        }
        if usual.is_free_for(level) {
            return Ok(usual);
        }

        let level_folder = files::destination(&sources.level).with_file_name("");
        let tag = level_folder.file_name().unwrap_or_default().to_string_lossy().replace('.', "_");
        let mut own = family(&format!("{stem}@{tag}"))?;
        let mut number = 1;
        while !own.is_free_for(level) {
            number += 1;
            own = family(&format!("{stem}@{tag}-{number}"))?;
        }
        match usual.owner(level) {
            Some(Owner::Another(other))
                if own.reading.is_none() && !matches!(wanted, WantedClass::Second(..)) =>
            {
                console.note(&format!(
                    "{} is the graph of {}, so this level's is {}",
                    usual.path.display(),
                    other.display(),
                    own.path.display()
                ))
            }
            Some(Owner::Twin) if own.reading.is_none() => {
                return Ok(Self { own_path: Some(own.path), ..usual });
            }
            _ => {}
        }
        Ok(own.instead_of(usual))
    }

    /// The file at `first`; or `NAME.CLASS.toml` beside it, if that is for another class.
    fn in_family(first: PathBuf, wanted: WantedClass) -> Result<Self, Error> {
        let first = Self::at(first)?;
        let (WantedClass::Main(class) | WantedClass::Second(class, _)) = wanted else { return Ok(first) };
        let sibling =
            first.path.with_extension(format!("{}.toml", class.replace(std::path::is_separator, "_")));
        let is_first = match (first.reading.as_ref().and_then(Reading::own), wanted) {
            (Some(file), WantedClass::Second(_, taken)) => file.class() == class && first.path != taken,
            (None, WantedClass::Second(..)) => false,
            (Some(file), _) => file.class() == class,
            (None, _) => !sibling.exists(),
        };
        if is_first { Ok(first) } else { Ok(Self::at(sibling)?.instead_of(first)) }
    }

    fn instead_of(mut self, other: Self) -> Self {
        self.passed_over.extend(other.passed_over.into_iter().chain([other.path]));
        self
    }

    fn owner(&self, level: &LevelId) -> Option<Owner> {
        Some(level.owner_of(&self.path, &self.reading.as_ref()?.level()))
    }

    fn is_free_for(&self, level: &LevelId) -> bool {
        !matches!(self.owner(level), Some(Owner::Twin | Owner::Another(_)))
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
