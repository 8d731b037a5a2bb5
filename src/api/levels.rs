//! Opening a world, and going on to the next level.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::options::Options;
use super::world::{Runtime, World};
use crate::app::commands::checks::Point;
use crate::app::{Console, Error, OpenMode, Repeatable, Session, Sources, files};

/// A level for [`World::load_level`].
#[derive(Clone, Debug)]
pub struct NextLevel<'a> {
    pub(crate) path: PathBuf,
    pub(crate) triangles: Option<&'a [[Point; 3]]>,
    pub(crate) waypoints: Option<PathBuf>,
    pub(crate) class: Option<String>,
}

impl<'a> NextLevel<'a> {
    /// A file, as [`World::open`] reads.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), triangles: None, waypoints: None, class: None }
    }

    /// Triangles, as [`World::from_triangles`] takes.
    pub fn triangles(name: &str, triangles: &'a [[Point; 3]]) -> Self {
        Self { triangles: Some(triangles), ..Self::file(name) }
    }

    /// The level's waypoint file. By default it is the project's; or for the first level, the one that the world was opened with.
    pub fn waypoints(self, path: impl AsRef<Path>) -> Self {
        Self { waypoints: Some(path.as_ref().into()), ..self }
    }

    /// By default, the class that the world was opened with, if one was named.
    pub fn class(self, name: &str) -> Self {
        Self { class: Some(name.into()), ..self }
    }
}

impl World {
    /// Reads a level of any format that the `waypost` program does.
    ///
    /// ```
    /// let options = waypost::Options::default().waypoints("waypoints/depot.toml");
    /// let world = waypost::World::open("maps/depot.gltf", options)?;
    /// let route = world.route([9.0, 0.0, 23.0], [19.0, 3.2, 2.5])?;
    /// assert_eq!(route.points.last(), Some(&[19.0, 3.2, 2.5]));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn open(level: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        Self::with_first_level(NextLevel::file(level), options)
    }

    /// A level of solid triangles, which have Y up unless the config says otherwise. `name` stands for the level's file name.
    pub fn from_triangles(name: &str, triangles: &[[Point; 3]], options: Options) -> Result<Self, Error> {
        Self::with_first_level(NextLevel::triangles(name, triangles), options)
    }

    fn with_first_level(level: NextLevel, mut options: Options) -> Result<Self, Error> {
        options.sources.level.clone_from(&level.path);
        let level = NextLevel { waypoints: options.sources.waypoints.clone(), ..level };
        let runtime = open_runtime(level, &options, options.console())?;
        prepare(&runtime, &options);
        if let Some(path) = &options.trace {
            runtime.session().start_trace(path, Repeatable::No)?;
        }
        Ok(Self::new(runtime, options))
    }

    /// Goes on to another level, as if the world had been opened on it: the bots, the obstructions and all of the
    /// script's state are gone, the time is 0, and the script starts again. The game's functions and the viewer stay.
    /// No id is given out twice. If the level cannot be opened, the old one carries on.
    ///
    /// ```
    /// use waypost::{NextLevel, Options, World};
    ///
    /// let mut world = World::open("maps/harbour.gltf", Options::default())?;
    /// world.load_level(NextLevel::file("maps/depot.gltf").waypoints("waypoints/depot.toml"))?;
    /// assert!(!world.route([9.0, 0.0, 23.0], [19.0, 3.2, 2.5])?.ids.is_empty());
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn load_level(&mut self, level: NextLevel) -> Result<(), Error> {
        // The next level may be this one again, and has to find what has been recorded.
        self.runtime.stop_recording();
        if let Err(error) = self.runtime.session().flush_saves() {
            self.runtime.session().console.error(error);
        }
        let mut console = self.options.console();
        console.relay = self.runtime.session().console.relay.as_ref().map(|_| Vec::new());
        let first = &self.options.sources;
        let first_waypoints =
            first.waypoints.clone().filter(|_| files::is_same_file(&first.level, &level.path));
        let level = NextLevel { waypoints: level.waypoints.or(first_waypoints), ..level };
        let next = open_runtime(level, &self.options, console)?;
        #[cfg(feature = "lua")]
        next.check_script()?;
        prepare(&next, &self.options);
        #[cfg(feature = "lua")]
        self.scripting.hand_over(&self.runtime, &next)?;
        next.session().take_over_from(&mut self.runtime.session());
        self.runtime = next;
        self.level_count += 1;
        if let Some(path) = &self.options.trace {
            let session = &mut self.runtime.session();
            if let Err(error) = session.start_trace(&numbered(path, self.level_count), Repeatable::No) {
                session.console.error(error);
            }
        }
        if let Some(observer) = &mut self.observer {
            observer.level_changed(&self.runtime);
        }
        Ok(())
    }
}

fn open_runtime(level: NextLevel, options: &Options, mut console: Console) -> Result<Runtime, Error> {
    let NextLevel { path, triangles, waypoints, class } = level;
    let class = class.or(options.sources.class.clone());
    let sources = Sources { level: path, waypoints, class, ..options.sources.clone() };
    check_paths(&sources, &mut console)?;
    let session = match triangles {
        Some(triangles) => Session::from_triangles(sources, triangles, console)?,
        None => Session::open(sources, OpenMode::Use, console)?,
    };
    if let (Some(script), Some(_)) = (&options.script, &options.trace) {
        // A run that cannot start must leave the last trace alone.
        files::read(script)?;
    }

    let runtime = Runtime::new(session, options.script.as_deref())?;
    #[cfg(feature = "lua")]
    for (key, value) in &options.args {
        runtime.set_arg(key, value)?;
    }
    Ok(runtime)
}

fn prepare(runtime: &Runtime, options: &Options) {
    if !options.is_lazy {
        runtime.session().prepare();
    }
}

/// Catches a slip in the paths that need not lead to a file.
fn check_paths(sources: &Sources, console: &mut Console) -> Result<(), Error> {
    let missing = |path: &Path| files::io_error(path, "read", &ErrorKind::NotFound.into());
    if let Some(folder) = sources.project.as_ref().filter(|folder| !folder.join(".").is_dir()) {
        return Err(missing(folder));
    }
    match sources.waypoints.as_ref().filter(|path| !path.exists()) {
        // Nothing could ever make the file.
        Some(path) if sources.is_frozen => return Err(missing(path)),
        Some(path) => console.note(&format!("there is no {} yet, so the graph is empty", path.display())),
        None => {}
    }
    Ok(())
}

/// A trace is of one level, so the second level of `match.trace` has `match.2.trace`.
fn numbered(path: &Path, number: u32) -> PathBuf {
    let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
    path.with_extension(format!("{number}{extension}"))
}
