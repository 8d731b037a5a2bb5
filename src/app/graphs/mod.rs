//! The graphs of a session and their files. `docs/saving.md` says what a user can rely on.

mod copies;
mod drafts;
mod file;
mod locate;
mod owner;
mod reading;
mod recording;
mod standalone;
mod unsaved;

use std::path::Path;

pub(super) use locate::{Location, WantedClass};
pub(super) use owner::LevelId;
pub use standalone::Standalone;
pub use unsaved::Urgency;

use super::console::Console;
use super::error::Error;
use super::files;
use super::session::Session;
use super::writer::{self, Writer};
use crate::authoring::check::Problem;
use crate::formats::waypoints::native::Header;
use crate::waypoints::Graph;
use crate::world::ClassNav;
use drafts::Drafts;
use file::GraphFile;
use reading::Reading;

/// What a graph's file is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Use,
    /// The same, to deal with what earlier runs left unsaved.
    Restore,
    /// Add to the saved graph, and save it.
    Extend,
    /// Start from nothing, and save over the file.
    Replace,
}

/// What a save includes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Only what the recorder has done.
    Recording,
    All,
}

#[derive(Default)]
pub(super) struct Graphs {
    pub level: LevelId,
    /// One for each of the world's classes.
    slots: Vec<Slot>,
    /// Whether a person has had a chance to edit.
    is_attended: bool,
    /// How many of the recorder's calls are under way. Event handlers may make them nest.
    recorder_calls: usize,
    pacing: unsaved::Pacing,
}

struct Slot {
    file: GraphFile,
    drafts: Drafts,
    /// Why the last save failed.
    save_failure: Option<Error>,
    /// A revision that differs from the file, but that a script made or another file holds.
    needs_no_draft: Option<u64>,
    /// The revisions before and after the last load that overrode unsaved edits.
    last_overridden: [u64; 2],
}

/// What of a session is needed to read or write any graph's file.
struct Access<'a> {
    level: &'a LevelId,
    /// Whether drafts may go in the home folder. A session with no project keeps to the files that it was given.
    may_use_home: bool,
    writer: &'a mut Writer,
    console: &'a mut Console,
}

/// Each graph and what is known of its file, and how many drafts had been restored.
pub(super) struct Snapshot(Vec<(Graph, GraphFile, usize)>);

impl Graphs {
    pub fn of(level: LevelId) -> Self {
        Self { level, ..Self::default() }
    }
}

impl Session {
    /// Gives the newest of the world's classes its graph. If that fails, the navigator is no use.
    pub(super) fn open_graph(&mut self, location: Location, purpose: Purpose) -> Result<(), Error> {
        let class = self.graphs.slots.len();
        let class_nav = &mut self.world.classes[class];
        let mut access = Access {
            level: &self.graphs.level,
            may_use_home: self.sources.project.is_some(),
            writer: &mut self.writer,
            console: &mut self.console,
        };
        let mut file = GraphFile::open(location, purpose, class_nav, &mut access)?;
        if self.graphs.is_attended {
            file.authorship.watch(&class_nav.graph);
        }
        self.graphs.slots.push(Slot {
            file,
            drafts: Drafts::default(),
            save_failure: None,
            needs_no_draft: None,
            last_overridden: [0; 2],
        });
        if purpose != Purpose::Restore {
            self.tell_of_left_drafts(class);
        }
        Ok(())
    }

    pub fn graph_path(&self, class: usize) -> &Path {
        &self.graphs.slots[class].file.path
    }

    pub fn has_unsaved_edits(&self, class: usize) -> bool {
        self.graphs.slots[class].file.differs_from(&self.world.classes[class].graph)
    }

    pub fn check_writable(&mut self, class: usize) -> Result<(), Error> {
        let (slot, _, access) = self.graph_parts(class);
        slot.file.check_writable(&access)
    }

    /// Saves a class's graph to its own file.
    pub fn save(&mut self, class: usize) -> Result<(), Error> {
        self.save_part(class, self.scope())
    }

    /// Asks for a save that may wait a moment, so that a run of changes is written once.
    pub fn save_soon(&mut self, class: usize) {
        let scope = self.scope();
        let wanted = &mut self.graphs.slots[class].file.wanted_save;
        *wanted = (*wanted).max(Some(scope));
    }

    /// Saves a class's graph to any file.
    pub fn save_as(&mut self, class: usize, path: &Path) -> Result<(), Error> {
        self.writer.refuse_input(path)?;
        if files::is_same_file(path, self.graph_path(class)) {
            return self.save(class);
        }
        let (slot, class_nav, mut access) = self.graph_parts(class);
        let header = header(path, access.level, class_nav);
        let saved = copies::write_over(path, &class_nav.graph, header, slot.file.comments(), &mut access);
        slot.save_failure = saved.clone().err();
        slot.needs_no_draft = saved.is_ok().then(|| class_nav.graph.revision());
        saved
    }

    /// Makes the saves that were asked for and are due, and writes other edits aside. A save that fails
    /// is reported once, and tried again later.
    pub fn save_when_due(&mut self) {
        for class in 0..self.graphs.slots.len() {
            let Slot { file, save_failure, .. } = &self.graphs.slots[class];
            let Some(scope) = file.wanted_save.filter(|_| file.is_rested()) else { continue };
            let last_failure = save_failure.clone();
            match self.save_part(class, scope) {
                Err(error) if last_failure.as_ref() != Some(&error) => self.console.error(error),
                _ => {}
            }
        }
        self.write_drafts(Urgency::Soon);
    }

    /// Makes all the saves that were asked for, and writes other edits aside.
    pub fn flush_saves(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for class in 0..self.graphs.slots.len() {
            if let Some(scope) = self.graphs.slots[class].file.wanted_save {
                outcome = outcome.and(self.save_part(class, scope));
            }
        }
        self.write_drafts(Urgency::Now);
        outcome
    }

    /// Replaces a class's graph with what its own file, or `path`, now holds.
    pub fn load(&mut self, class: usize, path: Option<&Path>) -> Result<(), Error> {
        let (slot, class_nav, mut access) = self.graph_parts(class);
        if path.is_none() {
            slot.file.check_has_path()?;
        }
        let path = path.unwrap_or(&slot.file.path).to_owned();
        let reading = Reading::parse(&path, files::read_text(&path)?)?;
        let before = class_nav.graph.without_history();
        let saved_before = slot.file.saved.clone();
        if files::is_same_file(&path, &slot.file.path) {
            slot.file.load(&reading, class_nav, &mut access)?;
        } else {
            let proved = reading.prove(access.level, class_nav, access.console)?;
            class_nav.graph.replace_with(&proved.graph);
        }
        self.keep_if_overridden(class, &before, &saved_before);
        Ok(())
    }

    /// For when a script is about to write, remove or rename a file by itself. A waypoint file is copied first.
    pub fn allow_raw_write(&mut self, path: &Path) -> Result<(), Error> {
        self.writer.check(path)?;
        if path.extension().is_none_or(|ending| ending != "toml") {
            return Ok(());
        }
        let Ok(Some(old)) = Reading::of_file(path) else { return Ok(()) };
        let (_, class_nav, mut access) = self.graph_parts(0);
        if let Some(why) = old.own().and_then(|file| old.refusal(access.level, file.class())) {
            return Err(writer::refusal(path, &why));
        }
        let locked = access.writer.lock(path)?;
        copies::back_up(&locked, "", class_nav.class(), &mut access)
    }

    /// Takes up what someone else has saved in a class's file. False if that is nothing new.
    pub fn sync_graph(&mut self, class: usize) -> Result<bool, Error> {
        let (slot, class_nav, mut access) = self.graph_parts(class);
        slot.file.sync(class_nav, &mut access)
    }

    /// Says, once, why a class has no graph. Called when one is first needed.
    pub fn warn_if_no_graph(&mut self, class: usize) {
        if self.world.classes[class].graph.is_empty() {
            let path = self.graph_path(class).display();
            let why = if self.graphs.slots[class].file.check_has_path().is_err() {
                "no waypoint file was given".into()
            } else if self.graphs.slots[class].file.exists() {
                format!("{path} has no waypoints")
            } else {
                format!("there is no file {path}; `waypost generate` or `waypost record` makes one")
            };
            self.console.warn_once(&why, || format!("the graph is empty: {why}"));
        }
    }

    /// What is done to the graphs until [`Self::leave_recorder`] is the recorder's doing.
    pub fn enter_recorder(&mut self) {
        self.graphs.recorder_calls += 1;
        for (slot, class_nav) in self.graphs.slots.iter_mut().zip(&self.world.classes) {
            slot.file.authorship.note_edits(&class_nav.graph);
        }
    }

    pub fn leave_recorder(&mut self) {
        self.graphs.recorder_calls -= 1;
        if self.graphs.recorder_calls == 0 && self.graphs.is_attended {
            for (slot, class_nav) in self.graphs.slots.iter_mut().zip(&self.world.classes) {
                slot.file.authorship.watch(&class_nav.graph);
            }
        }
    }

    pub(super) fn file_problems(&self, class: usize) -> Vec<Problem> {
        self.graphs.slots[class].file.problems()
    }

    pub(super) fn refit_graph(&mut self, class: usize) {
        let (slot, class_nav, mut access) = self.graph_parts(class);
        slot.file.refit(class_nav, &mut access);
    }

    pub(super) fn snapshot_graphs(&self) -> Snapshot {
        let state = |(slot, class_nav): (&Slot, &ClassNav)| {
            (class_nav.graph.clone(), slot.file.clone(), slot.drafts.restored.len())
        };
        Snapshot(self.graphs.slots.iter().zip(&self.world.classes).map(state).collect())
    }

    /// For when what a script has done since the snapshot stands.
    pub(super) fn commit_graphs(&mut self, Snapshot(states): Snapshot) {
        for (class, (graph, file, _)) in states.into_iter().enumerate() {
            self.keep_if_overridden(class, &graph, &file.saved);
        }
    }

    /// The files have to be as they were, too.
    pub(super) fn restore_graphs(&mut self, Snapshot(states): Snapshot) {
        let known = states.len();
        for (class, (graph, file, restored)) in states.into_iter().enumerate() {
            let (slot, class_nav, _) = self.graph_parts(class);
            (class_nav.graph, slot.file) = (graph, file);
            slot.drafts.restored.truncate(restored);
        }
        // A class that has come into use since starts from its file.
        for class in known..self.graphs.slots.len() {
            let name = self.world.classes[class].class().name.clone();
            let location = self.locate_second_class(&name);
            let (slot, class_nav, mut access) = self.graph_parts(class);
            class_nav.graph = Graph::default();
            slot.drafts.restored.clear();
            match location
                .and_then(|location| GraphFile::open(location, Purpose::Use, class_nav, &mut access))
            {
                Ok(file) => slot.file = file,
                Err(why) => access.console.error(why),
            }
        }
    }

    pub(super) fn locate_second_class(&mut self, name: &str) -> Result<Location, Error> {
        let wanted = WantedClass::Second(name, &self.graphs.slots[0].file.path);
        Location::find(&self.sources, &self.graphs.level, wanted, &mut self.console)
    }

    fn scope(&self) -> Scope {
        if self.graphs.recorder_calls > 0 { Scope::Recording } else { Scope::All }
    }

    fn save_part(&mut self, class: usize, scope: Scope) -> Result<(), Error> {
        let (slot, class_nav, mut access) = self.graph_parts(class);
        let saved = slot.file.save(scope, class_nav, &mut access);
        slot.save_failure = saved.clone().err();
        saved
    }

    fn graph_parts(&mut self, class: usize) -> (&mut Slot, &mut ClassNav, Access<'_>) {
        let access = Access {
            level: &self.graphs.level,
            may_use_home: self.sources.project.is_some(),
            writer: &mut self.writer,
            console: &mut self.console,
        };
        (&mut self.graphs.slots[class], &mut self.world.classes[class], access)
    }
}

/// For a proved graph that goes in the file at `path`.
fn header<'a>(path: &Path, level: &LevelId, class_nav: &'a ClassNav) -> Header<'a> {
    let class = class_nav.class();
    let frame = class_nav.physics().level.frame;
    Header { frame, class, level: level.line_in(path), fingerprint: Some(level.fingerprint(class)) }
}
