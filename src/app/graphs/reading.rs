//! What a waypoint file held when it was read, and the graph that this gives in a level.

use std::path::{Path, PathBuf};

use super::owner::{LevelId, Owner};
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::files;
use crate::app::import::{Import, format_by_extension};
use crate::authoring::check::{Problem, ProblemKind};
use crate::authoring::linking::link_around;
use crate::authoring::proofs::{self, BrokenLink, Retest};
use crate::body::{Class, Move, Physics};
use crate::formats::config::Config;
use crate::formats::waypoints::native::{Comments, HandEdits, WaypointFile};
use crate::formats::waypoints::third_party::{FileFlaw, Format};
use crate::geometry::Frame;
use crate::waypoints::{Graph, Link, LinkOrigin, Pair};
use crate::world::ClassNav;

/// How many broken links are described.
const LISTED: usize = 5;
pub const STALE: &str = "it was not made for this level and class as they now are";
pub const ANOTHER_GAMES: &str = "it is another game's, which only `waypost convert` writes";

pub struct Reading {
    path: PathBuf,
    pub text: String,
    content: Content,
}

enum Content {
    Own(Box<WaypointFile>),
    Imported(Import),
}

/// A file's graph, with every link proved for the level and the class as they are.
pub struct Proved {
    pub graph: Graph,
    /// Whether the file was proved for something else.
    pub is_stale: bool,
    /// Whether most of its waypoints are off the floor.
    pub is_adrift: bool,
}

impl Reading {
    /// `None` if there is no file. One that exists must hold waypoints, so that nothing else is overwritten.
    pub fn of_file(path: &Path) -> Result<Option<Self>, Error> {
        path.exists().then(|| Self::parse(path, files::read_text(path)?)).transpose()
    }

    pub fn parse(path: &Path, text: String) -> Result<Self, Error> {
        let content = match Import::read(path, &text)? {
            Some(import) => Content::Imported(import),
            None => {
                let file = WaypointFile::parse(text.clone()).map_err(|flaw| Error::in_file(path, flaw))?;
                Content::Own(Box::new(file))
            }
        };
        Ok(Self { path: path.into(), text, content })
    }

    /// `None` for another program's file.
    pub fn own(&self) -> Option<&WaypointFile> {
        if let Content::Own(file) = &self.content { Some(file) } else { None }
    }

    pub fn level(&self) -> LevelId {
        LevelId::named_in(&self.path, self.own().and_then(|file| file.level.as_ref()))
    }

    pub fn comments(&self) -> Comments {
        self.own().map(WaypointFile::comments).unwrap_or_default()
    }

    /// What is wrong with another program's file that its game loads all the same. `graph` is the file's.
    pub fn flaws(&self, graph: &Graph) -> Vec<Problem> {
        let Content::Imported(import) = &self.content else { return Vec::new() };
        let problem = |flaw: FileFlaw| {
            let waypoint = flaw.waypoint.and_then(|id| graph.get(id)).or_else(|| graph.waypoints().next());
            let pos = waypoint.map(|waypoint| waypoint.pos).unwrap_or_default();
            Problem { kind: ProblemKind::FileFlaw, message: format!("{}: {flaw}", self.path.display()), pos }
        };
        import.flaws().into_iter().map(problem).collect()
    }

    /// The class that the file names, which the config must know.
    pub fn class(&self, config: &Config) -> Result<Option<&str>, Error> {
        match &self.content {
            Content::Imported(import) => Ok(import.class()),
            Content::Own(file) => match config.class(file.class()) {
                Ok(_) => Ok(Some(file.class())),
                Err(cause) => Err(Error::in_file(&self.path, file.class_flaw(cause))),
            },
        }
    }

    /// For when neither the file nor a level says.
    pub fn usual_class(&self) -> &'static str {
        if let Content::Imported(import) = &self.content { import.default_class() } else { "human" }
    }

    /// Why a graph of this level and class must never be saved over the file.
    pub fn refusal(&self, level: &LevelId, class: &str) -> Option<String> {
        let Some(file) = self.own() else { return Some(ANOTHER_GAMES.into()) };
        if file.class() != class {
            return Some(format!("it is for the class `{}`, not `{class}`", file.class()));
        }
        match level.owner_of(&self.path, &self.level()) {
            Owner::Another(other) => Some(format!("it is the graph of another level, {}", other.display())),
            _ => None,
        }
    }

    /// The graph just as the file has it.
    pub fn graph(&self, frame: Frame, class: &Class, console: &mut Console) -> Result<Graph, Error> {
        match &self.content {
            Content::Own(file) => file.graph(frame, class).map_err(|flaw| Error::in_file(&self.path, flaw)),
            Content::Imported(import) => Ok(import.graph(class, None, console)),
        }
    }

    /// Proves whatever the file does not vouch for, and tells of what is broken. The navigator's own graph is left alone.
    pub fn prove(
        &self,
        level: &LevelId,
        class_nav: &mut ClassNav,
        console: &mut Console,
    ) -> Result<Proved, Error> {
        let physics = &class_nav.physics().clone();
        let is_current = self.own().and_then(|file| file.has_fingerprint(level.fingerprint(&physics.class)));
        let (graph, broken, cause) = match &self.content {
            Content::Own(file) => {
                let read = file.graph_and_edits(physics.level.frame, &physics.class);
                let (mut graph, edits) = read.map_err(|flaw| Error::in_file(&self.path, flaw))?;
                let broken = prove_own(physics, &mut graph, &edits, is_current == Some(true));
                (graph, broken, if is_current == Some(true) { "it was edited by hand" } else { STALE })
            }
            Content::Imported(import) => {
                let mut graph = import.graph(&physics.class, Some(physics), console);
                if !import.has_links() {
                    console.warn(format!(
                        "{} has no link files beside it, so its links were found anew",
                        self.path.display()
                    ));
                    std::mem::swap(&mut class_nav.graph, &mut graph);
                    link_around(class_nav, &class_nav.graph.ids(), &mut |_, _| {});
                    std::mem::swap(&mut class_nav.graph, &mut graph);
                }
                let unproved =
                    graph.open_and_closed_links().filter(|(_, link)| link.origin == LinkOrigin::Unproved);
                let links = unproved.map(|(pair, _)| (pair, Retest::Measure)).collect();
                let broken = proofs::prove_again(physics, &mut graph, links);
                (graph, broken, "it comes from another program")
            }
        };

        let is_stale = is_current == Some(false);
        let is_sound = is_current == Some(true) && graph.closed_count() == 0;
        let adrift = if is_sound { 0 } else { proofs::off_floor_waypoints(physics, &graph).len() };
        let is_adrift = is_current != Some(true) && 2 * adrift > graph.len();
        if is_stale || !broken.is_empty() || (adrift > 0 && is_current.is_none()) {
            let refusal = self.own().and_then(|_| self.refusal(level, &physics.class.name));
            let stranger = self.why_strange(level, is_adrift);
            console.warn(format!(
                "{}: {}. Its links were proved again: {} of {} are broken, and {adrift} of {} waypoints are off the floor",
                self.path.display(),
                refusal.as_deref().or(stranger).unwrap_or(cause),
                graph.closed_count(),
                graph.closed_count() + graph.link_count(),
                graph.len()
            ));
            list(&broken, class_nav, console);
        } else if graph.closed_count() > 0 {
            let (path, closed) = (self.path.display(), graph.closed_count());
            console.warn(format!(
                "{path}: {closed} of its links are broken and closed; `waypost check` says why"
            ));
        }
        Ok(Proved { graph: graph.without_history(), is_stale, is_adrift })
    }

    /// A file that names no level may yet be plainly not this one's.
    pub fn why_strange(&self, level: &LevelId, is_adrift: bool) -> Option<&'static str> {
        let is_unknown = level.owner_of(&self.path, &self.level()) == Owner::Unknown;
        (is_adrift && is_unknown && self.own().is_some()).then_some("it seems to be another level's graph")
    }
}

/// Whether the name is one that another program's files have.
pub fn is_named_as_import(path: &Path) -> bool {
    format_by_extension(path).is_some_and(|format| format != Format::Toml)
}

/// `is_current` says that the file was proved for this very level and class.
fn prove_own(physics: &Physics, graph: &mut Graph, edits: &HandEdits, is_current: bool) -> Vec<BrokenLink> {
    let has_moved = |(from, to): Pair| edits.moved.contains(&from) || edits.moved.contains(&to);
    let retest = |pair: Pair, link: Link| {
        let plain = Link::walk(&physics.class, graph.pos(pair.0), graph.pos(pair.1), link.origin);
        let has_typed_cost = link.movement == Move::Walk && link.cost != plain.cost;
        if has_typed_cost || (is_current && !has_moved(pair)) { Retest::Confirm } else { Retest::Measure }
    };
    let doubtful =
        graph.open_and_closed_links().filter(|(pair, _)| !is_current || edits.unproved.contains(&pair.0));
    let links = doubtful.map(|(pair, link)| (pair, retest(pair, link))).collect();
    let as_written = graph.clone();
    let broken = proofs::prove_again(physics, graph, links);
    // Waypost wrote no open link that fails, so where nothing else has changed, a person typed it.
    for &BrokenLink { pair, .. } in broken.iter().filter(|broken| is_current && !has_moved(broken.pair)) {
        if let Some(&link) = as_written.link(pair.0, pair.1).filter(|link| link.origin == LinkOrigin::Found) {
            graph.update_link(pair, Link { origin: LinkOrigin::Hand, ..link.closed() });
        }
    }
    broken
}

pub fn list(broken: &[BrokenLink], class_nav: &ClassNav, console: &mut Console) {
    for link in broken.iter().take(LISTED) {
        console.note(&format!("  {}", link.describe(class_nav.physics())));
    }
    if !broken.is_empty() {
        console.note("  Broken links are closed, and open again once they can be travelled.");
    }
}
