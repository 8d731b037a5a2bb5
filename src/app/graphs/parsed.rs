//! What a waypoint file held when it was read, and the graph that this gives in a level.

use std::path::{Path, PathBuf};
use std::sync::Arc;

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
use crate::formats::text;
use crate::formats::waypoints::native::{Comments, HandEdits, WaypointFile};
use crate::formats::waypoints::third_party::{FileFlaw, WaypointFormat};
use crate::formats::waypoints::yapb::{NodeFormat, seems_for_other_map};
use crate::geometry::Frame;
use crate::nav::progress::{ProgressCallback, ignore_progress};
use crate::waypoints::{Graph, Link, LinkOrigin, Pair};
use crate::world::ClassNav;

const MAX_LISTED_LINKS: usize = 5;
const PROVING: &str = "proving links";
pub const STALE: &str = "it was not made for this level and class as they now are";
pub const SEEMS_OTHER_LEVEL: &str = "it seems to be another level's graph";
pub const THIRD_PARTY: &str = "it is another game's, and `waypost convert` is what makes such a file";

pub struct ParsedFile {
    path: PathBuf,
    pub bytes: Arc<[u8]>,
    content: Content,
}

enum Content {
    Native(Box<WaypointFile>),
    Imported(Import),
}

/// A file's graph, with every link proved for the level and the class as they are.
pub struct ProvedGraph {
    pub graph: Graph,
    /// Whether the file was proved for another level or class.
    pub is_stale: bool,
    /// Whether most of the waypoints are off the floor.
    pub is_off_floor: bool,
    /// Whether the file names no level that exists, and does not fit this one.
    pub seems_other_level: bool,
}

impl ParsedFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, &files::read(path)?)
    }

    /// Fails for a file that holds no waypoints, so that a graph is never saved over anything else.
    pub fn read_if_exists(path: &Path) -> Result<Option<Self>, Error> {
        if path.exists() { Self::read(path).map(Some) } else { Ok(None) }
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        if let Some(import) = Import::read_binary(path, bytes)? {
            return Ok(Self { path: path.into(), bytes: bytes.into(), content: Content::Imported(import) });
        }
        let text = text::decode(bytes);
        let parse_native = || WaypointFile::parse(text.clone()).map(Box::new);
        // Detecting the format costs a parse of its own, which a sound `.toml` file does not need.
        let content = if format_by_extension(path) == Some(WaypointFormat::Toml)
            && let Ok(file) = parse_native()
        {
            Content::Native(file)
        } else if let Some(import) = Import::read(path, &text)? {
            Content::Imported(import)
        } else {
            Content::Native(parse_native().map_err(|error| Error::in_file(path, error))?)
        };
        Ok(Self { path: path.into(), bytes: bytes.into(), content })
    }

    /// `None` for another program's file.
    pub fn native(&self) -> Option<&WaypointFile> {
        if let Content::Native(file) = &self.content { Some(file) } else { None }
    }

    /// The format of a file of YaPB's or POD-Bot's.
    pub fn node_format(&self) -> Option<NodeFormat> {
        if let Content::Imported(Import::Nodes(format, _)) = self.content { Some(format) } else { None }
    }

    pub fn level(&self) -> LevelId {
        LevelId::named_in(&self.path, self.native().and_then(|file| file.level.as_ref()))
    }

    pub fn comments(&self) -> Comments {
        self.native().map(WaypointFile::comments).unwrap_or_default()
    }

    /// What is wrong with another program's file that its game loads all the same. `graph` is the file's.
    pub fn faults(&self, graph: &Graph) -> Vec<Problem> {
        let Content::Imported(import) = &self.content else { return Vec::new() };
        let problem = |fault: FileFlaw| {
            let waypoint = fault.waypoint.and_then(|id| graph.get(id)).or_else(|| graph.waypoints().next());
            let pos = waypoint.map(|waypoint| waypoint.pos).unwrap_or_default();
            Problem {
                kind: ProblemKind::FileFault,
                message: format!("{}: {fault}", self.path.display()),
                pos,
            }
        };
        import.faults().into_iter().map(problem).collect()
    }

    /// The class that the file names, which the config must know.
    pub fn class(&self, config: &Config) -> Result<Option<&str>, Error> {
        match &self.content {
            Content::Imported(import) => Ok(import.class()),
            Content::Native(file) => match config.class(file.class()) {
                Ok(_) => Ok(Some(file.class())),
                Err(cause) => Err(Error::in_file(&self.path, file.class_error(cause.to_string()))),
            },
        }
    }

    /// The class to use when neither the file nor a level gives one.
    pub fn default_class(&self) -> &'static str {
        if let Content::Imported(import) = &self.content { import.default_class() } else { "human" }
    }

    /// Why a graph of this level and class must never be saved over the file.
    pub fn refusal(&self, level: &LevelId, class: &str) -> Option<String> {
        if self.native().is_some() { self.mismatch(level, class) } else { Some(THIRD_PARTY.into()) }
    }

    /// Says which other class or level the file is for, if any. `None` for another program's file.
    pub fn mismatch(&self, level: &LevelId, class: &str) -> Option<String> {
        let file = self.native()?;
        if file.class() != class {
            return Some(format!("it is for the class `{}`, not `{class}`", file.class()));
        }
        let Owner::OtherLevel(other) = level.find_owner(&self.path, &self.level()) else { return None };
        Some(format!("it is the graph of another level, {}", other.display()))
    }

    /// The graph just as the file has it.
    pub fn graph(&self, frame: Frame, class: &Class, console: &mut Console) -> Result<Graph, Error> {
        match &self.content {
            Content::Native(file) => {
                file.graph(frame, class).map_err(|error| Error::in_file(&self.path, error))
            }
            Content::Imported(import) => Ok(import.graph(class, None, console)),
        }
    }

    /// The graph that a draft's edits were made to, if the draft says.
    pub fn graph_before(&self, frame: Frame, class: &Class) -> Result<Option<Graph>, Error> {
        let Some(file) = self.native() else { return Ok(None) };
        file.graph_before(frame, class).map_err(|error| Error::in_file(&self.path, error))
    }

    /// Proves each link that has no valid proof, and warns of what is broken. Leaves `class_nav.graph` as it is.
    pub fn prove(
        &self,
        level: &LevelId,
        class_nav: &mut ClassNav,
        console: &mut Console,
    ) -> Result<ProvedGraph, Error> {
        let physics = &class_nav.physics().clone();
        let path = self.path.display();
        // `None` if the file has no fingerprint.
        let has_fingerprint =
            self.native().and_then(|file| file.has_fingerprint(level.fingerprint(&physics.class)));
        let is_current = has_fingerprint == Some(true);
        let is_stale = has_fingerprint == Some(false);
        let (graph, broken, cause) = match &self.content {
            Content::Native(file) => {
                let read = file.graph_and_edits(physics.level.frame, &physics.class);
                let (mut graph, edits) = read.map_err(|error| Error::in_file(&self.path, error))?;
                let broken = prove_native(
                    physics,
                    &mut graph,
                    &edits,
                    is_current,
                    &mut console.sink.progress_bar(PROVING),
                );
                (graph, broken, if is_current { "it was edited by hand" } else { STALE })
            }
            Content::Imported(import) => {
                let mut graph = import.graph(&physics.class, Some(physics), console);
                if !import.has_links() {
                    console.warn(format!("{path} has no link files beside it, so its links were found anew"));
                    std::mem::swap(&mut class_nav.graph, &mut graph);
                    link_around(class_nav, &class_nav.graph.ids(), &mut ignore_progress);
                    std::mem::swap(&mut class_nav.graph, &mut graph);
                }
                let unproved = graph
                    .open_and_closed_links()
                    .filter(|(_, link)| matches!(link.origin, LinkOrigin::Unproved | LinkOrigin::Hand));
                let links = unproved.map(|(pair, _)| (pair, Retest::Measure)).collect();
                let broken =
                    proofs::prove_again(physics, &mut graph, links, &mut console.sink.progress_bar(PROVING));
                (graph, broken, "it comes from another program")
            }
        };

        let closed = graph.closed_count();
        let off_floor =
            if is_current && closed == 0 { 0 } else { proofs::off_floor_waypoints(physics, &graph).len() };
        let is_off_floor = !is_current && 2 * off_floor > graph.len();
        let seems_other_level = match &self.content {
            Content::Native(_) => {
                is_off_floor && level.find_owner(&self.path, &self.level()) == Owner::Unknown
            }
            Content::Imported(Import::Nodes(_, file)) => {
                if file.map_size != 0 && level.map_file().size.is_some_and(|size| size != file.map_size) {
                    console.warn(format!(
                        "{path} was made for a map of {} bytes, which this one is not, so YaPB warns of it",
                        file.map_size
                    ));
                }
                seems_for_other_map(&graph)
            }
            Content::Imported(_) => false,
        };
        if is_stale || !broken.is_empty() || (off_floor > 0 && has_fingerprint.is_none()) {
            let mismatch = self.mismatch(level, &physics.class.name);
            let reason =
                mismatch.as_deref().unwrap_or(if seems_other_level { SEEMS_OTHER_LEVEL } else { cause });
            console.warn(format!(
                "{path}: {reason}. Its links were proved again: {closed} of {} are broken, and {off_floor} of {} waypoints are off the floor",
                closed + graph.link_count(),
                graph.len()
            ));
            list_broken_links(&broken, class_nav, console);
        } else if closed > 0 {
            console.warn(format!(
                "{path}: {closed} of its links are broken and closed; `waypost check` says why"
            ));
        }
        Ok(ProvedGraph { graph: graph.without_history(), is_stale, is_off_floor, seems_other_level })
    }
}

/// `is_current` says that the file was proved for this very level and class.
fn prove_native(
    physics: &Physics,
    graph: &mut Graph,
    edits: &HandEdits,
    is_current: bool,
    progress: ProgressCallback,
) -> Vec<BrokenLink> {
    let has_moved = |(from, to): Pair| edits.moved.contains(&from) || edits.moved.contains(&to);
    let retest = |pair: Pair, link: Link| {
        let plain = Link::walk(&physics.class, graph.pos(pair.0), graph.pos(pair.1), link.origin);
        let has_typed_cost = link.movement == Move::Walk && link.cost != plain.cost;
        if has_typed_cost || (is_current && !has_moved(pair)) { Retest::Confirm } else { Retest::Measure }
    };
    let unproved =
        graph.open_and_closed_links().filter(|(pair, _)| !is_current || edits.unproved.contains(&pair.0));
    let links = unproved.map(|(pair, link)| (pair, retest(pair, link))).collect();
    let as_written = graph.clone();
    let broken = proofs::prove_again(physics, graph, links, progress);
    // Waypost wrote no open link that fails, so where nothing else has changed, a person typed it.
    for &BrokenLink { pair, .. } in broken.iter().filter(|broken| is_current && !has_moved(broken.pair)) {
        if let Some(&link) = as_written.link(pair.0, pair.1).filter(|link| link.origin == LinkOrigin::Found) {
            graph.update_link(pair, Link { origin: LinkOrigin::Hand, ..link.closed() });
        }
    }
    broken
}

pub fn list_broken_links(broken: &[BrokenLink], class_nav: &ClassNav, console: &mut Console) {
    for link in broken.iter().take(MAX_LISTED_LINKS) {
        console.note(&format!("  {}", link.describe(class_nav.physics())));
    }
    if !broken.is_empty() {
        console.note("  Broken links are closed, and open again once they can be travelled.");
    }
}
