//! A world together with the files that it came from. Every command starts by opening one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::error::Error;
use super::graphs::{Graphs, LevelId, Location, Purpose, WantedClass};
use super::level_file;
use super::sources::{Sources, class_named};
use super::writer::Writer;
use crate::authoring::check::{self, CheckResult};
use crate::body::Physics;
use crate::bots::BotId;
use crate::formats::config::Config;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::nav::navcells::Navcells;
#[cfg(feature = "lua")]
use crate::picture::{self, Layer, Mark, Subject, View};
use crate::world::{ClassNav, World};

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
    /// How far a game's clock is ahead of the world's, which moves by whole ticks.
    pub unsimulated_seconds: f64,
    pub(super) graphs: Graphs,
}

impl Session {
    pub fn open(sources: Sources, purpose: Purpose, mut console: Console) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let (level, level_files) = level_file::read(&sources, &config, &mut console)?;
        Self::on(level, level_files, config, sources, purpose, console)
    }

    /// In the config's axes.
    pub fn of_triangles(
        sources: Sources,
        triangles: &[[[f64; 3]; 3]],
        console: Console,
    ) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let level = crate::formats::levels::level_from_triangles(triangles, &config.level)
            .map_err(|flaw| Error::in_file(&sources.level, flaw))?;
        Self::on(Arc::new(level), Vec::new(), config, sources, Purpose::Use, console)
    }

    fn on(
        level: Arc<Level>,
        level_files: Vec<PathBuf>,
        config: Config,
        sources: Sources,
        purpose: Purpose,
        mut console: Console,
    ) -> Result<Self, Error> {
        let level_id = LevelId::new(&level, (!level_files.is_empty()).then_some(&sources.level));
        let wanted = sources.class.as_deref().map_or(WantedClass::Any, WantedClass::Main);
        let location = Location::find(&sources, &level_id, wanted, &mut console)?;
        let class = match (&sources.class, &location.reading) {
            (Some(name), _) => name,
            (None, Some(reading)) => reading.class(&config)?.unwrap_or(level.default_class),
            (None, None) => level.default_class,
        };
        let mut world = World::new(class_nav_for(&level, &config, class)?, sources.seed);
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
            unsimulated_seconds: 0.0,
            graphs: Graphs::of(level_id),
        };
        session.protect_inputs();
        session.open_graph(location, purpose)?;
        session.open_classes_with_drafts();
        Ok(session)
    }

    pub(super) fn protect_inputs(&mut self) {
        if let Some(path) = self.sources.config_path() {
            self.writer.protect(&path, "config");
        }
        for path in &self.level_files {
            self.writer.protect(path, "level");
        }
    }

    /// The index of the class with this `name`; or else of `bot`'s class; or else of the main class.
    pub fn class_for(&mut self, name: Option<&str>, bot: Option<BotId>) -> Result<usize, Error> {
        match (name, bot) {
            (Some(name), _) => self.class_index(name),
            (None, Some(id)) => self.world.class_of(id).ok_or(Error::UnknownBot(id)),
            (None, None) => Ok(0),
        }
    }

    /// The index of a class, which is set up and given its graph on first use.
    pub fn class_index(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.world.class_index(name) {
            return Ok(index);
        }
        let class_nav = class_nav_for(&self.world.level, &self.config, name)?;
        let location = self.locate_second_class(name)?;
        let index = self.world.classes.len();
        self.world.classes.push(class_nav);
        if let Err(failure) = self.open_graph(location, Purpose::Use) {
            self.world.classes.pop();
            return Err(failure);
        }
        Ok(index)
    }

    /// Makes the saves that were waiting. Fails if anything that was to be written is not.
    pub fn finish(&mut self) -> Result<(), Error> {
        let saved = self.flush_saves();
        let written = self.writer.check_failures();
        let lost = (0..self.world.classes.len()).find_map(|class| self.draft_failure(class));
        saved.and(written).and(
            lost.map_or(Ok(()), |why| {
                Err(Error::InvalidRequest(format!("the unsaved edits are lost: {why}")))
            }),
        )
    }

    /// Says which of the level's fixtures cannot work.
    pub fn warn_of_broken_fixtures(&mut self) {
        for (_, fault) in &self.world.level.fixtures.faults {
            self.console.warn(format!("{}: {fault}", self.sources.level.display()));
        }
    }

    /// Checks a class's graph, and that its file is this level's.
    pub fn check(&mut self, class: usize, starts: &[Vec3]) -> Result<CheckResult, Error> {
        let router = self.world.classes[class].router();
        let mut findings = check::check(router, starts, self.sources.seed).map_err(Error::InvalidRequest)?;
        findings.problems.splice(..0, self.file_problems(class));
        findings.problems.sort_by_key(|problem| problem.kind);
        Ok(findings)
    }

    pub fn warn_of_unseen_end(&mut self, pos: Vec3) {
        let place = self.world.level.frame.format_position(pos);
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
    ) -> Result<(), Error> {
        let format = picture::Format::of(path).map_err(Error::InvalidRequest)?;
        if field.is_none() && matches!(layer, Layer::Sight | Layer::Arrows) {
            return Err(Error::InvalidRequest("that layer shows a flow field: use it with `route --via flow`, or give `draw.picture` a `field`".into()));
        } else if layer != Layer::Waypoints {
            self.world.classes[class].nav.grid()?;
        }
        let title = self.sources.level.file_name().unwrap_or_default().to_string_lossy();
        let (world, marks) = (&self.world, &self.marks);
        let subject = Subject {
            title: &title,
            world,
            class_nav: &world.classes[class],
            layer,
            routes,
            trail,
            findings,
            field,
            marks,
        };
        let bytes = picture::draw(&subject, format).map_err(Error::InvalidRequest)?;
        self.writer.write(path, &bytes, picture::is_signed, &mut self.console)
    }
}

pub fn physics_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Physics, Error> {
    Ok(Physics::new(level.clone(), class_named(config, class)?, 1.0 / config.sim.tick_rate))
}

pub fn class_nav_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<ClassNav, Error> {
    Ok(ClassNav::new(Navcells::new(physics_for(level, config, class)?)?, config.tuning()))
}
