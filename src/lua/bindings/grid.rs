//! `grid` and `pov`: paths over the navcells.

use mlua::{MultiValue, Result};

use super::routes::{find_route, return_explanation};
use crate::app::commands::options::RouteOptions;
use crate::app::commands::queries::squares_near;
use crate::app::commands::route_answer::Found;
use crate::app::commands::routing;
use crate::body::StandError;
use crate::bots::Via;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::object;
use crate::nav::costs::{CostFilter, Costs};
use crate::nav::grid::zones::{Cell, Layer};
use crate::nav::grid::{Grid, Path, PathError, PovOptions, ZonedPos};

pub const FUNCTIONS: &[Binding] = &[
    ("path", path),
    ("passable", passable),
    ("free_spot", free_spot),
    ("explain", explain),
    ("size", size),
    ("region", region),
    ("cost", cost),
];
pub const POV: &[Binding] = &[("path", pov)];

pub fn return_path(
    call: &Call,
    class: usize,
    found: std::result::Result<Path, PathError>,
) -> Result<MultiValue> {
    let describe = |error: PathError| error.describe(call.class_nav(class).physics());
    let path = match found {
        Ok(path) => path,
        Err(error) => return call.returns_nil(describe(error)),
    };
    let points = path.points.iter().map(|&point| call.zoned_vector(point)).collect::<Result<Vec<_>>>()?;
    call.returns(object!(
        call.lua,
        call.context.meta.path,
        cost = path.cost,
        length = path.length(),
        points,
        kinds = path.moves.iter().map(|movement| movement.kind()).collect::<Vec<_>>(),
        partial = path.shortfall.is_some(),
        reason = path.shortfall.map(describe)
    )?)
}

const NOT_FOR_GRID: &[&str] = &["via", "ends", "cut", "unseen"];

const NOT_FOR_POV: &[&str] = &["via", "nearest", "ends", "cut", "unseen", "leaps", "moves"];

fn path(call: &Call) -> Result<MultiValue> {
    let (answer, _) = find_route(call, Keys { except: NOT_FOR_GRID, ..Keys::default() }, |options| {
        options.via = Some(Via::Grid);
        options.leaps.get_or_insert(false);
    })?;
    match answer.found {
        Found::Grid(path) => return_path(call, answer.class, path),
        Found::Navmesh { path: Ok(found), .. } => return_path(call, answer.class, Ok(found.route.to_path())),
        Found::Navmesh { path: Err(error), .. } => {
            call.returns_nil(error.describe(call.class_nav(answer.class).physics()))
        }
        Found::Waypoints { .. } | Found::Flow { .. } => unreachable!("the grid was asked"),
    }
}

fn pov(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["range", "radius", "bots"], except: NOT_FOR_POV, preset: None };
    let (request, options): (RouteOptions, _) = read_request(call, 2, keys)?;
    let ends = [call.arg(0, "from"), call.arg(1, "goal")];
    let class = options.class_for(&ends[0])?;
    let from = ends[0].point(class)?;
    let goal = ends[1].goal(class)?;
    request.warn_of_idle(&mut call.session(), class);
    let goal =
        call.check(routing::path_goal(&call.session().world, class, &goal, request.beyond, request.within))?;
    let range = options.max_distance("range")?;
    let end_bots = [ends[0].bot_if_any()?, ends[1].bot_if_any()?];
    let radius = options.get("radius", Arg::length)?;
    let mut squares = Vec::new();
    if options.flag("bots", true)? {
        let world = &call.session().world;
        let mover = end_bots[0].and_then(|id| world.bot(id));
        let own_radius = mover.map_or(world.classes[class].class().width / 2.0, |bot| bot.radius);
        squares = squares_near(world, from.pos, range, radius.unwrap_or(own_radius), &end_bots);
    }
    let pov_options = PovOptions { range, squares: &squares };
    let found =
        call.ask_under(class, &request, |nav, costs| nav.pov_path(from, &goal, &pov_options, costs))?;
    return_path(call, class, found)
}

fn free_spot(call: &Call) -> Result<MultiValue> {
    let options = call.options(1, &["class", "range", "radius"])?;
    let class = options.class()?;
    let near = call.arg(0, "near");
    let range = options.max_distance("range")?;
    let pos = near.zoned_pos()?;
    let radius = options.get("radius", Arg::length)?.unwrap_or(call.class_nav(class).class().width / 2.0);
    let squares = squares_near(&call.session().world, pos.pos, range, radius, &[]);
    let found = call.ask(class, |nav| nav.free_spot(pos, range, &squares))?;
    match found {
        Ok(spot) => call.returns(call.zoned_vector(spot)?),
        Err(error) => call.returns_nil(error.describe(call.class_nav(class).physics())),
    }
}

/// Returns `true`; or `false`, why not, and where.
pub fn return_can_stand(
    call: &Call,
    class: usize,
    at: ZonedPos,
    error: Option<StandError>,
) -> Result<MultiValue> {
    let Some(error) = error else { return call.returns(true) };
    let reason = error.message(at.pos, call.class_nav(class).physics());
    call.returns((false, reason, call.vector(at.pos)?))
}

fn passable(call: &Call) -> Result<MultiValue> {
    let at = call.arg(0, "pos").zoned_pos()?;
    let class = call.class(1)?;
    let error = at.stand_exactly(call.class_nav(class).physics()).err();
    return_can_stand(call, class, at, error)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["through"], except: NOT_FOR_GRID, preset: None };
    return_explanation(call, find_route(call, keys, |options| options.via = Some(Via::Grid))?)
}

fn size(call: &Call) -> Result<MultiValue> {
    let cells = call.class_nav(call.class(0)?).nav.navcells.floors.cells;
    call.returns((cells.size.x, cells.size.y, cells.cell_size))
}

const NO_FREE_CELL: &str = "no free navcell is there";

fn free_cell_under(grid: &Grid, at: ZonedPos) -> Option<Cell> {
    let pos = grid.physics().stand(at.pos).ok()?;
    grid.cell_under(ZonedPos { pos, ..at }).filter(|&cell| grid.zones.has(Layer::Free, cell))
}

/// Regions are numbered over the whole level.
fn region(call: &Call) -> Result<MultiValue> {
    let at = call.arg(0, "pos").zoned_pos()?;
    let region = |grid: &Grid| Some(grid.zones.region(free_cell_under(grid, at)?) + 1);
    let found = call.ask(call.class(1)?, |nav| nav.grid().map(region))?;
    found.map_or_else(|| call.returns_nil(NO_FREE_CELL), |region| call.returns(region))
}

fn cost(call: &Call) -> Result<MultiValue> {
    let at = call.arg(0, "pos").zoned_pos()?;
    let cost = |grid: &Grid| {
        Ok(free_cell_under(grid, at)
            .map(|cell| grid.costed(Costs::new(grid.physics(), &CostFilter::PAINT)).zones.costs.of(cell)))
    };
    let Ok(Some(cost)) = call.ask(call.class(1)?, |nav| nav.ask_grid(at.pos, &[], cost))? else {
        return call.returns_nil(NO_FREE_CELL);
    };
    // Costs are kept in single precision, which is good for six figures.
    call.returns(format!("{cost:.5e}").parse::<f64>().ok())
}
