//! `waypoints`: reading, changing and saving the graph. Each edit is one step of undo.

use std::path::PathBuf;

use mlua::{IntoLuaMulti, MultiValue, Result, Table, Value};

use crate::app::Error;
use crate::app::commands::editing::{self, EditRequest, Edited};
use crate::authoring::edit::{Deletions, EditError, LinkOptions, directions};
use crate::authoring::prune::PruneOptions;
use crate::lua::access::AccessMode;
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::values::record;
use crate::waypoints::{Link, LinkOrigin, WaypointId};

pub const FUNCTIONS: &[Binding] = &[
    ("count", count),
    ("get", get),
    ("all", all),
    ("add", add),
    ("remove", remove),
    ("move", move_waypoint),
    ("tag", |call| set_tag(call, true)),
    ("untag", |call| set_tag(call, false)),
    ("clear", |call| edit(call, call.class(0)?, EditRequest::Clear, |_| ())),
    ("link", link),
    ("unlink", unlink),
    ("process", |call| edit(call, call.class(0)?, EditRequest::LinkAll, |edited| edited.count)),
    ("bridge", bridge),
    ("prune", prune),
    ("undo", |call| edit(call, call.class(0)?, EditRequest::Undo, |_| true)),
    ("redo", |call| edit(call, call.class(0)?, EditRequest::Redo, |_| true)),
    ("save", save),
    ("load", load),
    ("restore", restore),
];

/// Makes an edit, and emits `"waypoint"` for each new waypoint. Returns `results(edited)`, or `nil` and why.
pub fn edit<T: IntoLuaMulti>(
    call: &Call,
    class: usize,
    edit: EditRequest,
    results: fn(Edited) -> T,
) -> Result<MultiValue> {
    let outcome = editing::edit(&mut call.session(), class, edit);
    let edited = match outcome {
        Ok(edited) => edited,
        Err(error) => return return_edit_error(call, class, error),
    };
    for &(id, _) in &edited.added {
        // An earlier event's handler may have moved or removed the waypoint.
        let Some(pos) = call.class_nav(class).graph.get(id).map(|waypoint| waypoint.pos) else { continue };
        call.context.emit(call.lua, "waypoint", (id.0, call.vector(pos)?))?;
    }
    call.returns(results(edited))
}

fn return_edit_error(call: &Call, class: usize, error: EditError) -> Result<MultiValue> {
    let reason = error.describe(call.class_nav(class).physics());
    match error {
        EditError::WalkTooLong { length } => call.returns((Value::Nil, reason, length)),
        _ => call.returns_nil(reason),
    }
}

fn lua_waypoint(call: &Call, class: usize, id: WaypointId) -> Result<Table> {
    let waypoint = call.class_nav(class).graph.waypoint(id).map_err(|unknown| call.error(unknown))?.clone();
    let links = call.class_nav(class).graph.open_and_closed_links_from(id);
    let lua_link = |(to, link): (WaypointId, Link)| {
        let forced = link.origin == LinkOrigin::Forced;
        record!(call.lua, to = to.0, kind = link.movement.kind(), cost = link.cost.seconds(), forced)
    };
    let (closed, open): (Vec<_>, Vec<_>) = links.into_iter().partition(|(_, link)| link.is_closed);
    record!(
        call.lua,
        id = id.0,
        pos = call.vector(waypoint.pos)?,
        tags = waypoint.tags.into_iter().collect::<Vec<_>>(),
        props = waypoint.props,
        hand = waypoint.by_hand,
        links = open.into_iter().map(lua_link).collect::<Result<Vec<_>>>()?,
        closed = closed.into_iter().map(lua_link).collect::<Result<Vec<_>>>()?
    )
}

fn count(call: &Call) -> Result<MultiValue> {
    call.returns(call.class_nav(call.class(0)?).graph.len())
}

fn get(call: &Call) -> Result<MultiValue> {
    let id = call.arg(0, "id").id()?;
    let class = call.class(1)?;
    if let Err(unknown) = call.class_nav(class).graph.waypoint(id) {
        return call.returns_nil(unknown);
    }
    call.returns(lua_waypoint(call, class, id)?)
}

fn all(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let ids = call.class_nav(class).graph.ids();
    call.returns_list(ids.into_iter().map(|id| lua_waypoint(call, class, id)))
}

/// Reads the option `unless_deleted`.
pub(super) fn deletions(options: &OptionTable) -> Result<Deletions> {
    Ok(if options.flag("unless_deleted", false)? { Deletions::Heed } else { Deletions::TakeBack })
}

fn add(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "hand", "link", "unless_deleted"])?;
    let request = EditRequest::Add {
        pos,
        by_hand: options.flag("hand", true)?,
        links: options.flag("link", false)?,
        deletions: deletions(&options)?,
    };
    edit(call, options.class()?, request, |edited| edited.added[0].0.0)
}

fn remove(call: &Call) -> Result<MultiValue> {
    let class = call.class(1)?;
    let id = call.arg(0, "id").waypoint(class)?;
    // A generator takes back a waypoint that it has only just tried.
    let is_trial = {
        let graph = &call.class_nav(class).graph;
        id.0 == graph.last_id()
            && !graph.is_hand_made(id)
            && graph.open_and_closed_links_touching(id).is_empty()
    };
    let for_good = !is_trial && !call.session().is_in_recorder();
    edit(call, class, EditRequest::Remove { id, for_good }, |_| true)
}

fn move_waypoint(call: &Call) -> Result<MultiValue> {
    let class = call.class(2)?;
    let id = call.arg(0, "id").waypoint(class)?;
    let request = EditRequest::Move { id, pos: call.arg(1, "pos").position()?, links: false };
    edit(call, class, request, |edited| (true, edited.count))
}

fn set_tag(call: &Call, is_present: bool) -> Result<MultiValue> {
    let class = call.class(2)?;
    let id = call.arg(0, "id").waypoint(class)?;
    edit(call, class, EditRequest::Tag { id, tag: call.arg(1, "name").text()?, is_present }, |_| true)
}

fn link(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "one_way", "force", "hand", "kind", "cost"])?;
    let class = options.class()?;
    let pair = (call.arg(0, "a").waypoint(class)?, call.arg(1, "b").waypoint(class)?);
    let link_options = LinkOptions {
        one_way: options.flag("one_way", false)?,
        force: options.flag("force", false)?,
        by_hand: options.flag("hand", true)?,
    };
    let request = match (options.get("kind", Arg::text)?, options.get("cost", Arg::length)?) {
        (Some(kind), cost) => {
            let pairs = directions(&call.class_nav(class).graph, pair, link_options.one_way);
            match pairs {
                Ok(pairs) => {
                    EditRequest::LinkCustom(super::link_kinds::custom_links(call, class, &kind, cost, pairs)?)
                }
                Err(error) => return return_edit_error(call, class, error),
            }
        }
        (None, Some(_)) => {
            return Err(
                call.error("option `cost` goes with `kind`; any other link costs what its proof took")
            );
        }
        (None, None) => EditRequest::Link(pair, link_options),
    };
    edit(call, class, request, |_| true)
}

fn unlink(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "one_way"])?;
    let class = options.class()?;
    let pair = (call.arg(0, "a").waypoint(class)?, call.arg(1, "b").waypoint(class)?);
    let one_way = options.flag("one_way", false)?;
    edit(call, class, EditRequest::Unlink { pair, one_way }, |edited| edited.count > 0)
}

fn bridge(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "limit", "unless_deleted"])?;
    let class = options.class()?;
    let max_length = options.max_distance("limit")?;
    let pair = (call.arg(0, "from").waypoint(class)?, call.arg(1, "to").waypoint(class)?);
    let ids = |edited: Edited| edited.added.iter().map(|(id, _)| id.0).collect::<Vec<_>>();
    edit(call, class, EditRequest::Bridge { pair, max_length, deletions: deletions(&options)? }, ids)
}

fn prune(call: &Call) -> Result<MultiValue> {
    let options = call.options(0, &["class", "keep_hand", "keep", "only", "cover"])?;
    let ids = |name| options.get(name, |ids| Ok(ids.list(Arg::id)?.into_iter().collect()));
    let request = EditRequest::Prune(PruneOptions {
        keep_hand: options.flag("keep_hand", false)?,
        keep: ids("keep")?.unwrap_or_default(),
        only: ids("only")?,
        cover: options.get("cover", |cover| cover.list(Arg::position))?.unwrap_or_default(),
    });
    edit(call, options.class()?, request, |edited| edited.count)
}

/// The path that a call may start with, and the index of its options.
fn leading_path(
    call: &Call,
    mode: AccessMode,
) -> Result<(std::result::Result<Option<PathBuf>, Error>, usize)> {
    let first = call.arg(0, "path");
    if first.value.is_table() {
        return Ok((Ok(None), 0));
    }
    Ok((first.optional(|path| path.path(mode))?.transpose(), 1))
}

fn save(call: &Call) -> Result<MultiValue> {
    let (path, index) = leading_path(call, AccessMode::Write)?;
    let options = call.options(index, &["class", "soon"])?;
    let class = options.class()?;
    if options.flag("soon", false)? && matches!(path, Ok(None)) && !call.session().sources.is_frozen {
        call.session().save_soon(class);
        return call.returns(true);
    }
    let saved = path.and_then(|path| match path {
        Some(path) => call.session().save_as(class, &path),
        None => call.session().save(class),
    });
    call.write_outcome(saved)
}

fn load(call: &Call) -> Result<MultiValue> {
    let (path, index) = leading_path(call, AccessMode::Read)?;
    let class = call.class(index)?;
    call.returns_outcome(path.and_then(|path| call.session().load(class, path.as_deref())))
}

fn restore(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let restored = call.session().restore_orphan_drafts(class);
    call.returns_outcome(restored)
}
