//! Editing a graph. Each edit is one step of undo.

use crate::app::session::Session;
use crate::authoring::edit::{self, Deletions, EditError, LinkOptions};
use crate::authoring::linking::link_around;
use crate::authoring::prune::{PruneOptions, prune};
use crate::authoring::{bridge, paving, trim};
use crate::geometry::Vec3;
use crate::nav::progress::{ProgressCallback, ignore_progress};
use crate::waypoints::{End, Link, Pair, WaypointId};
use crate::world::ClassNav;

/// Where an edit counts something, its comment says what.
pub enum EditRequest {
    /// With `links`, the new waypoint is linked to its neighbours.
    Add {
        pos: Vec3,
        by_hand: bool,
        links: bool,
        deletions: Deletions,
    },
    /// A waypoint that is removed `for_good` is not placed again unasked.
    Remove {
        id: WaypointId,
        for_good: bool,
    },
    /// Counts the links that the move has closed.
    Move {
        id: WaypointId,
        pos: Vec3,
        links: bool,
    },
    Tag {
        id: WaypointId,
        tag: String,
        is_present: bool,
    },
    Clear,
    Link(Pair, LinkOptions),
    /// Links of a script's own kind, which are taken on trust.
    LinkCustom(Vec<(Pair, Link)>),
    /// Counts 1 if there was a link to remove.
    Unlink {
        pair: Pair,
        one_way: bool,
    },
    /// Counts the links made.
    LinkAll,
    Bridge {
        pair: Pair,
        max_length: f64,
        deletions: Deletions,
    },
    Pave {
        ends: [End; 2],
        detour: f64,
        max_length: f64,
        deletions: Deletions,
    },
    Cross {
        from: Vec3,
        to: Vec3,
        deletions: Deletions,
    },
    /// Counts the waypoints removed.
    Prune(PruneOptions),
    /// Counts the waypoints removed. The floor to `cover` is by default that under the waypoints.
    Trim {
        budget: usize,
        cover: Option<Vec<Vec3>>,
    },
    Undo,
    Redo,
}

pub struct Edited {
    /// The new waypoints, of which the scripts are to be told.
    pub added: Vec<(WaypointId, Vec3)>,
    pub count: usize,
}

pub fn edit(session: &mut Session, class: usize, request: EditRequest) -> Result<Edited, EditError> {
    let label = if matches!(request, EditRequest::Prune(_)) { "pruning" } else { "linking" };
    let mut progress = session.console.sink.progress_bar(label);
    let class_nav = &mut session.world.classes[class];
    let last_id = class_nav.graph.last_id();
    let outcome = apply(class_nav, request, &mut progress);
    let graph = &mut class_nav.graph;
    graph.end_step();
    let added = (last_id + 1..=graph.last_id()).filter_map(|id| graph.get(WaypointId(id)));
    Ok(Edited { added: added.map(|waypoint| (waypoint.id, waypoint.pos)).collect(), count: outcome? })
}

fn apply(
    class_nav: &mut ClassNav,
    request: EditRequest,
    progress: ProgressCallback,
) -> Result<usize, EditError> {
    let graph = &mut class_nav.graph;
    let waypoints_before = graph.len();
    let mut count = 0;
    match request {
        EditRequest::Add { pos, by_hand, links, deletions } => {
            let id = edit::add(class_nav, pos, by_hand, deletions)?;
            if links {
                link_around(class_nav, &[id], &mut ignore_progress);
            }
        }
        EditRequest::Remove { id, for_good: true } => edit::delete(graph, id)?,
        EditRequest::Remove { id, for_good: false } => graph.remove(graph.waypoint(id)?.id),
        EditRequest::Move { id, pos, links } => {
            count = edit::move_waypoint(class_nav, id, pos)?;
            if links {
                link_around(class_nav, &[id], &mut ignore_progress);
            }
        }
        EditRequest::Tag { id, tag, is_present } => edit::set_tag(graph, id, &tag, is_present)?,
        EditRequest::Clear => graph.clear(),
        EditRequest::Link(pair, options) => edit::link(class_nav, pair, options)?,
        EditRequest::LinkCustom(links) => {
            for &(pair, _) in &links {
                let one_way = true;
                edit::directions(graph, pair, one_way)?;
            }
            for ((from, to), link) in links {
                graph.set_link(from, to, Some(link));
            }
        }
        EditRequest::Unlink { pair, one_way } => count = usize::from(edit::unlink(graph, pair, one_way)?),
        EditRequest::LinkAll => count = link_around(class_nav, &class_nav.graph.ids(), progress),
        EditRequest::Bridge { pair, max_length, deletions } => {
            bridge::bridge(class_nav, pair, max_length, deletions)?
        }
        EditRequest::Pave { ends, detour, max_length, deletions } => {
            paving::pave(class_nav, ends, detour, max_length, deletions)?
        }
        EditRequest::Cross { from, to, deletions } => paving::cross(class_nav, from, to, deletions)?,
        EditRequest::Prune(options) => {
            prune(class_nav, &options, progress);
            count = waypoints_before - class_nav.graph.len();
        }
        EditRequest::Trim { budget, cover } => {
            let cover = cover.unwrap_or_else(|| graph.waypoints().map(|waypoint| waypoint.pos).collect());
            trim::trim(class_nav, budget, &cover);
            count = waypoints_before - class_nav.graph.len();
        }
        EditRequest::Undo => edit::undo(class_nav)?,
        EditRequest::Redo => edit::redo(class_nav)?,
    }
    Ok(count)
}
