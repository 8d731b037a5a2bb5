//! `waypoints`: asking the graph the way.

use mlua::{MultiValue, Result, Value};

use super::Binding;
use crate::lua::arg::Arg;
use crate::lua::call::{Call, Options};
use crate::lua::values::record;
use crate::waypoints::{Avoid, End, RouteOptions};

pub const FUNCTIONS: &[Binding] = &[
    ("nearest", nearest),
    ("near", near),
    ("visible", visible),
    ("shortcuts", shortcuts),
    ("route", route),
    ("explain", explain),
    ("cache_stats", cache_stats),
    ("cache_limit", cache_limit),
];

/// The options that shape a route, wherever one is asked for.
pub fn route_options(options: &Options) -> Result<RouteOptions> {
    let mut avoid = Avoid::default();
    let item = |item: &Arg| match item.value {
        Value::String(_) => item.text().map(Err),
        _ => item.id().map(Ok).map_err(|_| item.wrong("an id, a tag or a kind of link")),
    };
    for item in options.get("avoid", |list| list.list(item))?.unwrap_or_default() {
        match item {
            Ok(id) => avoid.ids.insert(id),
            Err(name) => avoid.names.insert(name),
        };
    }
    let (ends, cut) = (options.get("ends", Arg::count)?, options.get("cut", Arg::boolean)?);
    Ok(RouteOptions {
        ends,
        cut,
        avoid,
        seen_ends_only: !options.flag("unseen", true)?,
        skip_needless_chain: false,
    })
}

fn nearest(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(0, "pos").position()?, call.options(1, &["class", "walkable"])?);
    let (class, walkable) = (options.class()?, options.flag("walkable", false)?);
    let navigator = call.navigator(class);
    let found = match walkable {
        true => navigator
            .physics()
            .stand(pos)
            .ok()
            .and_then(|feet| Some((navigator.nearest_walkable(feet, None)?, true))),
        false => navigator.nearest(pos),
    };
    let why_not = if navigator.graph.is_empty() {
        "the graph is empty"
    } else {
        "no waypoint is in sight and a straight walk away"
    };
    drop(navigator);
    found.map_or_else(|| call.none(why_not), |(id, in_sight)| call.give((id.0, in_sight)))
}

fn near(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(0, "pos").position()?, call.options(1, &["class", "range", "limit"])?);
    let (class, range, limit) =
        (options.class()?, options.get("range", Arg::amount)?, options.get("limit", Arg::count)?);
    let navigator = call.navigator(class);
    let near = navigator.graph.within(pos, range.unwrap_or(f64::INFINITY)).take(limit.unwrap_or(usize::MAX));
    let ids: Vec<_> = near.map(|(id, _)| id.0).collect();
    drop(navigator);
    call.give(ids)
}

fn visible(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(0, "pos").position()?, call.options(1, &["class", "range"])?);
    let (class, range) = (options.class()?, options.get("range", Arg::amount)?);
    let navigator = call.navigator(class);
    let ids: Vec<_> =
        navigator.visible(pos, range.unwrap_or(navigator.class().sight)).map(|(id, _)| id.0).collect();
    drop(navigator);
    call.give(ids)
}

fn shortcuts(call: &Call) -> Result<MultiValue> {
    let class = call.class(2)?;
    let (from, via) = (call.arg(0, "from").waypoint(class)?, call.arg(1, "via").position()?);
    let ids = call.navigator(class).shortcuts(from, via);
    call.give(ids.into_iter().map(|id| id.0).collect::<Vec<_>>())
}

fn question(call: &Call, options: &Options) -> Result<(usize, End, End, RouteOptions)> {
    let class = options.class()?;
    call.session().warn_if_no_graph(class);
    Ok((class, call.arg(0, "from").end(class)?, call.arg(1, "to").end(class)?, route_options(options)?))
}

fn route(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "ends", "cut", "avoid", "unseen"])?;
    let (class, from, to, how) = question(call, &options)?;
    let found = call.navigator(class).route(from, to, &how);
    match found {
        Ok(route) => {
            route.unseen_ends.iter().for_each(|&pos| call.session().warn_of_unseen_end(pos));
            call.give(call.context.route_of(call.lua, &route)?)
        }
        Err(why) => {
            let reason = call.navigator(class).describe_no_route(&why, &how.avoid);
            call.none(reason)
        }
    }
}

fn explain(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "ends", "cut", "avoid", "unseen", "through"])?;
    let (class, from, to, how) = question(call, &options)?;
    let through = match options.get("through", |point| point.end(class))? {
        Some(End::Waypoint(id)) => Some(call.navigator(class).graph.pos(id)),
        Some(End::Position(pos)) => Some(pos),
        None => None,
    };
    let text = call.navigator(class).explain(from, to, &how, through);
    call.give(text)
}

fn cache_stats(call: &Call) -> Result<MultiValue> {
    let stats = call.navigator(call.class(0)?).cache_stats();
    call.give(record!(call.lua, hits = stats.hits, misses = stats.misses, bytes = stats.bytes)?)
}

fn cache_limit(call: &Call) -> Result<MultiValue> {
    let (bytes, class) = (call.arg(0, "bytes").amount()?, call.class(1)?);
    call.navigator(class).set_cache_limit(bytes as usize);
    call.done()
}
