//! Saving, loading and restoring a session's graphs. `graphs/` does the work for each file.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::error::Error;
use super::files;
use super::graphs::{DraftDeadline, ParsedFile, SaveScope};
use super::session::Session;
use crate::formats::waypoints::yapb::MapFile;

impl Session {
    pub fn has_unsaved_edits(&self, class: usize) -> bool {
        self.stores[class].file.differs_from(&self.world.classes[class].graph)
    }

    pub fn map_file(&self) -> MapFile {
        self.level_id.map_file()
    }

    pub fn check_writable(&mut self, class: usize) -> Result<(), Error> {
        self.sources.check_not_frozen("write files")?;
        let (store, _, io) = self.graph_parts(class);
        store.file.check_writable(&io)
    }

    /// Saves a class's graph to its own file.
    pub fn save(&mut self, class: usize) -> Result<(), Error> {
        self.sources.check_not_frozen("write files")?;
        self.save_in_scope(class, self.save_scope())
    }

    /// As [`Self::save`], but a world that is frozen or has no waypoint file just keeps the graph in memory.
    pub fn save_if_stored(&mut self, class: usize) -> Result<(), Error> {
        let is_stored = !self.sources.is_frozen && self.stores[class].file.check_has_path().is_ok();
        if is_stored { self.save(class) } else { Ok(()) }
    }

    /// Asks for a save that may wait a moment, so that a run of changes is written once.
    pub fn save_soon(&mut self, class: usize) {
        let scope = self.save_scope();
        let file = &mut self.stores[class].file;
        file.pending_save = file.pending_save.max(Some(scope));
    }

    /// Saves a class's graph to any file.
    pub fn save_as(&mut self, class: usize, path: &Path) -> Result<(), Error> {
        self.writer.check_allowed(path)?;
        if files::is_same_file(path, self.graph_path(class)) {
            return self.save(class);
        }
        let (store, class_nav, mut io) = self.graph_parts(class);
        let header = io.level.header(path, class_nav);
        let result = io.write_graph(path, &class_nav.graph, header, &store.file.comments);
        store.save_error = result.clone().err();
        store.safe_revision = result.is_ok().then(|| class_nav.graph.revision());
        result
    }

    /// Makes the pending saves that are due, and writes drafts. A failed save is reported once, and tried again later.
    pub fn save_when_due(&mut self) {
        for class in 0..self.stores.len() {
            let Some(scope) = self.stores[class].file.due_save() else { continue };
            let last_error = self.stores[class].save_error.clone();
            match self.save_in_scope(class, scope) {
                Err(error) if last_error.as_ref() != Some(&error) => self.console.error(error),
                _ => {}
            }
        }
        self.write_drafts(DraftDeadline::Soon);
    }

    /// Makes all the pending saves, and writes drafts.
    pub fn flush_saves(&mut self) -> Result<(), Error> {
        let mut result = Ok(());
        for class in 0..self.stores.len() {
            if let Some(scope) = self.stores[class].file.pending_save {
                result = result.and(self.save_in_scope(class, scope));
            }
        }
        self.write_drafts(DraftDeadline::Now);
        result
    }

    /// Makes the pending saves. Fails if anything that the run had to write is still not written.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.flush_saves().and(self.writer.check_failures()).and(self.finish_trace())?;
        match self.stores.iter().find_map(|store| store.draft_error.as_ref()) {
            Some(reason) => Err(Error::InvalidRequest(format!("the unsaved edits are lost: {reason}"))),
            None => Ok(()),
        }
    }

    pub fn is_in_recorder(&self) -> bool {
        self.recorder_depth > 0
    }

    fn save_scope(&self) -> SaveScope {
        if self.is_in_recorder() { SaveScope::Recording } else { SaveScope::All }
    }

    fn save_in_scope(&mut self, class: usize, scope: SaveScope) -> Result<(), Error> {
        if self.is_scratch {
            self.stores[class].file.pending_save = None;
            return Ok(());
        }
        let (store, class_nav, mut io) = self.graph_parts(class);
        let result = store.file.save(scope, class_nav, &mut io);
        store.save_error = result.clone().err();
        result
    }

    /// Replaces a class's graph with what its own file, or `path`, now holds.
    pub fn load(&mut self, class: usize, path: Option<&Path>) -> Result<(), Error> {
        let (store, class_nav, mut io) = self.graph_parts(class);
        if path.is_none() {
            store.file.check_has_path()?;
        }
        let path = path.unwrap_or(&store.file.path);
        let parsed = ParsedFile::read(path)?;
        let before = class_nav.graph.without_history();
        let saved_before = store.file.saved.clone();
        if files::is_same_file(path, &store.file.path) {
            store.file.load(&parsed, class_nav, &mut io)?;
        } else {
            let proved = parsed.prove(io.level, class_nav, io.console)?;
            class_nav.graph.replace_with(&proved.graph);
        }
        store.back_up_if_overridden(&before, &saved_before, class_nav, &mut io);
        Ok(())
    }

    /// Merges in what someone else has saved to a class's file. False if the file is unchanged.
    pub fn sync_graph(&mut self, class: usize) -> Result<bool, Error> {
        let (store, class_nav, mut io) = self.graph_parts(class);
        store.file.sync(class_nav, &mut io)
    }

    /// Checks that a script may write, remove or rename a file by itself, and backs up a waypoint file.
    pub fn allow_raw_write(&mut self, path: &Path) -> Result<(), Error> {
        self.writer.check(path)?;
        if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("toml")) {
            return Ok(());
        }
        let Ok(Some(old)) = ParsedFile::read_if_exists(path) else { return Ok(()) };
        let (_, class_nav, mut io) = self.graph_parts(0);
        if let Some(reason) = old.native().and_then(|file| old.mismatch(io.level, file.class())) {
            return Err(Error::not_overwritten(path, reason));
        }
        let locked = io.writer.lock(path)?;
        io.back_up(&locked, "", class_nav.class())
    }

    /// Says, once, why a class has no graph. Called when the graph is first needed.
    pub fn warn_if_no_graph(&mut self, class: usize) {
        if self.world.classes[class].graph.is_empty() {
            let file = &self.stores[class].file;
            let path = file.path.display();
            let reason = if file.check_has_path().is_err() {
                "no waypoint file was given".into()
            } else if file.exists() {
                format!("{path} has no waypoints")
            } else {
                format!("there is no file {path}; `waypost generate` or `waypost record` makes one")
            };
            self.console.warn_once(&reason, || format!("the graph is empty: {reason}"));
        }
    }

    /// Changes to the graphs count as the recorder's from here until [`Self::leave_recorder`].
    pub fn enter_recorder(&mut self) {
        self.recorder_depth += 1;
        for (store, class_nav) in self.stores.iter_mut().zip(&self.world.classes) {
            store.file.edit_tracker.collect_edits(&class_nav.graph);
        }
    }

    pub fn leave_recorder(&mut self) {
        self.recorder_depth -= 1;
        if self.recorder_depth == 0 && self.is_editable {
            for (store, class_nav) in self.stores.iter_mut().zip(&self.world.classes) {
                store.file.edit_tracker.watch(&class_nav.graph);
            }
        }
    }

    /// Says that a person may edit from here on. Until then only a failed save makes a draft, since a
    /// script can make its own edits again.
    pub fn expect_edits(&mut self) {
        if !self.is_editable {
            self.is_editable = true;
            for (store, class_nav) in self.stores.iter_mut().zip(&self.world.classes) {
                store.safe_revision = Some(class_nav.graph.revision());
                store.file.edit_tracker.watch(&class_nav.graph);
            }
        }
    }

    pub fn graph_revisions(&self) -> Vec<u64> {
        self.world.classes.iter().map(|class_nav| class_nav.graph.revision()).collect()
    }

    /// Has drafts keep the changes since [`Self::graph_revisions`] was called, as they would a person's.
    pub fn keep_edits_since(&mut self, revisions: &[u64]) {
        for (class, (now, before)) in self.graph_revisions().into_iter().zip(revisions).enumerate() {
            if now != *before && self.stores[class].file.check_has_path().is_ok() {
                self.expect_edits();
                self.stores[class].safe_revision = None;
                self.write_drafts(DraftDeadline::BeforeAnswer);
            }
        }
    }

    /// Brings each graph's draft up to date. A failure is reported once, and tried again.
    pub fn write_drafts(&mut self, deadline: DraftDeadline) {
        if self.sources.is_frozen {
            return;
        }
        let is_editable = self.is_editable;
        for class in 0..self.stores.len() {
            let may_write = self.draft_throttle.allows(deadline);
            let (store, class_nav, mut io) = self.graph_parts(class);
            // The recorder is about to save what it has placed.
            let is_about_to_save = store.file.pending_save.is_some() && store.save_error.is_none();
            let can_wait = is_about_to_save && deadline == DraftDeadline::Soon;
            if !store.needs_draft(&class_nav.graph, is_editable) {
                store.remove_drafts(&mut io);
            } else if may_write && !can_wait && !store.is_draft_current(&class_nav.graph) {
                if store.file.differs_from(&class_nav.graph) {
                    let start = Instant::now();
                    store.write_draft(class_nav, &mut io);
                    self.draft_throttle.count_write(start);
                } else {
                    store.remove_drafts(&mut io);
                }
            }
        }
    }

    /// Writes the drafts at the end of a run, and says where they are.
    pub fn write_final_drafts(&mut self) {
        self.write_drafts(DraftDeadline::Now);
        for (class, store) in self.stores.iter().enumerate() {
            if let Some(draft) = &store.draft {
                let advice = self.how_to_restore(class);
                self.console.note(&format!("the unsaved edits are in {}. {advice}", draft.path.display()));
            }
        }
    }

    /// Why a class's unsaved edits are in no draft, and would be lost with the program.
    pub fn draft_error(&self, class: usize) -> Option<&str> {
        self.stores[class].draft_error.as_deref()
    }

    /// The files in which earlier runs have left unsaved edits.
    pub fn orphan_drafts(&self, class: usize) -> &[PathBuf] {
        &self.stores[class].orphans
    }

    /// Puts the edits that earlier runs did not save into the graph. Does not save them.
    pub fn restore_orphan_drafts(&mut self, class: usize) -> Result<(), Error> {
        self.sources.check_not_frozen("use unsaved edits")?;
        let (store, class_nav, mut io) = self.graph_parts(class);
        store.restore_orphans(class_nav, &mut io)
    }

    /// Sets the drafts of earlier runs aside as backups, and returns the backups' paths.
    pub fn discard_orphan_drafts(&mut self, class: usize) -> Result<Vec<PathBuf>, Error> {
        self.sources.check_not_frozen("use unsaved edits")?;
        let (store, class_nav, mut io) = self.graph_parts(class);
        store.discard_orphans(class_nav, &mut io)
    }
}
