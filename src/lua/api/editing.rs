//! `waypoints`: reading and changing the graph. Each call is one step of undo.

use mlua::{MultiValue, Result, Table};

use super::Binding;
use crate::app::progress_bar;
use crate::authoring::{EditError, LinkOptions, PruneOptions};
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::values::record;
use crate::waypoints::{Link, Navigator, Origin, WaypointId};

pub const FUNCTIONS: &[Binding] = &[
    ("count", count),
    ("get", get),
    ("all", all),
    ("add", add),
    ("remove", remove),
    ("move", relocate),
    ("tag", |call| set_tag(call, true)),
    ("untag", |call| set_tag(call, false)),
    ("clear", clear),
    ("link", link),
    ("unlink", unlink),
    ("process", process),
    ("bridge", bridge),
    ("prune", prune),
    ("undo", undo),
    ("redo", redo),
];

/// Makes one step of a change, and words its refusal.
pub fn edit<T>(
    call: &Call,
    class: usize,
    change: impl FnOnce(&mut Navigator) -> std::result::Result<T, EditError>,
) -> std::result::Result<T, String> {
    let mut navigator = call.navigator(class);
    let outcome = change(&mut navigator);
    navigator.graph.end_step();
    outcome.map_err(|error| error.describe(&navigator))
}

pub fn answer(
    call: &Call,
    outcome: std::result::Result<impl mlua::IntoLuaMulti, String>,
) -> Result<MultiValue> {
    outcome.map_or_else(|why| call.none(why), |values| call.give(values))
}

/// Emits `"waypoint"` for each that has been added since the one with this id.
pub fn announce_since(call: &Call, class: usize, last_known: u32) -> Result<()> {
    let last = call.navigator(class).graph.last_id();
    (last_known + 1..=last).try_for_each(|id| {
        let pos = call.navigator(class).graph.get(WaypointId(id)).map(|waypoint| waypoint.pos);
        pos.map_or(Ok(()), |pos| call.context.emit(call.lua, "waypoint", (id, call.vector(pos)?)))
    })
}

fn waypoint_of(call: &Call, class: usize, id: WaypointId) -> Result<Table> {
    let (waypoint, links) = {
        let navigator = call.navigator(class);
        (
            navigator.waypoint(id).map_err(|error| call.error(error.describe(&navigator)))?.clone(),
            navigator.graph.open_and_closed_links_from(id),
        )
    };
    let link_of = |(to, link): (WaypointId, Link)| {
        record!(
            call.lua,
            to = to.0,
            kind = link.by.kind(),
            cost = link.cost.seconds(),
            forced = link.origin == Origin::Forced
        )
    };
    let (closed, open): (Vec<_>, Vec<_>) = links.into_iter().partition(|(_, link)| link.is_closed);
    record!(
        call.lua,
        id = id.0,
        pos = call.vector(waypoint.pos)?,
        tags = Vec::from_iter(waypoint.tags),
        props = waypoint.props,
        hand = waypoint.by_hand,
        links = open.into_iter().map(link_of).collect::<Result<Vec<_>>>()?,
        closed = closed.into_iter().map(link_of).collect::<Result<Vec<_>>>()?
    )
}

fn count(call: &Call) -> Result<MultiValue> {
    call.give(call.navigator(call.class(0)?).graph.len())
}

fn get(call: &Call) -> Result<MultiValue> {
    let (id, class) = (call.arg(0, "id").id()?, call.class(1)?);
    match edit(call, class, |navigator| navigator.waypoint(id).map(drop)) {
        Ok(()) => call.give(waypoint_of(call, class, id)?),
        Err(why) => call.none(why),
    }
}

fn all(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let ids = call.navigator(class).graph.ids();
    call.give(ids.into_iter().map(|id| waypoint_of(call, class, id)).collect::<Result<Vec<_>>>()?)
}

fn add(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(0, "pos").position()?, call.options(1, &["class", "hand", "link"])?);
    let (class, by_hand, link) =
        (options.class()?, options.flag("hand", true)?, options.flag("link", false)?);
    let added = edit(call, class, |navigator| {
        let id = navigator.add(pos, by_hand)?;
        if link {
            navigator.link_around(&[id], &mut |_, _| {});
        }
        Ok(id)
    });
    added.iter().try_for_each(|id| announce_since(call, class, id.0 - 1))?;
    answer(call, added.map(|id| id.0))
}

fn remove(call: &Call) -> Result<MultiValue> {
    let class = call.class(1)?;
    let id = call.arg(0, "id").waypoint(class)?;
    answer(call, edit(call, class, |navigator| navigator.remove(id).map(|()| true)))
}

fn relocate(call: &Call) -> Result<MultiValue> {
    let class = call.class(2)?;
    let (id, pos) = (call.arg(0, "id").waypoint(class)?, call.arg(1, "pos").position()?);
    answer(call, edit(call, class, |navigator| Ok((true, navigator.relocate(id, pos)?))))
}

fn set_tag(call: &Call, present: bool) -> Result<MultiValue> {
    let class = call.class(2)?;
    let (id, tag) = (call.arg(0, "id").waypoint(class)?, call.arg(1, "name").text()?);
    answer(call, edit(call, class, |navigator| navigator.set_tag(id, &tag, present).map(|()| true)))
}

fn clear(call: &Call) -> Result<MultiValue> {
    let graph = &mut call.navigator(call.class(0)?).graph;
    graph.clear();
    graph.end_step();
    call.done()
}

fn link(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "one_way", "force", "hand", "kind", "cost"])?;
    let class = options.class()?;
    let (a, b) = (call.arg(0, "a").waypoint(class)?, call.arg(1, "b").waypoint(class)?);
    let how = LinkOptions {
        one_way: options.flag("one_way", false)?,
        force: options.flag("force", false)?,
        by_hand: options.flag("hand", true)?,
    };
    let cost = options.get("cost", Arg::length)?;
    if let Some(kind) = options.get("kind", Arg::text)? {
        let pairs = match edit(call, class, |navigator| navigator.directions(a, b, how.one_way)) {
            Ok(pairs) => pairs,
            Err(why) => return call.none(why),
        };
        let links = super::kinds::custom_links(call, class, &kind, cost, pairs)?;
        return answer(
            call,
            edit(call, class, |navigator| {
                navigator.directions(a, b, how.one_way)?;
                links.into_iter().for_each(|(from, to, link)| navigator.graph.set_link(from, to, Some(link)));
                Ok(true)
            }),
        );
    } else if cost.is_some() {
        return Err(call.error("option `cost` goes with `kind`; any other link costs what its proof took"));
    }
    answer(call, edit(call, class, |navigator| navigator.link(a, b, how).map(|()| true)))
}

fn unlink(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "one_way"])?;
    let (class, one_way) = (options.class()?, options.flag("one_way", false)?);
    let (a, b) = (call.arg(0, "a").waypoint(class)?, call.arg(1, "b").waypoint(class)?);
    answer(call, edit(call, class, |navigator| navigator.unlink(a, b, one_way)))
}

fn process(call: &Call) -> Result<MultiValue> {
    answer(call, edit(call, call.class(0)?, |navigator| Ok(navigator.link_all(&mut progress_bar("linking")))))
}

fn bridge(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "limit"])?;
    let (class, limit) = (options.class()?, options.get("limit", Arg::amount)?.unwrap_or(f64::INFINITY));
    let (a, b) = (call.arg(0, "from").waypoint(class)?, call.arg(1, "to").waypoint(class)?);
    let added = edit(call, class, |navigator| navigator.bridge(a, b, limit));
    let added = added
        .and_then(|ids| ids.ok_or_else(|| format!("no way over the floor leads from waypoint {a} to {b}")));
    added.iter().flatten().take(1).try_for_each(|id| announce_since(call, class, id.0 - 1))?;
    answer(call, added.map(|ids| ids.iter().map(|id| id.0).collect::<Vec<_>>()))
}

fn prune(call: &Call) -> Result<MultiValue> {
    let options = call.options(0, &["class", "keep_hand", "keep", "only", "cover"])?;
    let class = options.class()?;
    let ids = |name| options.get(name, |ids| Ok(ids.list(Arg::id)?.into_iter().collect()));
    let how = PruneOptions {
        keep_hand: options.flag("keep_hand", false)?,
        keep: ids("keep")?.unwrap_or_default(),
        only: ids("only")?,
        cover: options.get("cover", |cover| cover.list(Arg::position))?.unwrap_or_default(),
    };
    answer(call, edit(call, class, |navigator| Ok(navigator.prune(&how, &mut progress_bar("pruning")))))
}

fn undo(call: &Call) -> Result<MultiValue> {
    let undone = call.navigator(call.class(0)?).undo();
    if undone { call.give(true) } else { call.none("there is nothing to undo") }
}

fn redo(call: &Call) -> Result<MultiValue> {
    let redone = call.navigator(call.class(0)?).redo();
    if redone { call.give(true) } else { call.none("there is nothing to redo") }
}
