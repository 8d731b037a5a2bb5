//! `grid` and `pov`: paths over the navcells.

use mlua::{IntoLua, MultiValue, Result};

use super::Binding;
use crate::body::NoFooting;
use crate::bots::{Bot, BotId};
use crate::geometry::Vec3;
use crate::lua::arg::Arg;
use crate::lua::call::{Call, Options};
use crate::lua::values::record;
use crate::nav::grid::zones::{Cell, Layer, Zones};
use crate::nav::grid::{Aim, Approach, Located, NoPath, Path, PathOptions, PovOptions, Square};
use crate::waypoints::End;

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

/// The options `beyond` and `within`.
pub fn band(options: &Options) -> Result<(Option<f64>, Option<f64>)> {
    let within = options.get("within", Arg::amount)?;
    let beyond = options.get("beyond", |beyond| {
        let fits = |near: &f64| near.is_finite() && within.is_none_or(|far| *near <= far);
        Some(beyond.amount()?).filter(fits).ok_or_else(|| beyond.wrong("finite, and no more than `within`"))
    })?;
    Ok((beyond, within))
}

/// A position or a waypoint.
pub fn point(call: &Call, arg: &Arg, class: usize) -> Result<Located> {
    match arg.end(class)? {
        End::Waypoint(id) => Ok(call.navigator(class).graph.pos(id).into()),
        End::Position(_) => arg.located(),
    }
}

fn aim(call: &Call, options: &Options, class: usize) -> Result<Aim> {
    aim_at(call, &call.arg(1, "goal"), class, band(options)?)
}

pub fn aim_at(
    call: &Call,
    goal: &Arg,
    class: usize,
    (beyond, within): (Option<f64>, Option<f64>),
) -> Result<Aim> {
    let range = Approach::range(beyond, within);
    if goal.is_obstruction() {
        return Ok(Aim::Near(Approach::to(&*goal.obstruction()?, range)));
    }
    let goal = point(call, goal, class)?;
    let is_exact = beyond.is_none() && range.end == 0.0;
    Ok(if is_exact { Aim::At(goal) } else { Aim::around(goal, range, call.navigator(class).physics()) })
}

pub fn give_path(call: &Call, class: usize, found: std::result::Result<Path, NoPath>) -> Result<MultiValue> {
    let describe = |why: NoPath| why.describe(call.navigator(class).physics());
    let path = match found {
        Ok(path) => path,
        Err(why) => return call.none(describe(why)),
    };
    let points = path.points.iter().map(|&point| call.located(point)).collect::<Result<Vec<_>>>()?;
    let table = record!(
        call.lua,
        cost = path.cost,
        length = path.length(),
        points = points,
        kinds = Vec::from_iter(path.moves.iter().map(|by| by.kind())),
        partial = path.shortfall.is_some(),
        reason = path.shortfall.map(describe)
    )?;
    table.set_metatable(Some(call.context.path.clone()))?;
    call.give(table)
}

fn path(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "moves", "nearest", "leaps", "within", "beyond"])?;
    let class = options.class_for(&call.arg(0, "from"))?;
    let (from, aim) = (point(call, &call.arg(0, "from"), class)?, aim(call, &options, class)?);
    let moves = options.get("moves", |moves| {
        moves.count().ok().filter(|count| [4, 8].contains(count)).ok_or_else(|| moves.wrong("4 or 8"))
    })?;
    let how = PathOptions {
        no_diagonals: moves == Some(4),
        nearest: options.flag("nearest", false)?,
        leaps: options.flag("leaps", false)?,
        squares: &[],
    };
    let found = call.grid(class)?.path(from, &aim, &how);
    give_path(call, class, found)
}

/// The squares of the living bots near a point, but for those that `own` name, grown by a radius
/// that is the option's, the first of `own`'s, or the class's.
fn squares(call: &Call, options: &Options, class: usize, own: &[Arg], range: f64) -> Result<Vec<Square>> {
    let ids = own.iter().map(|arg| arg.is_bot().then(|| arg.bot()).transpose());
    let ids: Vec<Option<BotId>> = ids.collect::<Result<_>>()?;
    let (pos, radius) = (point(call, &own[0], class)?.pos, options.get("radius", Arg::length)?);
    let counted = options.flag("bots", true)?;
    let world = &call.session().world;
    let usual = ids[0]
        .and_then(|id| world.bot(id))
        .map_or(world.navigators[class].class().width / 2.0, |bot| bot.radius);
    let others = world.bots().filter(|&(id, _)| counted && !ids.contains(&Some(id)));
    Ok(squares_near(others, pos, range, radius.unwrap_or(usual)))
}

fn squares_near<'a>(
    bots: impl Iterator<Item = (BotId, &'a Bot)>,
    pos: Vec3,
    range: f64,
    radius: f64,
) -> Vec<Square> {
    let squares = bots.filter(|(_, bot)| bot.is_alive()).map(|(_, bot)| bot.square(radius));
    squares.filter(|square| square.half > 0.0 && square.depth(pos) >= -range).collect()
}

fn pov(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "range", "radius", "bots", "within", "beyond"])?;
    let ends = [call.arg(0, "from"), call.arg(1, "goal")];
    let class = options.class_for(&ends[0])?;
    let (from, aim) = (point(call, &ends[0], class)?, aim(call, &options, class)?);
    let range = options.get("range", Arg::amount)?.unwrap_or(f64::INFINITY);
    let squares = squares(call, &options, class, &ends, range)?;
    let found = call.grid(class)?.pov(from, &aim, &PovOptions { range, squares: &squares, steered: false });
    give_path(call, class, found)
}

fn free_spot(call: &Call) -> Result<MultiValue> {
    let options = call.options(1, &["class", "range", "radius"])?;
    let (class, near) = (options.class()?, call.arg(0, "near"));
    let range = options.get("range", Arg::amount)?.unwrap_or(f64::INFINITY);
    let pos = near.located()?;
    let radius = options.get("radius", Arg::length)?.unwrap_or(call.navigator(class).class().width / 2.0);
    let squares = squares_near(call.session().world.bots(), pos.pos, range, radius);
    let found = call.grid(class)?.free_spot(pos, range, &squares);
    match found {
        Ok(spot) => call.give(call.located(spot)?),
        Err(why) => call.none(why.describe(call.navigator(class).physics())),
    }
}

/// `true`; or `false`, why not, and where.
pub fn give_verdict(
    call: &Call,
    class: usize,
    at: Located,
    verdict: Option<NoFooting>,
) -> Result<MultiValue> {
    let Some(why) = verdict else { return call.give(true) };
    let reason = why.of(at.pos, call.navigator(class).physics());
    call.give((false, reason, call.vector(at.pos)?))
}

fn passable(call: &Call) -> Result<MultiValue> {
    let (at, class) = (call.arg(0, "pos").located()?, call.class(1)?);
    let verdict = call.grid(class)?.footing_at(at).err();
    give_verdict(call, class, at, verdict)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "through"])?;
    let class = options.class_for(&call.arg(0, "from"))?;
    let (from, to) = (point(call, &call.arg(0, "from"), class)?, point(call, &call.arg(1, "goal"), class)?);
    let through = options.get("through", |through| point(call, through, class))?;
    let text = call.navigator(class).explain_path(from, to, through);
    call.give(text.map_err(|why| call.error(why.0))?)
}

fn size(call: &Call) -> Result<MultiValue> {
    let cells = call.navigator(call.class(0)?).ground.floors.cells;
    call.give((cells.size.x, cells.size.y, cells.side))
}

/// Answers from the free navcell under the first argument.
fn ask_cell<T: IntoLua>(call: &Call, ask: fn(&Zones, Cell) -> T) -> Result<MultiValue> {
    let (at, class) = (call.arg(0, "pos").located()?, call.class(1)?);
    let grid = call.grid(class)?;
    let cell = grid.physics().stand(at.pos).ok().and_then(|pos| grid.cell_under(Located { pos, ..at }));
    let answer = cell.filter(|&cell| grid.zones.has(Layer::Free, cell)).map(|cell| ask(&grid.zones, cell));
    drop(grid);
    answer.map_or_else(|| call.none("no free navcell is there"), |answer| call.give(answer))
}

fn region(call: &Call) -> Result<MultiValue> {
    ask_cell(call, |zones, cell| zones.region(cell) + 1)
}

fn cost(call: &Call) -> Result<MultiValue> {
    // Costs are kept in single precision, which is good for six figures.
    ask_cell(call, |zones, cell| format!("{:.5e}", zones.costs.of(cell)).parse::<f64>().ok())
}
