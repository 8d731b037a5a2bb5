//! A world together with the files that it came from. Every command starts by opening one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::error::{Error, survey_error};
use super::files::shell_quote;
use super::graphs::{
    self, DraftThrottle, GraphFile, GraphIo, GraphStore, LevelId, Location, OpenMode, WantedClass,
};
use super::level_file;
#[cfg(feature = "lua")]
use super::marks::Marks;
use super::sources::Sources;
use super::trace_stream::TraceStream;
use super::worker::{Worker, Workers};
use super::writer::Writer;
use crate::authoring::check::{self, CheckResult, Coverage};
use crate::body::Physics;
use crate::bots::BotId;
use crate::formats::config::Config;
use crate::geometry::Vec3;
use crate::level::{Level, Place};
use crate::nav::navcells::Navcells;
#[cfg(feature = "lua")]
use crate::picture::{self, PictureError, PictureFormat, Subject, View};
use crate::trace::{Header, Retention, Trace, Tracer};
use crate::world::{ClassNav, World};

pub struct Session {
    pub world: World,
    pub config: Config,
    pub sources: Sources,
    /// The level's file, and the files that it refers to.
    pub level_files: Vec<PathBuf>,
    pub console: Console,
    #[cfg(feature = "lua")]
    pub marks: Marks,
    pub tracer: Tracer,
    pub(super) trace_stream: Option<TraceStream>,
    /// Why the trace file ended before the run did.
    pub(super) trace_failure: Option<Error>,
    pub writer: Writer,
    pub workers: Workers,
    /// How far a game's clock is ahead of the world's, which moves by whole ticks.
    pub unsimulated_seconds: f64,
    pub(super) level_id: LevelId,
    /// A store for each of the world's classes.
    pub(super) stores: Vec<GraphStore>,
    /// Whether each class is prepared when it comes into use.
    pub(super) is_prepared: bool,
    /// The classes that are being prepared in the background, by index.
    pub(super) preparations: Vec<(usize, Worker<ClassNav>)>,
    /// Whether a person has had a chance to edit the graphs.
    pub(super) is_editable: bool,
    /// How many of the recorder's calls are under way. Event handlers may make them nest.
    pub(super) recorder_depth: usize,
    pub(super) draft_throttle: DraftThrottle,
    /// Whether saving a graph to its own file does nothing, as in a test.
    pub(super) is_scratch: bool,
}

impl Session {
    pub fn open(sources: Sources, mode: OpenMode, mut console: Console) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let (level, level_files) =
            level_file::read(&sources, &config, sources.class.as_deref(), &mut console)?;
        Self::new(level, level_files, config, sources, mode, console)
    }

    /// Opens a level that is given as triangles, in the config's axes.
    pub fn from_triangles(
        sources: Sources,
        triangles: &[[[f64; 3]; 3]],
        console: Console,
    ) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let level =
            crate::formats::levels::level_from_triangles(triangles, &config.for_level("", None).level)
                .map_err(|error| Error::in_file(&sources.level, error))?;
        Self::new(Arc::new(level), Vec::new(), config, sources, OpenMode::Use, console)
    }

    fn new(
        level: Arc<Level>,
        level_files: Vec<PathBuf>,
        config: Config,
        sources: Sources,
        mode: OpenMode,
        mut console: Console,
    ) -> Result<Self, Error> {
        let level_id = LevelId::new(&level, (!level_files.is_empty()).then_some(&sources.level));
        let wanted = sources.class.as_deref().map_or(WantedClass::Any, WantedClass::Main);
        let location = Location::find(&sources, &level_id, wanted, &mut console)?;
        let class = match (&sources.class, &location.parsed) {
            (Some(name), _) => name,
            (None, Some(parsed)) => parsed.class(&config)?.unwrap_or(level.default_class),
            (None, None) => level.default_class,
        };
        // The class may have come from the waypoint file, and be of another game than the level was read for.
        let game = config.class(class).ok().and_then(|class| class.game);
        if level.game.is_some() && game.is_some() && level.game != game {
            let sources = Sources { class: Some(class.into()), ..sources };
            return Self::open(sources, mode, console);
        }
        let mut world = World::new(class_nav_for(&level, &config, class)?, sources.seed);
        world.set_pushing(config.crowd.pushing);
        let mut session = Self::without_graphs(world, level_id, level_files, config, sources, console);
        session.open_graph(0, location, mode)?;
        session.open_classes_with_drafts();
        Ok(session)
    }

    /// A session whose one class has no waypoint file yet.
    pub(super) fn without_graphs(
        world: World,
        level_id: LevelId,
        level_files: Vec<PathBuf>,
        config: Config,
        sources: Sources,
        console: Console,
    ) -> Self {
        let header = Header::new(&world, sources.level.to_string_lossy().into(), sources.seed);
        let tracer = Tracer::new(Trace::new(header, Retention::RECENT));
        let mut session = Self {
            writer: Writer::new(sources.is_frozen),
            world,
            config,
            sources,
            level_files,
            console,
            #[cfg(feature = "lua")]
            marks: Marks::default(),
            tracer,
            trace_stream: None,
            trace_failure: None,
            workers: Workers::default(),
            unsimulated_seconds: 0.0,
            level_id,
            stores: vec![GraphStore::default()],
            is_prepared: false,
            preparations: Vec::new(),
            is_editable: false,
            recorder_depth: 0,
            draft_throttle: DraftThrottle::default(),
            is_scratch: false,
        };
        session.protect_inputs();
        session
    }

    /// Carries on from the session of the level before: its ids stay used, and its lines still reach the game.
    pub fn take_over_from(&mut self, last: &mut Self) {
        self.world.continue_ids_of(&last.world);
        if let (Some(lines), Some(earlier)) = (&mut self.console.relay, last.console.relay.take()) {
            lines.splice(..0, earlier);
        }
        if last.tracer.keeps_positions() {
            self.tracer.keep_positions(Retention::RECENT);
        }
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
            (None, Some(id)) => self.world.bot_class_index(id).ok_or(Error::UnknownBot(id)),
            (None, None) => Ok(0),
        }
    }

    /// The index of a class, which is set up and given its graph on first use.
    pub fn class_index(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(index) = self.world.class_index(name) {
            return Ok(index);
        }
        let class_nav = class_nav_for(&self.world.level, &self.config, name)?;
        let location = self.locate_additional_class(name)?;
        let index = self.world.classes.len();
        self.world.add_class(class_nav);
        self.stores.push(GraphStore::default());
        if let Err(error) = self.open_graph(index, location, OpenMode::Use) {
            self.world.classes.pop();
            self.stores.pop();
            return Err(error);
        }
        if self.is_prepared {
            self.prepare_class(index);
        }
        Ok(index)
    }

    pub fn graph_path(&self, class: usize) -> &Path {
        &self.stores[class].file.path
    }

    /// Borrows at once all that is needed to read or write a class's graph.
    pub(super) fn graph_parts(&mut self, class: usize) -> (&mut GraphStore, &mut ClassNav, GraphIo<'_>) {
        let io = GraphIo {
            level: &self.level_id,
            may_use_home: self.sources.project.is_some(),
            writer: &mut self.writer,
            console: &mut self.console,
        };
        (&mut self.stores[class], &mut self.world.classes[class], io)
    }

    pub(super) fn locate_additional_class(&mut self, class: &str) -> Result<Location, Error> {
        let wanted = WantedClass::Additional(class, &self.stores[0].file.path);
        Location::find(&self.sources, &self.level_id, wanted, &mut self.console)
    }

    /// Reads a new class's graph, and warns of the drafts that earlier runs have left of it.
    fn open_graph(&mut self, class: usize, location: Location, mode: OpenMode) -> Result<(), Error> {
        let is_editable = self.is_editable;
        let looks_for_drafts = mode != OpenMode::Restore && !self.sources.is_frozen;
        let (store, class_nav, mut io) = self.graph_parts(class);
        store.file = GraphFile::open(location, mode, class_nav, &mut io)?;
        if is_editable {
            store.file.edit_tracker.watch(&class_nav.graph);
        }
        if looks_for_drafts {
            store.find_orphans(class_nav, &mut io);
        }
        if !store.orphans.is_empty() {
            let paths: Vec<_> = store.orphans.iter().map(|path| path.display().to_string()).collect();
            let advice = self.how_to_restore(class);
            self.console.warn(format!("an earlier run left unsaved edits in {}. {advice}", paths.join(", ")));
        }
        Ok(())
    }

    /// Opening a class warns of its drafts, which would otherwise go unnoticed until the class was used.
    fn open_classes_with_drafts(&mut self) {
        if self.sources.is_frozen
            || !graphs::may_have_drafts(self.graph_path(0), self.sources.project.is_some())
        {
            return;
        }
        let names: Vec<_> = self.config.class_names().into_iter().map(String::from).collect();
        for name in names {
            let Ok(location) = self.locate_additional_class(&name) else { continue };
            let (.., mut io) = self.graph_parts(0);
            if !graphs::find_orphans(&location.path, &location.skipped_paths, &name, &mut io).is_empty()
                && let Err(error) = self.class_index(&name)
            {
                self.console.warn(error);
            }
        }
    }

    pub(super) fn how_to_restore(&self, class: usize) -> String {
        let sources = &self.sources;
        let name = &self.world.classes[class].class().name;
        let options = if class > 0 { format!("{{ class = {name:?} }}") } else { String::new() };
        if self.stores[class].file.refusal.is_some() {
            return format!(
                "At a prompt, `waypoints.restore({options})` takes them back, to be saved under another name"
            );
        }
        let mut command = format!("waypost restore {}", shell_quote(&sources.level));
        if sources.waypoints.is_some() {
            command += &format!(" --waypoints {}", shell_quote(self.graph_path(class)));
        }
        if let Some(config) = &sources.config {
            command += &format!(" --config {}", shell_quote(config));
        }
        if class > 0 || sources.class.is_some() {
            command += &format!(" --class {}", shell_quote(name));
        }
        format!("`{command}` takes them back, as `waypoints.restore({options})` does at a prompt")
    }

    /// Says which of the level's fixtures cannot work.
    pub fn warn_of_broken_fixtures(&mut self) {
        let level = &self.world.level;
        for (_, fault) in level.fixtures.faults.iter().filter(|(_, fault)| !level.warnings.contains(fault)) {
            self.console.warn(format!("{}: {fault}", self.sources.level.display()));
        }
    }

    /// Says which spawns the graph does not join to the rest, both ways. Gives the number of groups of them.
    pub fn warn_of_parted_spawns(&mut self, class: usize) -> usize {
        let groups = check::parted_spawns(self.world.classes[class].router());
        let frame = self.world.level.frame;
        let describe = |group: &Vec<&Place>| {
            let more = if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { String::new() };
            format!("`{}` at {}{more}", group[0].name, frame.format_position(group[0].pos))
        };
        if !groups.is_empty() {
            let list = groups.iter().map(describe).collect::<Vec<_>>().join("; ");
            self.console.warn(format!(
                "the spawns do not all lead to each other. They are in {} groups: {list}",
                groups.len()
            ));
        }
        groups.len().max(1)
    }

    /// Checks a class's graph, and that its file is this level's.
    pub fn check(&mut self, class: usize, starts: &[Vec3]) -> Result<CheckResult, Error> {
        let router = self.world.classes[class].router();
        let mut progress = self.console.sink.progress_bar("checking");
        let mut findings = check::check(router, starts, self.sources.seed, &mut progress)
            .map_err(|error| survey_error(error, router.physics()))?;
        findings.problems.splice(..0, self.stores[class].file.problems());
        findings.problems.sort_by_key(|problem| problem.kind);
        Ok(findings)
    }

    /// The figure that [`Self::check`] gives for coverage.
    pub fn coverage(&self, class: usize, starts: &[Vec3]) -> Result<f64, Error> {
        let router = self.world.classes[class].router();
        let coverage = Coverage::new(router, starts, self.sources.seed);
        Ok(coverage.map_err(|error| survey_error(error, router.physics()))?.share())
    }

    /// Once for each session, since a bot that follows another may plan many times a second.
    pub fn warn_of_way_over_floor(&mut self, goal: Vec3) {
        let goal = self.world.level.frame.format_position(goal);
        self.console.warn_once("over the floor", || {
            format!("the waypoints give no route to {goal}, so bots go over the floor; `waypost check` finds the gaps")
        });
    }

    pub fn warn_of_unseen_end(&mut self, pos: Vec3) {
        let place = self.world.level.frame.format_position(pos);
        self.console.warn_once(&place, || {
            format!("no waypoint is in sight and a straight walk from {place}; using the nearest unseen one")
        });
    }

    /// Draws a class's floors, the bots and the marks, with what the view adds.
    #[cfg(feature = "lua")]
    pub fn draw(&mut self, path: &Path, view: View) -> Result<(), Error> {
        let class_nav = &self.world.classes[view.class];
        let title = self.sources.level.file_name().unwrap_or_default().to_string_lossy();
        let subject = Subject {
            title: &title,
            world: &self.world,
            class_nav,
            view,
            marks: self.marks.all(),
            trace: self.tracer.trace(),
        };
        let bytes = PictureFormat::from_path(path)
            .and_then(|format| picture::draw(&subject, format))
            .map_err(|error| match error {
                PictureError::TooLarge(error) => error.into(),
                _ => Error::InvalidRequest(error.to_string()),
            })?;
        self.writer.write(path, &bytes, picture::is_signed, &mut self.console)
    }
}

pub fn physics_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<Physics, Error> {
    Ok(Physics::new(level.clone(), config.class(class)?, 1.0 / config.sim.tick_rate))
}

pub fn class_nav_for(level: &Arc<Level>, config: &Config, class: &str) -> Result<ClassNav, Error> {
    Ok(ClassNav::new(Navcells::new(physics_for(level, config, class)?)?, config.nav_settings()))
}
