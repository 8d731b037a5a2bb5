//! A world together with the files that it came from. Every command starts by opening one.

mod console;
pub mod files;
mod graph_file;
mod import;
mod inquiry;
mod level_file;
mod reopen;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use console::{Console, progress_bar};
pub use graph_file::Purpose;
pub use import::holds_waypoints;
pub use inquiry::{Finding, Question};
pub use transcript::{Tone, Transcript};

use crate::body::{Class, Physics};
use crate::check::{self, Findings, Kind, Problem};
use crate::formats::Flaw;
use crate::formats::config::Config;
use crate::geometry::Vec3;
use crate::grid::{Ground, TooLarge};
use crate::level::Level;
#[cfg(feature = "lua")]
use crate::picture::{self, Layer, Mark, Subject, View};
use crate::waypoints::{Graph, Navigator};
use crate::world::World;
use graph_file::GraphFile;

pub const USUAL_CONFIG: &str = "config/waypost.toml";

/// Input that cannot be used, as a message that names the file, the place in it and the cause.
#[derive(Debug)]
pub struct BadInput(pub String);

impl From<TooLarge> for BadInput {
    fn from(TooLarge(why): TooLarge) -> Self {
        Self(why)
    }
}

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
    /// Whether a level whose file leaves something unclear is opened with a warning, to be looked at.
    pub is_for_viewing: bool,
}

pub struct Session {
    pub world: World,
    pub config: Config,
    pub sources: Sources,
    /// The level's file, and those that it refers to.
    pub level_files: Vec<PathBuf>,
    pub console: Console,
    /// What scripts have drawn.
    #[cfg(feature = "lua")]
    pub marks: Vec<Mark>,
    /// One for each of the world's navigators.
    graph_files: Vec<GraphFile>,
}

impl Session {
    pub fn open(sources: Sources, purpose: Purpose, mut console: Console) -> Result<Self, BadInput> {
        let config = read_config(&sources)?;
        let (level, level_files) = level_file::read(&sources, &config, &mut console)?;
        Self::on(level, level_files, config, sources, purpose, console)
    }

    /// In the config's axes.
    pub fn of_triangles(sources: Sources, triangles: &[[[f64; 3]; 3]]) -> Result<Self, BadInput> {
        let config = read_config(&sources)?;
        let level = crate::formats::level_of_triangles(triangles, &config.level)
            .map_err(|flaw| BadInput::in_file(&sources.level, &flaw))?;
        Self::on(Arc::new(level), Vec::new(), config, sources, Purpose::Use, Console::default())
    }

    fn on(
        level: Arc<Level>,
        level_files: Vec<PathBuf>,
        config: Config,
        sources: Sources,
        purpose: Purpose,
        mut console: Console,
    ) -> Result<Self, BadInput> {
        let mut file = GraphFile::find(&sources, sources.class.as_deref())?;
        let class = match &sources.class {
            Some(name) => name.clone(),
            None => file.class(&config)?.unwrap_or(level.usual_class).to_owned(),
        };
        let mut navigator = navigator_for(&level, &config, &class)?;
        file.open_into(&mut navigator, purpose, &mut console)?;
        let mut world = World::new(navigator, sources.seed);
        world.set_pushing(config.crowd.pushing);
        Ok(Self {
            world,
            config,
            sources,
            level_files,
            console,
            #[cfg(feature = "lua")]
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

    pub fn has_unsaved_edits(&self, class: usize) -> bool {
        self.graph_files[class].is_behind(&self.world.navigators[class])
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

    /// Says which of the level's fixtures cannot work.
    pub fn warn_of_faults(&mut self) {
        for (_, fault) in &self.world.level.fixtures.faults {
            self.console.warn(&format!("{}: {fault}", self.sources.level.display()));
        }
    }

    pub fn check_writable(&self, class: usize) -> Result<(), BadInput> {
        self.graph_files[class].check_writable()
    }

    /// Checks a class's graph, and that its file is this level's.
    pub fn check(&mut self, class: usize, starts: &[Vec3]) -> Result<Findings, BadInput> {
        let navigator = &mut self.world.navigators[class];
        let mut findings = check::check(navigator, starts, self.sources.seed).map_err(BadInput)?;
        let pos = navigator.graph.waypoints().next().map_or(Vec3::ZERO, |waypoint| waypoint.pos);
        let stale = self.graph_files[class].why_stale().map(|message| Problem {
            kind: Kind::OtherLevel,
            message,
            pos,
        });
        findings.problems.splice(..0, stale);
        Ok(findings)
    }

    pub fn warn_of_unseen_end(&mut self, pos: Vec3) {
        let place = self.world.level.frame.show(pos);
        self.console.warn_once(&place, || {
            format!("no waypoint is in sight and a straight walk from {place}; using the nearest unseen one")
        });
    }

    /// Draws a class's floors, the bots and the marks, with what the view adds.
    #[cfg(feature = "lua")]
    pub fn draw(
        &mut self,
        path: &Path,
        View { class, layer, routes, trail, findings, field }: View,
    ) -> Result<(), BadInput> {
        let format = picture::Format::of(path).map_err(BadInput)?;
        if field.is_none() && matches!(layer, Layer::Sight | Layer::Arrows) {
            return Err(BadInput("that layer shows a flow field: use it with `route --via flow`, or give `draw.picture` a `field`".into()));
        } else if layer != Layer::Waypoints {
            self.world.navigators[class].grid()?;
        }
        let title = self.sources.level.file_name().unwrap_or_default().to_string_lossy();
        let (world, marks) = (&self.world, &self.marks);
        let subject = Subject {
            title: &title,
            world,
            navigator: &world.navigators[class],
            layer,
            routes,
            trail,
            findings,
            field,
            marks,
        };
        files::write(path, &picture::draw(&subject, format).map_err(BadInput)?)
    }
}

/// The graph in `sources.waypoints` and its class, with no level.
pub fn read_graph_alone(sources: &Sources) -> Result<(Graph, Class), BadInput> {
    let (config, file) = (read_config(sources)?, GraphFile::find(sources, None)?);
    let name = sources.class.as_deref().map_or_else(|| file.class(&config), |name| Ok(Some(name)))?;
    let class = config.class(name.unwrap_or(file.usual_class())).map_err(BadInput)?;
    Ok((file.graph_alone(&class)?, class))
}

/// Refuses a path that holds anything but one of Waypost's waypoint files.
pub fn check_replaceable(path: &Path) -> Result<(), BadInput> {
    GraphFile::at(path.into())?.check_writable()
}

fn read_config(sources: &Sources) -> Result<Config, BadInput> {
    let path = sources.config.as_deref().or(Some(Path::new(USUAL_CONFIG)).filter(|path| path.exists()));
    let text = path.map(files::read_text).transpose()?.unwrap_or_default();
    Config::read(&text).map_err(|flaw| BadInput::in_file(path.unwrap_or(Path::new(USUAL_CONFIG)), &flaw))
}

fn navigator_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Navigator, BadInput> {
    let physics =
        Physics::new(level.clone(), config.class(class).map_err(BadInput)?, 1.0 / config.sim.tick_rate);
    Ok(Navigator::new(Ground::new(physics)?, config.tuning()))
}
