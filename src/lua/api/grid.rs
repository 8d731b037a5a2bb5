//! `grid` and `pov`: paths over the navcells.

use mlua::{IntoLua, MultiValue, Result};

use super::Binding;
use super::routes::{ask, give_explanation};
use crate::app::commands::routing::{self, Found};
use crate::body::StandError;
use crate::bots::{Bot, BotId, Via};
use crate::geometry::Vec3;
use crate::lua::arg::Arg;
use crate::lua::call::{Call, Options};
use crate::lua::request::Keys;
use crate::lua::values::record;
use crate::nav::grid::zones::{Cell, Layer, Zones};
use crate::nav::grid::{Path, PathError, PovOptions, Square, ZonedPos};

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

pub fn give_path(
    call: &Call,
    class: usize,
    found: std::result::Result<Path, PathError>,
) -> Result<MultiValue> {
    let describe = |why: PathError| why.describe(call.class_nav(class).physics());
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

const NOT_FOR_GRID: &[&str] = &["via", "avoid", "ends", "cut", "unseen"];

fn path(call: &Call) -> Result<MultiValue> {
    let (answer, _) = ask(call, Keys { except: NOT_FOR_GRID, ..Keys::default() }, |options| {
        options.via = Some(Via::Grid);
        options.leaps.get_or_insert(false);
    })?;
    let Found::Grid(path) = answer.found else { unreachable!("the grid was asked") };
    give_path(call, answer.class, path)
}

/// The squares of the living bots near a point, but for those that `own` name, grown by a radius
/// that is the option's, the first of `own`'s, or the class's.
fn squares(call: &Call, options: &Options, class: usize, own: &[Arg], range: f64) -> Result<Vec<Square>> {
    let ids = own.iter().map(|arg| arg.is_bot().then(|| arg.bot()).transpose());
    let ids: Vec<Option<BotId>> = ids.collect::<Result<_>>()?;
    let (pos, radius) = (own[0].point(class)?.pos, options.get("radius", Arg::length)?);
    let counted = options.flag("bots", true)?;
    let world = &call.session().world;
    let usual = ids[0]
        .and_then(|id| world.bot(id))
        .map_or(world.classes[class].class().width / 2.0, |bot| bot.radius);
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
    squares.filter(|square| square.half_side > 0.0 && square.depth(pos) >= -range).collect()
}

fn pov(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "range", "radius", "bots", "within", "beyond"])?;
    let ends = [call.arg(0, "from"), call.arg(1, "goal")];
    let class = options.class_for(&ends[0])?;
    let from = ends[0].point(class)?;
    let goal = ends[1].goal(class)?;
    let [beyond, within] = ["beyond", "within"].map(|name| options.get(name, Arg::number));
    let aim = call.check(routing::aim(&call.session().world, class, &goal, beyond?, within?))?;
    let range = options.get("range", Arg::amount)?.unwrap_or(f64::INFINITY);
    let squares = squares(call, &options, class, &ends, range)?;
    let found =
        call.grid(class)?.pov(from, &aim, &PovOptions { range, squares: &squares, is_steered: false });
    give_path(call, class, found)
}

fn free_spot(call: &Call) -> Result<MultiValue> {
    let options = call.options(1, &["class", "range", "radius"])?;
    let (class, near) = (options.class()?, call.arg(0, "near"));
    let range = options.get("range", Arg::amount)?.unwrap_or(f64::INFINITY);
    let pos = near.located()?;
    let radius = options.get("radius", Arg::length)?.unwrap_or(call.class_nav(class).class().width / 2.0);
    let squares = squares_near(call.session().world.bots(), pos.pos, range, radius);
    let found = call.grid(class)?.free_spot(pos, range, &squares);
    match found {
        Ok(spot) => call.give(call.located(spot)?),
        Err(why) => call.none(why.describe(call.class_nav(class).physics())),
    }
}

/// `true`; or `false`, why not, and where.
pub fn give_verdict(
    call: &Call,
    class: usize,
    at: ZonedPos,
    verdict: Option<StandError>,
) -> Result<MultiValue> {
    let Some(why) = verdict else { return call.give(true) };
    let reason = why.message(at.pos, call.class_nav(class).physics());
    call.give((false, reason, call.vector(at.pos)?))
}

fn passable(call: &Call) -> Result<MultiValue> {
    let (at, class) = (call.arg(0, "pos").located()?, call.class(1)?);
    let verdict = call.grid(class)?.stand_exactly(at).err();
    give_verdict(call, class, at, verdict)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["through"], except: NOT_FOR_GRID, preset: None };
    give_explanation(call, ask(call, keys, |options| options.via = Some(Via::Grid))?)
}

fn size(call: &Call) -> Result<MultiValue> {
    let cells = call.class_nav(call.class(0)?).nav.navcells.floors.cells;
    call.give((cells.size.x, cells.size.y, cells.cell_size))
}

/// Answers from the free navcell under the first argument.
fn ask_cell<T: IntoLua>(call: &Call, ask: fn(&Zones, Cell) -> T) -> Result<MultiValue> {
    let (at, class) = (call.arg(0, "pos").located()?, call.class(1)?);
    let grid = call.grid(class)?;
    let cell = grid.physics().stand(at.pos).ok().and_then(|pos| grid.cell_under(ZonedPos { pos, ..at }));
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
