//! When unsaved edits are written aside, and what a user can do with those of earlier runs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::locate::Location;
use super::{Slot, copies, drafts};
use crate::app::error::Error;
use crate::app::session::Session;
use crate::waypoints::Graph;

/// Edits that come from ticks are written aside at most this often.
const REST: Duration = Duration::from_millis(250);
/// After a burst of edits that has taken `BURST` to write aside, that gets one part in `SHARE` of the time.
const BURST: Duration = Duration::from_secs(1);
const SHARE: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// Between ticks.
    Soon,
    /// A person is about to be told that an edit is done.
    BeforeAnswer,
    /// The run is ending.
    Now,
}

/// Keeps drafts from taking up the time of a large graph's editor.
#[derive(Default)]
pub struct Pacing {
    last_write: Option<Instant>,
    /// When the time that writes have taken will be no more than their share.
    paid_at: Option<Instant>,
}

impl Pacing {
    fn allows(&self, urgency: Urgency) -> bool {
        let has_rested = self.last_write.is_none_or(|last| last.elapsed() >= REST);
        let has_time = self.paid_at.is_none_or(|paid_at| paid_at <= Instant::now() + BURST * SHARE);
        match urgency {
            Urgency::Soon => has_rested && has_time,
            Urgency::BeforeAnswer => has_time,
            Urgency::Now => true,
        }
    }

    fn note_write(&mut self, start: Instant) {
        self.paid_at = Some(self.paid_at.unwrap_or(start).max(start) + start.elapsed() * SHARE);
        self.last_write = Some(Instant::now());
    }
}

impl Session {
    /// Says that a person may edit from here on. What a script alone does to a graph it can do again,
    /// so until then only a failed save makes a draft.
    pub fn expect_edits(&mut self) {
        if !std::mem::replace(&mut self.graphs.is_attended, true) {
            for (slot, class_nav) in self.graphs.slots.iter_mut().zip(&self.world.classes) {
                slot.needs_no_draft = Some(class_nav.graph.revision());
                slot.file.authorship.watch(&class_nav.graph);
            }
        }
    }

    /// Brings each graph's draft up to date. A failure is reported once, and tried again.
    pub fn write_drafts(&mut self, urgency: Urgency) {
        for class in 0..self.graphs.slots.len() {
            let (is_attended, may_write) = (self.graphs.is_attended, self.graphs.pacing.allows(urgency));
            let (slot, class_nav, mut access) = self.graph_parts(class);
            let Slot { file, drafts, save_failure, needs_no_draft, .. } = slot;
            let is_edited = is_attended && *needs_no_draft != Some(class_nav.graph.revision());
            let is_wanted = is_edited || save_failure.is_some() || !drafts.restored.is_empty();
            // The recorder is about to save what it has placed.
            let can_wait = file.wanted_save.is_some() && save_failure.is_none() && urgency == Urgency::Soon;
            if !is_wanted || file.saved.revision() == class_nav.graph.revision() {
                drafts.clear(&mut access);
            } else if may_write && !can_wait && !drafts.is_current(file, &class_nav.graph) {
                if !file.differs_from(&class_nav.graph) {
                    drafts.clear(&mut access);
                    continue;
                }
                let start = Instant::now();
                let failure = drafts.keep(file, class_nav, &mut access).err().map(|error| error.to_string());
                if let (Some(why), None) = (&failure, &drafts.failure) {
                    access.console.error(format!("unsaved edits cannot be kept aside: {why}"));
                }
                drafts.failure = failure;
                self.graphs.pacing.note_write(start);
            }
        }
    }

    /// Keeps a copy of the graph as it was `before`, if a load has just overridden any of its unsaved edits.
    pub(super) fn keep_if_overridden(&mut self, class: usize, before: &Graph, saved_before: &Graph) {
        let (slot, class_nav, mut access) = self.graph_parts(class);
        if slot.drafts.own.is_none() {
            return;
        }
        let changes = before.differences(&class_nav.graph);
        if changes.is_empty() || !changes.overlaps(&saved_before.differences(before)) {
            return;
        }
        // A script that builds its graph at each reload overrides only itself, until a person edits again.
        let revisions = [before.revision(), class_nav.graph.revision()];
        if std::mem::replace(&mut slot.last_overridden, revisions).contains(&before.revision()) {
            return;
        }
        match copies::keep_graph(&slot.file.path, "backup", before, class_nav, &mut access) {
            Ok(copy) => access.console.warn(format!(
                "unsaved edits were replaced. The graph with them is kept as {}",
                copy.display()
            )),
            Err(why) => access.console.error(why),
        }
    }

    /// Why a class's unsaved edits would be lost with the program.
    pub fn draft_failure(&self, class: usize) -> Option<&str> {
        self.graphs.slots[class].drafts.failure.as_deref()
    }

    /// The files in which earlier runs have left unsaved edits.
    pub fn orphan_drafts(&self, class: usize) -> &[PathBuf] {
        &self.graphs.slots[class].drafts.left
    }

    /// Takes back the edits that earlier runs did not save. They are still not saved.
    pub fn restore(&mut self, class: usize) -> Result<(), Error> {
        let (Slot { file, drafts, .. }, class_nav, mut access) = self.graph_parts(class);
        if drafts.restore(file, class_nav, &mut access)? { Ok(()) } else { Err(nothing_left(&file.path)) }
    }

    /// Gives the backups that those edits are now in.
    pub fn discard_orphan_drafts(&mut self, class: usize) -> Result<Vec<PathBuf>, Error> {
        let (Slot { file, drafts, .. }, class_nav, mut access) = self.graph_parts(class);
        let backups = drafts.discard(file, class_nav, &mut access)?;
        if backups.is_empty() { Err(nothing_left(&file.path)) } else { Ok(backups) }
    }

    pub(super) fn tell_of_left_drafts(&mut self, class: usize) {
        let (Slot { file, drafts, .. }, class_nav, mut access) = self.graph_parts(class);
        drafts.look(file, class_nav, &mut access);
        if !drafts.left.is_empty() {
            let names = Vec::from_iter(drafts.left.iter().map(|path| path.display().to_string())).join(", ");
            let how = self.how_to_restore(class);
            self.console.warn(format!("an earlier run left unsaved edits in {names}. {how}"));
        }
    }

    /// Opening a class tells of its drafts, which would otherwise go unnoticed until it was used.
    pub(in crate::app) fn open_classes_with_drafts(&mut self) {
        if !drafts::may_be_near(self.graph_path(0), self.sources.project.is_some()) {
            return;
        }
        for name in Vec::from_iter(self.config.class_names().into_iter().map(String::from)) {
            let Ok(Location { path, passed_over, .. }) = self.locate_second_class(&name) else { continue };
            let (.., mut access) = self.graph_parts(0);
            if !drafts::left_for(&path, &passed_over, &name, &mut access).is_empty()
                && let Err(why) = self.class_index(&name)
            {
                self.console.warn(why);
            }
        }
    }

    /// For the end of a run.
    pub fn leave_drafts(&mut self) {
        self.write_drafts(Urgency::Now);
        for class in 0..self.graphs.slots.len() {
            if let Some(draft) = &self.graphs.slots[class].drafts.own {
                let note = format!(
                    "the unsaved edits are in {}. {}",
                    draft.path.display(),
                    self.how_to_restore(class)
                );
                self.console.note(&note);
            }
        }
    }

    fn how_to_restore(&self, class: usize) -> String {
        let sources = &self.sources;
        let name = &self.world.classes[class].class().name;
        let options = if class > 0 { format!("{{ class = {name:?} }}") } else { String::new() };
        if self.graphs.slots[class].file.is_refused() {
            return format!(
                "At a prompt, `waypoints.restore({options})` takes them back, to be saved under another name"
            );
        }
        let mut command = format!("waypost restore {}", shell_word(&sources.level));
        if sources.waypoints.is_some() {
            command += &format!(" --waypoints {}", shell_word(self.graph_path(class)));
        }
        if let Some(config) = &sources.config {
            command += &format!(" --config {}", shell_word(config));
        }
        if class > 0 || sources.class.is_some() {
            command += &format!(" --class {}", shell_word(Path::new(name)));
        }
        format!("`{command}` takes them back, as `waypoints.restore({options})` does at a prompt")
    }
}

fn nothing_left(graph: &Path) -> Error {
    Error::InvalidRequest(format!("no earlier run has left unsaved edits of {}", graph.display()))
}

fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-@".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
