//! The file of one class's graph: keeping up with it, and saving to it.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::locate::Location;
use super::owner::{LevelId, Owner};
use super::reading::{self, ANOTHER_GAMES, Proved, Reading, STALE};
use super::recording::Authorship;
use super::{Access, Purpose, Scope, copies};
use crate::app::error::Error;
use crate::app::{files, writer};
use crate::authoring::check::{Problem, ProblemKind};
use crate::authoring::proofs;
use crate::formats::text;
use crate::formats::waypoints::native::{self, Comments};
use crate::waypoints::{Graph, Merged, Renumbering, Side, merge};
use crate::world::ClassNav;

/// The least time between saves that can wait.
const REST: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct GraphFile {
    pub path: PathBuf,
    /// See [`Location::own_path`].
    own_path: Option<PathBuf>,
    /// See [`Location::passed_over`].
    pub passed_over: Vec<PathBuf>,
    /// What the file held when it was last read or written; as text, and as a proved graph with our ids.
    text: Option<Arc<str>>,
    pub saved: Graph,
    /// The file's own `last_id`, and the ids that we have for its waypoints where both of us used one.
    last_shared_id: u32,
    renumbering: Renumbering,
    comments: Arc<Comments>,
    named_level: LevelId,
    backup: Backup,
    /// Whether the next save replaces the file, whatever it holds.
    is_fresh: bool,
    /// Whether it was proved for another level or class, and has not been saved since.
    is_stale: bool,
    flaws: Vec<Problem>,
    /// Why saving over it would lose someone's work, and what to do instead.
    refusal: Option<String>,
    pub authorship: Authorship,
    /// A save that can wait, or that has failed and is to be tried again.
    pub wanted_save: Option<Scope>,
    last_save: Option<Instant>,
    /// The revisions of the graph and of `saved` that were last compared, and whether they differ.
    last_comparison: Cell<([u64; 2], bool)>,
}

/// When a save keeps a copy of the file first.
#[derive(Clone)]
enum Backup {
    /// Only if it drops most of what was made by hand. Otherwise a long edit would push out every older copy.
    Seldom,
    /// Also if it drops any waypoint or link that the file had when it was read.
    IfDropping(Graph),
    Always,
}

impl GraphFile {
    /// Gives the navigator its graph.
    pub fn open(
        Location { path, reading, own_path, passed_over }: Location,
        purpose: Purpose,
        class_nav: &mut ClassNav,
        access: &mut Access,
    ) -> Result<Self, Error> {
        let mut file = Self {
            path,
            own_path,
            passed_over,
            text: None,
            saved: Graph::default(),
            last_shared_id: 0,
            renumbering: Renumbering::default(),
            comments: Arc::default(),
            named_level: LevelId::default(),
            backup: Backup::Seldom,
            is_fresh: purpose == Purpose::Replace,
            is_stale: false,
            flaws: Vec::new(),
            refusal: None,
            authorship: Authorship::default(),
            wanted_save: None,
            last_save: None,
            last_comparison: Cell::default(),
        };
        let mut is_adrift = false;
        match reading {
            Some(reading) if file.is_fresh => file.note_replaced(&reading, class_nav, access),
            Some(reading) => {
                let proved = reading.prove(access.level, class_nav, access.console)?;
                is_adrift = proved.is_adrift;
                file.note_read(&reading, proved, class_nav, access);
                class_nav.graph = file.saved.clone();
            }
            None => file.note_missing(),
        }
        if matches!(purpose, Purpose::Extend | Purpose::Replace) {
            file.check_writable(access)?;
            if is_adrift {
                return Err(writer::refusal(
                    &file.path,
                    "most of its waypoints are off the floor. Put the level or the config right, or start again with `--fresh`",
                ));
            }
        }
        Ok(file)
    }

    pub fn exists(&self) -> bool {
        self.text.is_some()
    }

    /// Fails for a graph that is only in memory.
    pub fn check_has_path(&self) -> Result<(), Error> {
        if self.path.as_os_str().is_empty() { Err(Error::NoWaypointFile) } else { Ok(()) }
    }

    pub fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    /// Whether it is a file that this graph is never saved over.
    pub fn is_refused(&self) -> bool {
        self.refusal.is_some()
    }

    pub fn comments(&self) -> &Comments {
        &self.comments
    }

    /// What `check` has to say of the file itself.
    pub fn problems(&self) -> Vec<Problem> {
        let stale = self.is_stale.then(|| Problem {
            kind: ProblemKind::OtherLevel,
            message: format!("{}: {}", self.path.display(), self.refusal.as_deref().unwrap_or(STALE)),
            pos: self.saved.waypoints().next().map(|waypoint| waypoint.pos).unwrap_or_default(),
        });
        stale.into_iter().chain(self.flaws.iter().cloned()).collect()
    }

    pub fn differs_from(&self, graph: &Graph) -> bool {
        let revisions = [graph.revision(), self.saved.revision()];
        if self.last_comparison.get().0 != revisions {
            self.last_comparison.set((revisions, !graph.differences(&self.saved).is_empty()));
        }
        self.last_comparison.get().1 || graph.props != self.saved.props
    }

    pub fn is_rested(&self) -> bool {
        self.last_save.is_none_or(|last| last.elapsed() >= REST)
    }

    pub fn check_writable(&self, access: &Access) -> Result<(), Error> {
        self.check_has_path()?;
        match (&self.own_path, &self.refusal) {
            (Some(own_path), _) => access.writer.check(own_path),
            (None, Some(why)) => Err(writer::refusal(&self.path, why)),
            (None, None) => access.writer.check(&self.path),
        }
    }

    /// Replaces the graph with the file's, as one step of undo.
    pub fn load(
        &mut self,
        reading: &Reading,
        class_nav: &mut ClassNav,
        access: &mut Access,
    ) -> Result<(), Error> {
        let proved = reading.prove(access.level, class_nav, access.console)?;
        self.renumbering = Renumbering::default();
        self.note_read(reading, proved, class_nav, access);
        class_nav.graph.replace_with(&self.saved);
        self.authorship.note_full_save(&class_nav.graph);
        Ok(())
    }

    /// Takes up what someone else has saved, and keeps unsaved edits beside it. False if that is nothing new.
    pub fn sync(&mut self, class_nav: &mut ClassNav, access: &mut Access) -> Result<bool, Error> {
        if self.is_fresh || !self.path.exists() {
            return Ok(false);
        }
        self.take_up(files::read_text(&self.path)?, class_nav, access)
    }

    /// Proves the graph for a level or a class that has changed. That is no edit, and drops nothing.
    pub fn refit(&mut self, class_nav: &mut ClassNav, access: &mut Access) {
        let before = self.saved.clone();
        if let Some(text) = self.text.clone().filter(|_| !self.is_fresh) {
            // Starting from the file, a link that was never edited comes back just as it was.
            let reading = Reading::parse(&self.path, text.to_string());
            let proved = reading
                .and_then(|reading| Ok((reading.prove(access.level, class_nav, access.console)?, reading)));
            match proved {
                Ok((proved, reading)) => {
                    self.note_standing(&reading, &proved, class_nav, access);
                    self.saved = self.renumbering.apply(&proved.graph);
                }
                Err(why) => access.console.warn(why),
            }
        }
        let edited = before.differences(&class_nav.graph).links;
        for (pair, link) in self.saved.open_and_closed_links() {
            if !edited.contains(&pair) && before.link_with_ends(pair).is_some() {
                class_nav.graph.update_link(pair, link);
            }
        }
        class_nav.has_stale_history = true;
        self.prove_edits(&[&self.saved], class_nav, access);
    }

    /// The file is locked from when it is read, to be merged with, until it has been replaced.
    pub fn save(&mut self, scope: Scope, class_nav: &mut ClassNav, access: &mut Access) -> Result<(), Error> {
        self.last_save = Some(Instant::now());
        self.check_has_path()?;
        self.part_from_twin(access);
        let locked = access.writer.lock(&self.path)?;
        match locked.content.as_deref().map(text::decode) {
            Some(text) if self.is_fresh => {
                self.note_replaced(&Reading::parse(&self.path, text)?, class_nav, access)
            }
            Some(text) => _ = self.take_up(text, class_nav, access)?,
            None => self.note_missing(),
        }
        if let Some(why) = &self.refusal {
            return Err(writer::refusal(&self.path, why));
        }

        let graph = match scope {
            Scope::All => class_nav.graph.without_history(),
            Scope::Recording => self.authorship.recorders_part(&class_nav.graph, &self.saved),
        };
        let level = access.level.in_place_of(&self.path, &self.named_level);
        let text = native::write(&graph, &super::header(&self.path, &level, class_nav), &self.comments);
        let needs_backup = match &self.backup {
            Backup::Seldom => false,
            Backup::IfDropping(found) => copies::drops_any(found, &graph),
            Backup::Always => true,
        };
        if needs_backup || copies::drops_most_hand_work(&self.saved, &graph) {
            copies::back_up(&locked, &text, class_nav.class(), access)?;
            self.backup = Backup::Seldom;
        }
        access.writer.replace(locked, text.as_bytes())?;

        if scope == Scope::All {
            self.authorship.note_full_save(&class_nav.graph);
        }
        self.wanted_save.take_if(|wanted| *wanted <= scope);
        self.text = Some(text.into());
        self.last_shared_id = graph.last_id();
        self.saved = graph;
        self.renumbering = Renumbering::default();
        self.named_level = level;
        (self.is_fresh, self.is_stale) = (false, false);
        Ok(())
    }

    /// Proves the links that no `proved` graph has, and tells of those that fail.
    pub fn prove_edits(&self, proved: &[&Graph], class_nav: &mut ClassNav, access: &mut Access) {
        let broken = proofs::prove_new(&class_nav.nav.navcells.physics, &mut class_nav.graph, proved);
        if !broken.is_empty() {
            let (path, count) = (self.path.display(), broken.len());
            access.console.warn(format!("{path}: of the links that are not saved yet, {count} are broken"));
            reading::list(&broken, class_nav, access.console);
        }
    }

    fn take_up(
        &mut self,
        text: String,
        class_nav: &mut ClassNav,
        access: &mut Access,
    ) -> Result<bool, Error> {
        if self.text.as_deref() == Some(&text) {
            return Ok(false);
        }
        let reading = Reading::parse(&self.path, text)?;
        let has_edits = self.differs_from(&class_nav.graph);
        let refusal = reading.own().and_then(|_| reading.refusal(access.level, &class_nav.class().name));
        match refusal {
            _ if !has_edits => self.load(&reading, class_nav, access)?,
            Some(why) => {
                return Err(Error::bad_file(&self.path, format!("{why}, so it is left alone")));
            }
            None => self.merge(&reading, class_nav, access)?,
        }
        Ok(true)
    }

    fn merge(
        &mut self,
        reading: &Reading,
        class_nav: &mut ClassNav,
        access: &mut Access,
    ) -> Result<(), Error> {
        let proved = reading.prove(access.level, class_nav, access.console)?;
        let ours = class_nav.graph.without_history();
        let renumbering = self.renumbering.updated(&self.saved, &ours, &proved.graph, self.last_shared_id);
        let Merged { graph, has_overlap, .. } =
            merge(&self.saved, &ours, &renumbering.apply(&proved.graph), Side::Ours);
        let path = self.path.display().to_string();
        if has_overlap {
            let copy =
                copies::keep(&self.path, "theirs", reading.text.as_bytes(), class_nav.class(), access)?;
            access.console.warn(format!(
                "{path} conflicts with unsaved edits. Where the two clash the edits stand, and the file is kept as {}",
                copy.display()
            ));
        }
        self.renumbering = renumbering;
        self.note_read(reading, proved, class_nav, access);
        class_nav.graph.replace_with(&graph);
        self.prove_edits(&[&ours, &self.saved], class_nav, access);
        if !graph.differences(&ours).is_empty() {
            access
                .console
                .warn(format!("{path} changed while there were unsaved edits. The graph now has both"));
        }
        Ok(())
    }

    fn note_read(&mut self, reading: &Reading, proved: Proved, class_nav: &ClassNav, access: &Access) {
        self.note_standing(reading, &proved, class_nav, access);
        self.text = Some(reading.text.as_str().into());
        self.flaws = reading.flaws(&proved.graph);
        self.last_shared_id = proved.graph.last_id();
        self.saved = self.renumbering.apply(&proved.graph);
        self.comments = Arc::new(reading.comments().with_ids(|id| Some(self.renumbering.id(id))));
        self.is_fresh = false;
        // Saving a file that may be another level's makes it this one's.
        let is_adopted =
            proved.is_stale && access.level.owner_of(&self.path, &self.named_level) == Owner::Unknown;
        self.backup = if is_adopted { Backup::Always } else { Backup::IfDropping(self.saved.clone()) };
    }

    /// Works out whether the file is this level's and class's, as they now are.
    fn note_standing(&mut self, reading: &Reading, proved: &Proved, class_nav: &ClassNav, access: &Access) {
        self.note_owner(reading, class_nav, access);
        if let (None, Some(why)) = (&self.refusal, reading.why_strange(access.level, proved.is_adrift)) {
            self.refusal = Some(format!("{why}. Name another file, or start again with `--fresh`"));
        }
        self.is_stale = proved.is_stale || (self.refusal.is_some() && reading.own().is_some());
    }

    fn note_owner(&mut self, reading: &Reading, class_nav: &ClassNav, access: &Access) {
        self.named_level = reading.level();
        self.refusal = reading
            .refusal(access.level, &class_nav.class().name)
            .map(|why| format!("{why}. Name another file"));
    }

    /// Of a file that is to be replaced, only the comments that are about no waypoint carry over.
    fn note_replaced(&mut self, reading: &Reading, class_nav: &ClassNav, access: &Access) {
        self.note_owner(reading, class_nav, access);
        self.comments = Arc::new(reading.comments().with_ids(|_| None));
        self.backup = Backup::Always;
    }

    /// A copy of a level reads the original's graph, but never writes it.
    fn part_from_twin(&mut self, access: &mut Access) {
        if let Some(own_path) = self.own_path.take() {
            let (theirs, ours) = (self.path.display(), own_path.display());
            access
                .console
                .note(&format!("{theirs} is for another copy of this level, so this one's graph is {ours}"));
            self.path = own_path;
            self.note_missing();
        }
    }

    fn note_missing(&mut self) {
        self.text = None;
        self.named_level = LevelId::default();
        self.refusal =
            reading::is_named_as_import(&self.path).then(|| format!("{ANOTHER_GAMES}. Name another file"));
    }
}
