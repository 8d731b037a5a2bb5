//! The file of one class's graph: reading it, merging in what others save to it, and saving to it.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::edit_tracker::EditTracker;
use super::io::{GraphIo, drops_any, drops_most_hand_work};
use super::locate::Location;
use super::node_file;
use super::owner::{LevelId, Owner};
use super::parsed::{ParsedFile, ProvedGraph, SEEMS_OTHER_LEVEL, STALE, THIRD_PARTY, list_broken_links};
use crate::app::error::Error;
use crate::app::files;
use crate::app::import::{format_by_extension, node_format};
use crate::authoring::check::{Problem, ProblemKind};
use crate::authoring::proofs;
use crate::formats::waypoints::native::{self, Comments};
use crate::formats::waypoints::third_party::WaypointFormat;
use crate::formats::waypoints::yapb::NodeFormat;
use crate::waypoints::{Graph, Merged, Renumbering, Side, merge};
use crate::world::ClassNav;

/// The least time between saves that can wait.
const MIN_SAVE_INTERVAL: Duration = Duration::from_millis(500);

/// What a graph's file is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum OpenMode {
    Use,
    /// As `Use`, but with no warning about the drafts of earlier runs, which the caller deals with.
    Restore,
    /// Add to the saved graph, and save it.
    Extend,
    /// Start from nothing, and save over the file.
    Replace,
}

/// Which changes a save includes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SaveScope {
    /// Only the recorder's changes.
    Recording,
    All,
}

#[derive(Clone, Default)]
pub struct GraphFile {
    pub path: PathBuf,
    /// See [`Location::own_path`].
    own_path: Option<PathBuf>,
    /// See [`Location::skipped_paths`].
    pub skipped_paths: Vec<PathBuf>,
    /// What the file held when it was last read or written. `None` if there was no file.
    bytes: Option<Arc<[u8]>>,
    /// Set for a file of YaPB's or POD-Bot's.
    node_format: Option<NodeFormat>,
    /// The graph in `bytes`, proved and with our ids. Merges take it as their base.
    pub saved: Graph,
    /// The file's own `last_id`. We and another writer may each have given out any id above it.
    last_shared_id: u32,
    /// Our ids for the file's waypoints, where both sides gave out the same id.
    renumbering: Renumbering,
    pub comments: Arc<Comments>,
    /// The level that the file says it belongs to.
    named_level: LevelId,
    backup_rule: BackupRule,
    /// Whether the next save replaces the file, whatever it holds, as `--fresh` asks.
    pub is_fresh: bool,
    /// Whether the file was proved for another level or class, and has not been saved since.
    is_stale: bool,
    faults: Vec<Problem>,
    /// Why saving over the file would lose someone's work, and what to do instead.
    pub refusal: Option<String>,
    pub edit_tracker: EditTracker,
    /// A save that can wait, or that has failed and is to be tried again.
    pub pending_save: Option<SaveScope>,
    last_save: Option<Instant>,
    /// The revisions of the graph and of `saved` that were last compared, and whether they differ.
    last_comparison: Cell<([u64; 2], bool)>,
}

/// When a save keeps a copy of the file first.
#[derive(Clone, Default)]
enum BackupRule {
    /// Only if the save drops most of what was made by hand. More copies would push out every older one.
    #[default]
    IfDroppingHandWork,
    /// Also if the save drops any waypoint or link of this graph, which is the file's as it was read.
    IfDroppingAny(Graph),
    Always,
}

impl GraphFile {
    /// Puts the file's graph in `class_nav`. Fails early if the `mode` needs a save that would be refused.
    pub fn open(
        Location { path, parsed, own_path, skipped_paths }: Location,
        mode: OpenMode,
        class_nav: &mut ClassNav,
        io: &mut GraphIo,
    ) -> Result<Self, Error> {
        let is_fresh = mode == OpenMode::Replace;
        let mut file = Self { path, own_path, skipped_paths, is_fresh, ..Self::default() };
        let mut is_off_floor = false;
        match parsed {
            Some(parsed) if file.is_fresh => file.prepare_to_replace(&parsed, class_nav, io),
            Some(parsed) => {
                let proved = parsed.prove(io.level, class_nav, io.console)?;
                is_off_floor = proved.is_off_floor;
                file.record_contents(&parsed, proved, class_nav, io);
                class_nav.graph = file.saved.clone();
            }
            None => file.record_missing(),
        }
        if matches!(mode, OpenMode::Extend | OpenMode::Replace) {
            file.check_writable(io)?;
            if is_off_floor {
                let reason = "most of its waypoints are off the floor. Put the level or the config right, or start again with `--fresh`";
                return Err(Error::not_overwritten(&file.path, reason));
            }
        }
        Ok(file)
    }

    pub fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    /// Fails for a graph that is only in memory.
    pub fn check_has_path(&self) -> Result<(), Error> {
        if self.path.as_os_str().is_empty() { Err(Error::NoWaypointFile) } else { Ok(()) }
    }

    /// What `check` has to say of the file itself.
    pub fn problems(&self) -> Vec<Problem> {
        let stale = self.is_stale.then(|| Problem {
            kind: ProblemKind::OtherLevel,
            message: format!("{}: {}", self.path.display(), self.refusal.as_deref().unwrap_or(STALE)),
            pos: self.saved.waypoints().next().map(|waypoint| waypoint.pos).unwrap_or_default(),
        });
        stale.into_iter().chain(self.faults.iter().cloned()).collect()
    }

    pub fn differs_from(&self, graph: &Graph) -> bool {
        let revisions = [graph.revision(), self.saved.revision()];
        if self.last_comparison.get().0 != revisions {
            self.last_comparison.set((revisions, !graph.diff(&self.saved).is_empty()));
        }
        self.last_comparison.get().1 || graph.props != self.saved.props
    }

    /// The pending save, if enough time has passed since the last one.
    pub fn due_save(&self) -> Option<SaveScope> {
        self.pending_save.filter(|_| self.last_save.is_none_or(|last| last.elapsed() >= MIN_SAVE_INTERVAL))
    }

    pub fn check_writable(&self, io: &GraphIo) -> Result<(), Error> {
        self.check_has_path()?;
        match (&self.own_path, &self.refusal) {
            (Some(own_path), _) => io.writer.check(own_path),
            (None, Some(reason)) => Err(Error::not_overwritten(&self.path, reason)),
            (None, None) => io.writer.check(&self.path),
        }
    }

    /// Replaces the graph with the file's, as one step of undo.
    pub fn load(
        &mut self,
        parsed: &ParsedFile,
        class_nav: &mut ClassNav,
        io: &mut GraphIo,
    ) -> Result<(), Error> {
        let proved = parsed.prove(io.level, class_nav, io.console)?;
        self.renumbering = Renumbering::default();
        self.record_contents(parsed, proved, class_nav, io);
        class_nav.graph.replace_with(&self.saved);
        self.edit_tracker.reset(&class_nav.graph);
        Ok(())
    }

    /// Merges in what someone else has saved, keeping unsaved edits. False if the file is unchanged.
    pub fn sync(&mut self, class_nav: &mut ClassNav, io: &mut GraphIo) -> Result<bool, Error> {
        if self.is_fresh || !self.path.exists() {
            return Ok(false);
        }
        self.sync_with(&files::read(&self.path)?, class_nav, io)
    }

    /// Proves the graph again after the level or the class has changed. This is no edit, and drops nothing.
    pub fn reprove(&mut self, class_nav: &mut ClassNav, io: &mut GraphIo) {
        let before = self.saved.clone();
        // Starting from the file, a link that was never edited comes back just as it was.
        if let Err(error) = self.reprove_saved(class_nav, io) {
            io.console.warn(error);
        }
        let edited = before.diff(&class_nav.graph).links;
        for (pair, link) in self.saved.open_and_closed_links() {
            if !edited.contains(&pair) && before.link_with_ends(pair).is_some() {
                class_nav.graph.update_link(pair, link);
            }
        }
        class_nav.has_stale_history = true;
        self.prove_edits(&[&self.saved], class_nav, io);
    }

    /// Takes what [`Self::reprove`] found for a clone of this. False if the file has been read or saved since.
    pub fn take_proofs(&mut self, clone: &Self) -> bool {
        let is_same = self.bytes == clone.bytes && self.path == clone.path;
        if is_same {
            self.saved = clone.saved.clone();
            self.named_level = clone.named_level.clone();
            self.refusal.clone_from(&clone.refusal);
            self.is_stale = clone.is_stale;
        }
        is_same
    }

    /// Locks the file, merges in others' changes, keeps a backup if one is needed, and replaces the file.
    pub fn save(
        &mut self,
        scope: SaveScope,
        class_nav: &mut ClassNav,
        io: &mut GraphIo,
    ) -> Result<(), Error> {
        self.last_save = Some(Instant::now());
        self.check_has_path()?;
        self.switch_to_own_path(io);
        let locked = io.writer.lock(&self.path)?;
        match locked.content.as_deref() {
            Some(bytes) if self.is_fresh => {
                self.prepare_to_replace(&ParsedFile::parse(&self.path, bytes)?, class_nav, io)
            }
            Some(bytes) => {
                self.sync_with(bytes, class_nav, io)?;
            }
            None => self.record_missing(),
        }
        if let Some(reason) = &self.refusal {
            return Err(Error::not_overwritten(&self.path, reason));
        }

        if let Some(format) = self.node_format {
            if scope == SaveScope::Recording {
                return Err(Error::not_overwritten(&self.path, node_file::NO_RECORDING));
            }
            // The file numbers its nodes anew, and has some that the graph did not, so the graph is taken from it.
            let saved = node_file::save(locked, format, class_nav, io)?;
            self.pending_save = None;
            return self.load(&saved, class_nav, io);
        }

        let graph = match scope {
            SaveScope::All => class_nav.graph.without_history(),
            SaveScope::Recording => self.edit_tracker.without_other_edits(&class_nav.graph, &self.saved),
        };
        let level = io.level.in_place_of(&self.path, &self.named_level);
        let text = native::write(&graph, &level.header(&self.path, class_nav), &self.comments);
        let needs_backup = match &self.backup_rule {
            BackupRule::IfDroppingHandWork => false,
            BackupRule::IfDroppingAny(as_read) => drops_any(as_read, &graph),
            BackupRule::Always => true,
        };
        if needs_backup || drops_most_hand_work(&self.saved, &graph) {
            io.back_up(&locked, &text, class_nav.class())?;
            self.backup_rule = BackupRule::IfDroppingHandWork;
        }
        io.writer.replace(locked, text.as_bytes())?;

        if scope == SaveScope::All {
            self.edit_tracker.reset(&class_nav.graph);
        }
        self.pending_save.take_if(|pending| *pending <= scope);
        self.bytes = Some(text.as_bytes().into());
        self.last_shared_id = graph.last_id();
        self.saved = graph;
        self.renumbering = Renumbering::default();
        self.named_level = level;
        self.is_fresh = false;
        self.is_stale = false;
        Ok(())
    }

    /// Proves the links that no `proved` graph has, and warns of the links that fail.
    pub fn prove_edits(&self, proved: &[&Graph], class_nav: &mut ClassNav, io: &mut GraphIo) {
        let broken = proofs::prove_new(&class_nav.nav.navcells.physics, &mut class_nav.graph, proved);
        if !broken.is_empty() {
            let path = self.path.display();
            let count = broken.len();
            io.console.warn(format!("{path}: of the links that are not saved yet, {count} are broken"));
            list_broken_links(&broken, class_nav, io.console);
        }
    }

    fn reprove_saved(&mut self, class_nav: &mut ClassNav, io: &mut GraphIo) -> Result<(), Error> {
        if !self.is_fresh
            && let Some(bytes) = &self.bytes
        {
            let parsed = ParsedFile::parse(&self.path, bytes)?;
            let proved = parsed.prove(io.level, class_nav, io.console)?;
            self.record_fit(&parsed, &proved, class_nav, io);
            self.saved = self.renumbering.apply(&proved.graph);
        }
        Ok(())
    }

    fn sync_with(&mut self, bytes: &[u8], class_nav: &mut ClassNav, io: &mut GraphIo) -> Result<bool, Error> {
        if self.bytes.as_deref() == Some(bytes) {
            return Ok(false);
        }
        let parsed = ParsedFile::parse(&self.path, bytes)?;
        if !self.differs_from(&class_nav.graph) {
            self.load(&parsed, class_nav, io)?;
        } else if let Some(reason) = parsed.mismatch(io.level, &class_nav.class().name) {
            return Err(Error::bad_file(&self.path, format!("{reason}, so it is left alone")));
        } else if parsed.node_format().is_some() {
            return Err(Error::bad_file(&self.path, node_file::NO_MERGING));
        } else {
            self.merge(&parsed, class_nav, io)?;
        }
        Ok(true)
    }

    fn merge(
        &mut self,
        parsed: &ParsedFile,
        class_nav: &mut ClassNav,
        io: &mut GraphIo,
    ) -> Result<(), Error> {
        let proved = parsed.prove(io.level, class_nav, io.console)?;
        let ours = class_nav.graph.without_history();
        let renumbering = self.renumbering.updated(&self.saved, &ours, &proved.graph, self.last_shared_id);
        let Merged { graph, has_overlap, .. } =
            merge(&self.saved, &ours, &renumbering.apply(&proved.graph), Side::Ours);
        let path = self.path.display().to_string();
        if has_overlap {
            let copy = io.keep_copy(&self.path, "theirs", &parsed.bytes, class_nav.class())?;
            io.console.warn(format!(
                "{path} conflicts with unsaved edits. Where the two clash the edits stand, and the file is kept as {}",
                copy.display()
            ));
        }
        self.renumbering = renumbering;
        self.record_contents(parsed, proved, class_nav, io);
        class_nav.graph.replace_with(&graph);
        self.prove_edits(&[&ours, &self.saved], class_nav, io);
        if !graph.diff(&ours).is_empty() {
            io.console.warn(format!("{path} changed while there were unsaved edits. The graph now has both"));
        }
        Ok(())
    }

    /// Makes a file that was just read the base for later merges and saves.
    fn record_contents(
        &mut self,
        parsed: &ParsedFile,
        proved: ProvedGraph,
        class_nav: &ClassNav,
        io: &GraphIo,
    ) {
        self.is_fresh = false;
        self.record_fit(parsed, &proved, class_nav, io);
        self.bytes = Some(parsed.bytes.clone());
        self.faults = parsed.faults(&proved.graph);
        self.last_shared_id = proved.graph.last_id();
        self.saved = self.renumbering.apply(&proved.graph);
        self.comments = Arc::new(parsed.comments().with_ids(|id| Some(self.renumbering.id(id))));
        // Saving a file that may be another level's makes it this one's.
        let is_adopted =
            proved.is_stale && io.level.find_owner(&self.path, &self.named_level) == Owner::Unknown;
        self.backup_rule =
            if is_adopted { BackupRule::Always } else { BackupRule::IfDroppingAny(self.saved.clone()) };
    }

    /// Records whether the file fits the level and the class as they now are: whether it is stale or refused.
    fn record_fit(&mut self, parsed: &ParsedFile, proved: &ProvedGraph, class_nav: &ClassNav, io: &GraphIo) {
        self.record_owner(parsed, class_nav, io);
        if self.refusal.is_none() && proved.seems_other_level {
            let advice = if self.node_format.is_some() { "" } else { ", or start again with `--fresh`" };
            self.refusal = Some(format!("{SEEMS_OTHER_LEVEL}. Name another file{advice}"));
        }
        self.is_stale = proved.is_stale || (self.refusal.is_some() && parsed.native().is_some());
    }

    fn record_owner(&mut self, parsed: &ParsedFile, class_nav: &ClassNav, io: &GraphIo) {
        self.named_level = parsed.level();
        self.node_format = parsed.node_format().filter(|_| !self.is_fresh);
        self.refusal = parsed
            .refusal(io.level, &class_nav.class().name)
            .filter(|_| self.node_format.is_none())
            .map(|reason| format!("{reason}. Name another file"));
    }

    /// Of a file that is to be replaced, only the comments that are about no waypoint carry over.
    fn prepare_to_replace(&mut self, parsed: &ParsedFile, class_nav: &ClassNav, io: &GraphIo) {
        self.record_owner(parsed, class_nav, io);
        self.comments = Arc::new(parsed.comments().with_ids(|_| None));
        self.backup_rule = BackupRule::Always;
    }

    /// A copy of a level reads the original's graph, but saves to a file of its own.
    fn switch_to_own_path(&mut self, io: &mut GraphIo) {
        if let Some(own_path) = self.own_path.take() {
            let theirs = self.path.display();
            let ours = own_path.display();
            io.console
                .note(&format!("{theirs} is for another copy of this level, so this one's graph is {ours}"));
            self.path = own_path;
            self.record_missing();
        }
    }

    fn record_missing(&mut self) {
        self.bytes = None;
        self.node_format = None;
        self.named_level = LevelId::default();
        let is_third_party = node_format(&self.path).is_some()
            || format_by_extension(&self.path).is_some_and(|format| format != WaypointFormat::Toml);
        self.refusal = is_third_party.then(|| format!("{THIRD_PARTY}. Name another file"));
    }
}
