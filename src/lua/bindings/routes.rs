//! `waypoints`: routes, and other queries of the graph.

use mlua::{MultiValue, Result};

use crate::app::Error;
use crate::app::commands::options::{Avoid, RouteOptions};
use crate::app::commands::queries;
use crate::app::commands::route_answer::RouteAnswer;
use crate::app::commands::routing::{self, RouteRequest};
use crate::authoring::linking;
use crate::bots::Via;
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[
    ("nearest", nearest),
    ("near", near),
    ("visible", visible),
    ("shortcuts", shortcuts),
    ("route", route),
    ("routes", routes),
    ("explain", explain),
    ("cache_stats", cache_stats),
    ("cache_limit", cache_limit),
];

const DEFAULT_ROUTE_COUNT: usize = 3;

fn nearest(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "walkable"])?;
    let class = options.class()?;
    let walkable = options.flag("walkable", false)?;
    let class_nav = call.class_nav(class);
    let router = class_nav.router();
    let found = if walkable {
        queries::nearest_walkable_waypoint(router, pos).map(|id| (id, true))
    } else {
        queries::nearest_waypoint(router, pos)
    };
    match found {
        Some((id, is_in_sight)) => call.returns((id.0, is_in_sight)),
        None if router.graph.is_empty() => call.returns_nil("the graph is empty"),
        None => call.returns_nil("no waypoint is in sight and a straight walk away"),
    }
}

fn near(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "range", "limit"])?;
    let class = options.class()?;
    let range = options.max_distance("range")?;
    let limit = options.get("limit", Arg::count)?;
    let class_nav = call.class_nav(class);
    let near = class_nav.graph.within(pos, range).take(limit.unwrap_or(usize::MAX));
    call.returns(near.map(|(id, _)| id.0).collect::<Vec<_>>())
}

fn visible(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "range"])?;
    let class = options.class()?;
    let range = options.get("range", Arg::non_negative)?;
    let class_nav = call.class_nav(class);
    let range = range.unwrap_or(class_nav.class().sight);
    call.returns(class_nav.router().visible(pos, range).map(|(id, _)| id.0).collect::<Vec<_>>())
}

fn shortcuts(call: &Call) -> Result<MultiValue> {
    let class = call.class(2)?;
    let from = call.arg(0, "from").waypoint(class)?;
    let via = call.arg(1, "via").position()?;
    let ids = linking::shortcuts(call.class_nav(class).router(), from, via);
    call.returns(ids.into_iter().map(|id| id.0).collect::<Vec<_>>())
}

/// Reads `from, goal, options`, and finds the route. `set_fixed` sets the options that this call decides.
pub fn find_route<'a>(
    call: &'a Call,
    keys: Keys,
    set_fixed: fn(&mut RouteOptions),
) -> Result<(RouteAnswer, OptionTable<'a>)> {
    let (request, table) = read_route_request(call, keys, set_fixed)?;
    Ok((call.check(routing::route(&call.session().world, &request))?, table))
}

fn read_route_request<'a>(
    call: &'a Call,
    keys: Keys,
    set_fixed: fn(&mut RouteOptions),
) -> Result<(RouteRequest, OptionTable<'a>)> {
    let (mut options, table): (RouteOptions, _) = read_request(call, 2, keys)?;
    set_fixed(&mut options);
    let from = call.arg(0, "from");
    let class;
    let goal_name;
    if options.via == Some(Via::Waypoints) {
        // A bot's own class may have no graph, so here a bot stands only for its position.
        class = table.class()?;
        goal_name = "to";
        call.session().warn_if_no_graph(class);
    } else {
        class = table.class_for(&from)?;
        goal_name = "goal";
    }
    let goal = call.arg(1, goal_name);
    if !call.context.link_kinds.is_empty() {
        let bot = from.bot_if_any()?;
        let team = options.team.clone().or_else(|| call.session().world.bot(bot?)?.team.clone());
        let barred = call.context.barred_kinds(call.lua, bot, team.as_deref())?;
        options.avoid.extend(barred.into_iter().map(|kind| Avoid::Name(kind.into())));
    }
    if let Some(field) = goal.flow_field_if_any() {
        options.add_costs_of(&field.options);
    }
    options.warn_of_idle(&mut call.session(), class);
    Ok((RouteRequest { class, from: from.goal(class)?, to: goal.goal(class)?, options }, table))
}

/// Returns the explanation of an answer, with the option `through`.
pub fn return_explanation(call: &Call, (answer, options): (RouteAnswer, OptionTable)) -> Result<MultiValue> {
    let through = options.get("through", |point| point.point(answer.class))?;
    let text = answer.explain(&call.session().world, through);
    call.returns(text)
}

const NOT_FOR_WAYPOINTS: &[&str] = &["via", "leaps", "moves"];

fn by_waypoints(options: &mut RouteOptions) {
    options.via = Some(Via::Waypoints);
}

fn route(call: &Call) -> Result<MultiValue> {
    let (answer, _) = find_route(call, Keys { except: NOT_FOR_WAYPOINTS, ..Keys::default() }, by_waypoints)?;
    return_route(call, &answer)
}

fn routes(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["count"], except: &["leaps", "moves"], preset: None };
    let (request, options) = read_route_request(call, keys, |_| {})?;
    let count = options.get("count", Arg::count)?.unwrap_or(DEFAULT_ROUTE_COUNT);
    let found = routing::routes(&call.session().world, &request, count);
    match found {
        Err(error @ Error::NoRoute { .. }) => call.returns((call.lua.create_table()?, error.to_string())),
        found => call.returns_list(
            call.check(found)?.into_iter().map(|route| call.context.lua_route(call.lua, route)),
        ),
    }
}

pub fn return_route(call: &Call, answer: &RouteAnswer) -> Result<MultiValue> {
    for &pos in answer.unseen_ends() {
        call.session().warn_of_unseen_end(pos);
    }
    let report = answer.report(&call.session().world);
    match report {
        Ok(route) => call.returns(call.context.lua_route(call.lua, route)?),
        Err(error) => call.returns_nil(error),
    }
}

fn explain(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["through"], except: NOT_FOR_WAYPOINTS, preset: None };
    return_explanation(call, find_route(call, keys, by_waypoints)?)
}

fn cache_stats(call: &Call) -> Result<MultiValue> {
    let class_nav = call.class_nav(call.class(0)?);
    let stats = class_nav.route_cache.stats(&class_nav.nav.navcells, &class_nav.graph);
    call.returns(record!(call.lua, hits = stats.hits, misses = stats.misses, bytes = stats.bytes)?)
}

fn cache_limit(call: &Call) -> Result<MultiValue> {
    let bytes = call.arg(0, "bytes").non_negative()?;
    let class = call.class(1)?;
    call.class_nav(class).route_cache.set_limit(bytes as usize);
    call.returns(())
}
