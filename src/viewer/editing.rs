//! A page's edits of the graph, and what the page is to say of each.

use serde_json::{Value, json};

use super::draw_list::Axes;
use super::request::{PageEdit, PagePoint, text_answer};
use crate::app::Error;
use crate::app::commands::editing::{self, EditRequest, Edited};
use crate::authoring::edit::{Deletions, EditError, LinkOptions};
use crate::authoring::proofs::{BrokenLink, LinkError};
use crate::geometry::Vec3;
use crate::lua::Runtime;
use crate::waypoints::{Graph, Pair, WaypointId};

/// If a link is refused, `blocked_link` is given its start, where the body was stopped, and its end.
pub fn edit(
    runtime: &Runtime,
    edit: PageEdit,
    axes: Axes,
    blocked_link: &mut Option<[Vec3; 3]>,
) -> Result<Value, Error> {
    *blocked_link = None;
    let request = to_command(edit, axes);
    let mut watched = may_lose_links(&runtime.session().world.classes[0].graph, &request);
    let mut sentences = Vec::new();
    let edited = match apply(runtime, request, &mut sentences) {
        Ok(edited) => edited,
        Err(EditError::NothingToUndo) => return Ok(text_answer("There is nothing to undo.")),
        Err(EditError::NothingToRedo) => return Ok(text_answer("There is nothing to redo.")),
        Err(error) => {
            let class_nav = &runtime.session().world.classes[0];
            if let EditError::Unproved(BrokenLink { pair, error: LinkError::Stopped(blocked) }) = error {
                *blocked_link = Some([class_nav.graph.pos(pair.0), blocked.pos, class_nav.graph.pos(pair.1)]);
            }
            return Err(Error::InvalidRequest(error.describe(class_nav.physics())));
        }
    };
    let added = edited.added.first().copied();
    if let Some((id, pos)) = added {
        runtime.emit_waypoint(id.0, pos);
        watched.push(id);
    }
    let graph = &runtime.session().world.classes[0].graph;
    for id in
        watched.into_iter().filter(|&id| graph.len() > 1 && graph.get(id).is_some() && !has_links(graph, id))
    {
        sentences.push(format!("Waypoint {id} has no links, so no route can use it."));
    }
    let mut answer = if sentences.is_empty() { json!({}) } else { text_answer(sentences.join(" ")) };
    if let Some((id, _)) = added {
        answer["id"] = id.0.into();
    }
    Ok(answer)
}

fn apply(runtime: &Runtime, request: EditRequest, sentences: &mut Vec<String>) -> Result<Edited, EditError> {
    let is_unlink = matches!(request, EditRequest::Unlink { .. });
    let link = if let EditRequest::Link(pair, options) = request { Some((pair, options)) } else { None };
    let outcome = editing::edit(&mut runtime.session(), 0, request);
    match (outcome, link) {
        (Err(refusal @ EditError::Unproved(broken)), Some((_, options))) if !options.one_way => {
            let pair = (broken.pair.1, broken.pair.0);
            let one_way = EditRequest::Link(pair, LinkOptions { one_way: true, ..options });
            let edited = editing::edit(&mut runtime.session(), 0, one_way).map_err(|_| refusal)?;
            sentences.push(describe_one_way(runtime, pair, broken));
            Ok(edited)
        }
        (Ok(edited), _) => {
            match edited.count {
                0 if is_unlink => sentences.push("They had no link.".into()),
                closed @ 1.. if !is_unlink => {
                    sentences.push(format!("Links that can no longer be travelled were closed: {closed}."))
                }
                _ => {}
            }
            Ok(edited)
        }
        (error, _) => error,
    }
}

fn describe_one_way(runtime: &Runtime, (from, to): Pair, way_back: BrokenLink) -> String {
    let class_nav = &runtime.session().world.classes[0];
    let kind = class_nav.graph.link(from, to).map_or("link", |link| link.movement.kind());
    let cause = way_back.describe(class_nav.physics());
    format!("Linked one way only, by a {kind} from waypoint {from} to {to}. There is no way back: {cause}.")
}

fn has_links(graph: &Graph, id: WaypointId) -> bool {
    graph.open_and_closed_links_touching(id).iter().any(|(.., link)| !link.is_closed)
}

/// The waypoints that an edit might leave with no links.
fn may_lose_links(graph: &Graph, request: &EditRequest) -> Vec<WaypointId> {
    let mut ids = match *request {
        EditRequest::Remove { id, .. } | EditRequest::Move { id, .. } if graph.get(id).is_some() => {
            let links = graph.open_and_closed_links_touching(id).into_iter();
            links.flat_map(|(from, to, _)| [from, to]).chain([id]).collect()
        }
        EditRequest::Unlink { pair: (a, b), .. } => vec![a, b],
        _ => Vec::new(),
    };
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn to_command(edit: PageEdit, axes: Axes) -> EditRequest {
    let pair = |[a, b]: [u32; 2]| (WaypointId(a), WaypointId(b));
    match edit {
        PageEdit::Add(PagePoint(at)) => EditRequest::Add {
            pos: axes.to_world(at),
            by_hand: true,
            links: true,
            deletions: Deletions::TakeBack,
        },
        PageEdit::Move { id, to: PagePoint(to) } => {
            EditRequest::Move { id: WaypointId(id), pos: axes.to_world(to), links: true }
        }
        PageEdit::Remove(id) => EditRequest::Remove { id: WaypointId(id), for_good: true },
        PageEdit::Link { ids, one_way, force } => {
            EditRequest::Link(pair(ids), LinkOptions { one_way, force, by_hand: true })
        }
        PageEdit::Unlink { ids, one_way } => EditRequest::Unlink { pair: pair(ids), one_way },
        PageEdit::Tag { id, tag, present } => {
            EditRequest::Tag { id: WaypointId(id), tag, is_present: present }
        }
        PageEdit::Undo => EditRequest::Undo,
        PageEdit::Redo => EditRequest::Redo,
    }
}
