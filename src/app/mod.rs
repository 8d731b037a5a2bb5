//! A world together with the files that it came from. Every command starts by opening one.

mod checkpoint;
mod console;
pub mod files;
mod graphs;
mod import;
mod inquiry;
mod level_file;
mod reopen;
pub mod report;
#[cfg(feature = "viewer")]
pub mod token;
mod transcript;
pub mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use checkpoint::Checkpoint;
pub use console::{Console, progress_bar, stdout_failure};
pub use graphs::{Purpose, Standalone, Urgency};
pub use import::holds_waypoints;
pub use inquiry::{Finding, Question};
pub use transcript::Tone;

use crate::authoring::check::{self, Findings};
use crate::body::Physics;
use crate::formats::Flaw;
use crate::formats::config::Config;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::nav::navcells::{Ground, TooLarge};
#[cfg(feature = "lua")]
use crate::picture::{self, Layer, Mark, Subject, View};
use crate::waypoints::Navigator;
use crate::world::World;
use graphs::{Graphs, LevelId, Location, WantedClass};
use writer::Writer;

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

impl Sources {
    /// Where the config is, or would be.
    pub fn config_path(&self) -> &Path {
        self.config.as_deref().unwrap_or(Path::new(USUAL_CONFIG))
    }

    /// A path that the config gives.
    pub fn beside_config(&self, path: &str) -> PathBuf {
        self.config_path().with_file_name("").join(path)
    }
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
    pub writer: Writer,
    graphs: Graphs,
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
        let level = crate::formats::levels::level_of_triangles(triangles, &config.level)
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
        let level_id = LevelId::new(&level, (!level_files.is_empty()).then_some(&sources.level));
        let wanted = sources.class.as_deref().map_or(WantedClass::Any, WantedClass::Main);
        let location = Location::find(&sources, &level_id, wanted, &mut console)?;
        let class = match (&sources.class, &location.reading) {
            (Some(name), _) => name,
            (None, Some(reading)) => reading.class(&config)?.unwrap_or(level.usual_class),
            (None, None) => level.usual_class,
        };
        let mut world = World::new(navigator_for(&level, &config, class)?, sources.seed);
        world.set_pushing(config.crowd.pushing);
        let mut session = Self {
            world,
            config,
            sources,
            level_files,
            console,
            #[cfg(feature = "lua")]
            marks: Vec::new(),
            writer: Writer::default(),
            graphs: Graphs::of(level_id),
        };
        session.protect_inputs();
        session.open_graph(location, purpose)?;
        session.open_classes_with_drafts();
        Ok(session)
    }

    fn protect_inputs(&mut self) {
        self.writer.protect(self.sources.config_path(), "config");
        for path in &self.level_files {
            self.writer.protect(path, "level");
        }
    }

    /// The index of a class's navigator, which is set up and given its graph on first use.
    pub fn class_index(&mut self, name: &str) -> Result<usize, BadInput> {
        if let Some(index) = self.world.class_index(name) {
            return Ok(index);
        }
        let navigator = navigator_for(&self.world.level, &self.config, name)?;
        let location = self.locate_second_class(name)?;
        let index = self.world.navigators.len();
        self.world.navigators.push(navigator);
        if let Err(failure) = self.open_graph(location, Purpose::Use) {
            self.world.navigators.pop();
            return Err(failure);
        }
        Ok(index)
    }

    /// Makes the saves that were waiting. Fails if anything that was to be written is not.
    pub fn finish(&mut self) -> Result<(), BadInput> {
        let saved = self.flush_saves();
        let written = self.writer.check_failures();
        let lost = (0..self.world.navigators.len()).find_map(|class| self.draft_failure(class));
        saved
            .and(written)
            .and(lost.map_or(Ok(()), |why| Err(BadInput(format!("the unsaved edits are lost: {why}")))))
    }

    /// Says which of the level's fixtures cannot work.
    pub fn warn_of_faults(&mut self) {
        for (_, fault) in &self.world.level.fixtures.faults {
            self.console.warn(&format!("{}: {fault}", self.sources.level.display()));
        }
    }

    /// Checks a class's graph, and that its file is this level's.
    pub fn check(&mut self, class: usize, starts: &[Vec3]) -> Result<Findings, BadInput> {
        let navigator = &mut self.world.navigators[class];
        let mut findings = check::check(navigator, starts, self.sources.seed).map_err(BadInput)?;
        findings.problems.splice(..0, self.file_problems(class));
        findings.problems.sort_by_key(|problem| problem.kind);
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
        let bytes = picture::draw(&subject, format).map_err(BadInput)?;
        self.writer.write(path, &bytes, picture::is_own, &mut self.console)
    }
}

fn read_config(sources: &Sources) -> Result<Config, BadInput> {
    let path = sources.config.as_deref().or(Some(Path::new(USUAL_CONFIG)).filter(|path| path.exists()));
    let text = path.map(files::read_text).transpose()?.unwrap_or_default();
    Config::read(&text).map_err(|flaw| BadInput::in_file(path.unwrap_or(Path::new(USUAL_CONFIG)), &flaw))
}

fn physics_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Physics, BadInput> {
    Ok(Physics::new(level.clone(), config.class(class).map_err(BadInput)?, 1.0 / config.sim.tick_rate))
}

fn navigator_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Navigator, BadInput> {
    Ok(Navigator::new(Ground::new(physics_for(level, config, class)?)?, config.tuning()))
}
