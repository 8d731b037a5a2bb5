//! The layers that show a class's grid.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::sketch::{Pen, Sketch, Style};
use super::topics::Topic;
use crate::app::Error;
use crate::authoring::survey::Survey;
use crate::geometry::{CARDINALS, Vec2, Vec3};
use crate::level::{horizontal_quad, merge_runs};
use crate::nav::flow::{BLOCK_SIDE, Flow, Goals, LineOfSight};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, GridPoint, Layer, Zones};
use crate::picture::palette;
use crate::world::ClassNav;

const MAX_ARROWS: f64 = 20_000.0;

pub fn draw(
    topic: Topic,
    class_nav: &ClassNav,
    field: Option<Goals>,
    sketch: &mut Sketch,
) -> Result<(), Error> {
    let grid = class_nav.nav.grid()?;
    let (cells, zones) = (played(grid), &grid.zones);
    let free = || cells.iter().copied().filter(|&cell| zones.has(Layer::Free, cell));
    match (topic, field) {
        (Topic::Navcells(_), _) => tint(zones, &cells, sketch, |cell| match zones.has(Layer::Free, cell) {
            true => Style::Tint.pen("navcell", palette::SHADOW_EDGE),
            false => Style::Tint.pen("obstructed", palette::OBSTRUCTED),
        }),
        (Topic::Zones(_), _) => {
            tint(zones, &cells, sketch, |cell| Style::Tint.pen("", palette::patch(cell.zone)));
            let shown: FxHashSet<_> = cells.iter().filter(|&&cell| zones.zone(cell).has_seams).collect();
            let seams = zones
                .seams()
                .iter()
                .filter(|[a, _]| shown.contains(a))
                .flat_map(|&[a, b]| edge(zones, a, b.at - a.at));
            sketch.add(Style::Line.pen("transition", palette::INK), seams);
        }
        (Topic::Pov(_), _) => {
            let rims = free()
                .flat_map(|cell| CARDINALS.map(|side| (cell, side)))
                .filter(|&(cell, side)| zones.step(Layer::Free, cell, side).is_none());
            sketch.add(
                Style::Thread.pen("POV edge", palette::EDGE),
                rims.flat_map(|(cell, side)| edge(zones, cell, side)),
            );
            let shown: FxHashSet<_> = free().collect();
            let corners = zones
                .convex_corners(IVec2::ZERO, zones.cells.size)
                .into_iter()
                .filter(|(cell, _)| shown.contains(cell));
            sketch.add(
                Style::Speck.pen("POV corner", palette::EDGE),
                corners.map(|(cell, _)| zones.center(cell)),
            );
        }
        (Topic::Portals(_), _) => portals(zones, free(), sketch),
        (Topic::Arrows(_), Some(goals)) => arrows(grid, &goals, free().collect(), sketch),
        _ => {}
    }
    Ok(())
}

/// Leaves out the roofs of a 3D level, which would hide the rest.
fn played(grid: &Grid) -> Vec<Cell> {
    let survey = grid.physics().level.tile_map().is_none().then(|| Survey::new(grid, &[], 0)).flatten();
    let zones = &grid.zones;
    let Some(survey) = survey else { return zones.cells_in(Layer::All).collect() };
    let under =
        |pos: Vec3| zones.column(zones.cells.cell_at(pos.truncate())).find(|&cell| zones.center(cell) == pos);
    let regions: FxHashSet<_> =
        survey.floor.iter().filter_map(|sample| Some(zones.region(under(sample.pos)?))).collect();
    zones
        .cells_in(Layer::All)
        .filter(|&cell| !zones.has(Layer::Free, cell) || regions.contains(&zones.region(cell)))
        .collect()
}

fn tint(zones: &Zones, cells: &[Cell], sketch: &mut Sketch, pen: impl Fn(Cell) -> Pen) {
    for ([first, last], (pen, z)) in
        merge_runs(cells.iter().map(|&cell| (cell.at, (pen(cell), zones.center(cell).z))))
    {
        sketch.polygon(
            pen,
            &horizontal_quad(
                zones.cells.to_world(first.as_dvec2()),
                zones.cells.to_world((last + 1).as_dvec2()),
                z,
            ),
        );
    }
}

fn edge(zones: &Zones, cell: Cell, side: IVec2) -> [Vec3; 2] {
    [side + side.perp(), side - side.perp()]
        .map(|corner| zones.center(cell) + (corner.as_dvec2() * zones.cells.cell_size / 2.0).extend(0.0))
}

fn portals(zones: &Zones, free: impl Iterator<Item = Cell>, sketch: &mut Sketch) {
    let flow = Flow::new(0);
    for (cell, side) in free.flat_map(|cell| CARDINALS.map(|side| (cell, side))) {
        if zones
            .step(Layer::Free, cell, side)
            .is_some_and(|next| next.zone != cell.zone || next.at / BLOCK_SIDE != cell.at / BLOCK_SIDE)
        {
            sketch.add(
                Style::Thread.pen("portal", palette::COMPUTED),
                edge(zones, cell, side).into_iter().filter(|_| side.element_sum() > 0),
            );
            sketch.add(
                Style::Speck.pen("gate", palette::INK),
                flow.portal_nodes(zones, cell).contains(&cell).then(|| zones.center(cell)),
            );
        }
    }
}

/// It works the field out by itself, and leaves the world's cache as it is.
fn arrows(grid: &Grid, goals: &Goals, free: Vec<Cell>, sketch: &mut Sketch) {
    let (zones, flow) = (&grid.zones, Flow::new(64 << 20));
    let stride = (1.5 * grid.physics().class.size() / zones.cells.cell_size)
        .max((free.len() as f64 / MAX_ARROWS).sqrt())
        .ceil() as i32;
    for cell in free.into_iter().filter(|cell| cell.at % stride == IVec2::splat(stride / 2)) {
        let Ok((beacon, sight)) = flow.steer_target(grid, goals, cell) else { continue };
        let (pos, way) = (
            zones.center(cell),
            (beacon.point.at - GridPoint::from(cell).at).normalize_or_zero()
                * 0.35
                * f64::from(stride)
                * zones.cells.cell_size,
        );
        let pen = if sight == LineOfSight::Clear {
            Style::Thread.pen("flow, straight at the goal", palette::EDGE)
        } else {
            Style::Thread.pen("flow", palette::INK)
        };
        let [tail, tip, left, right] = [-way, way, (way + way.perp()) * 0.4, (way - way.perp()) * 0.4]
            .map(|arm: Vec2| pos + arm.extend(0.0));
        sketch.add(pen, [tail, tip, left, tip, right, tip]);
    }
}
