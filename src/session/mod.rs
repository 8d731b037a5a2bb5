//! A world together with the files that it came from. Every command starts by opening one.

mod console;
pub mod files;
mod graph_file;
mod reopen;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use console::{Console, progress_bar};
pub use graph_file::Purpose;

use crate::body::Physics;
use crate::formats::config::Config;
use crate::formats::{self, Flaw};
use crate::geometry::{Vec3, amount};
use crate::grid::Ground;
use crate::level::Level;
use crate::picture::{self, Mark, Subject};
use crate::waypoints::{Navigator, Route};
use crate::world::World;
use graph_file::GraphFile;

pub const USUAL_CONFIG: &str = "config/waypost.toml";

/// Input that cannot be used, as a message that names the file, the place in it and the cause.
#[derive(Debug)]
pub struct BadInput(pub String);

impl BadInput {
    pub fn in_file(path: &Path, flaw: &Flaw) -> Self {
        Self(flaw.in_file(path.display()))
    }
}

/// What to open. Whatever is not given is the usual thing.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub level: PathBuf,
    pub waypoints: Option<PathBuf>,
    pub class: Option<String>,
    pub config: Option<PathBuf>,
    pub seed: u64,
}

pub struct Session {
    pub world: World,
    pub config: Config,
    pub sources: Sources,
    /// The level's file, and those that it refers to.
    pub level_files: Vec<PathBuf>,
    pub console: Console,
    /// What scripts have drawn.
    pub marks: Vec<Mark>,
    /// One for each of the world's navigators.
    graph_files: Vec<GraphFile>,
}

impl Session {
    pub fn open(sources: Sources, purpose: Purpose, mut console: Console) -> Result<Self, BadInput> {
        let config = read_config(&sources)?;
        let (level, level_files) = read_level(&sources.level, &config)?;
        let mut file = GraphFile::find(&sources, sources.class.as_deref())?;
        let class = match &sources.class {
            Some(name) => name.clone(),
            None => file.class(&config)?.unwrap_or(level.usual_class).to_owned(),
        };
        let mut navigator = navigator_for(&level, &config, &class)?;
        file.open_into(&mut navigator, purpose, &mut console)?;
        Ok(Self {
            world: World::new(navigator, sources.seed),
            config,
            sources,
            level_files,
            console,
            marks: Vec::new(),
            graph_files: vec![file],
        })
    }

    /// The index of a class's navigator, which is set up and given its graph on first use.
    pub fn class_index(&mut self, name: &str) -> Result<usize, BadInput> {
        if let Some(index) = self.world.class_index(name) {
            return Ok(index);
        }
        let mut navigator = navigator_for(&self.world.level, &self.config, name)?;
        let mut file = self.graph_files[0].for_second_class(&self.sources, name)?;
        file.open_into(&mut navigator, Purpose::Use, &mut self.console)?;
        self.world.navigators.push(navigator);
        self.graph_files.push(file);
        Ok(self.graph_files.len() - 1)
    }

    /// Where the config is, or would be.
    pub fn config_path(&self) -> &Path {
        self.sources.config.as_deref().unwrap_or(Path::new(USUAL_CONFIG))
    }

    /// A path that the config gives.
    pub fn beside_config(&self, path: &str) -> PathBuf {
        self.config_path().with_file_name("").join(path)
    }

    pub fn graph_path(&self, class: usize) -> &Path {
        &self.graph_files[class].path
    }

    /// Saves a class's graph to its own file, or to `path`.
    pub fn save(&mut self, class: usize, path: Option<&Path>) -> Result<(), BadInput> {
        let (own, navigator) = (&mut self.graph_files[class], &mut self.world.navigators[class]);
        match path.filter(|&path| path != own.path) {
            Some(path) => GraphFile::at(path.into())?.save(navigator, &mut self.console),
            None => own.save(navigator, &mut self.console),
        }
    }

    /// Takes up what someone else has saved in a class's file. False if that is nothing new.
    pub fn sync_graph(&mut self, class: usize) -> Result<bool, BadInput> {
        self.graph_files[class].sync(&mut self.world.navigators[class], &mut self.console)
    }

    /// Asks for a save that may wait a moment, so that a run of changes is written once.
    pub fn save_soon(&mut self, class: usize) {
        self.graph_files[class].save_wanted = true;
    }

    /// Makes the saves that were asked for: those that are due, or all of them.
    pub fn flush_saves(&mut self, all: bool) -> Result<(), BadInput> {
        let is_due = |file: &GraphFile| file.save_wanted && (all || file.is_rested());
        (0..self.graph_files.len()).try_for_each(|class| {
            if is_due(&self.graph_files[class]) { self.save(class, None) } else { Ok(()) }
        })
    }

    /// Replaces a class's graph with what its own file, or `path`, now holds.
    pub fn load(&mut self, class: usize, path: Option<&Path>) -> Result<(), BadInput> {
        let own = &mut self.graph_files[class];
        let mut file = GraphFile::at(path.unwrap_or(&own.path).into())?;
        file.load_into(&mut self.world.navigators[class], &mut self.console)?;
        if file.path == own.path {
            *own = file;
        }
        Ok(())
    }

    /// Says, once, why a class has no graph. Called when one is first needed.
    pub fn warn_if_no_graph(&mut self, class: usize) {
        if self.world.navigators[class].graph.is_empty() {
            let why = self.graph_files[class].why_empty();
            self.console.warn_once(&why, || format!("the graph is empty: {why}"));
        }
    }

    pub fn warn_of_unseen_end(&mut self, pos: Vec3) {
        let place = self.world.level.frame.show(pos);
        self.console.warn_once(&place, || {
            format!("no waypoint is in sight and a straight walk from {place}; using the nearest unseen one")
        });
    }

    /// Draws a class's floors and graph, the bots and the marks, with `routes` and a walk's `trail`.
    pub fn draw(&self, path: &Path, class: usize, routes: &[Route], trail: &[Vec3]) -> Result<(), BadInput> {
        let format = picture::Format::of(path).map_err(BadInput)?;
        let title = self.sources.level.file_name().unwrap_or_default().to_string_lossy();
        let subject = Subject {
            title: &title,
            world: &self.world,
            navigator: &self.world.navigators[class],
            routes,
            trail,
            marks: &self.marks,
        };
        files::write(path, &picture::draw(&subject, format).map_err(BadInput)?)
    }
}

fn read_config(sources: &Sources) -> Result<Config, BadInput> {
    let path = sources.config.as_deref().or(Some(Path::new(USUAL_CONFIG)).filter(|path| path.exists()));
    let text = path.map(files::read_text).transpose()?.unwrap_or_default();
    Config::read(&text).map_err(|flaw| BadInput::in_file(path.unwrap_or(Path::new(USUAL_CONFIG)), &flaw))
}

/// Also gives the files that it was read from.
fn read_level(path: &Path, config: &Config) -> Result<(Arc<Level>, Vec<PathBuf>), BadInput> {
    let read_from = RefCell::new(vec![path.to_owned()]);
    let companion = |name: &str| {
        let path = path.with_file_name("").join(name);
        read_from.borrow_mut().push(path.clone());
        files::read(&path).map_err(|BadInput(why)| why)
    };
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let level = formats::read_level(&files::read(path)?, &extension, &config.level, &companion);
    Ok((Arc::new(level.map_err(|flaw| BadInput::in_file(path, &flaw))?), read_from.take()))
}

fn navigator_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Navigator, BadInput> {
    let physics =
        Physics::new(level.clone(), config.class(class).map_err(BadInput)?, 1.0 / config.sim.tick_rate);
    let ground = Ground::new(physics).map_err(|too_large| {
        BadInput(format!(
            "the level spans {}, too far for the class `{class}`: check `level.scale`, or give the class a `cell` of at least {}",
            level.show_bounds(),
            amount(too_large.smallest_cell / config.level.scale + 0.01)
        ))
    })?;
    Ok(Navigator::new(ground, config.tuning()))
}
