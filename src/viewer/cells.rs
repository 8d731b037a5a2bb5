//! The layers that show a class's grid.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::draw_list::{DrawList, Pen, Style};
use super::request::Topic;
use crate::app::Error;
use crate::authoring::survey::Survey;
use crate::geometry::{CARDINALS, Vec3};
use crate::level::{horizontal_quad, merge_runs};
use crate::nav::Nav;
use crate::nav::costs::{CostFilter, Costs};
use crate::nav::flow::{BLOCK_SIDE, Flow, Goals, LineOfSight};
use crate::nav::grid::zones::{Cell, CostedZones, GridPoint, Layer, Zones};
use crate::nav::grid::{CostedGrid, Grid};
use crate::nav::mesh::NavMesh;
use crate::picture::{FLOW_CACHE_BYTES, palette};

const MAX_ARROWS: f64 = 20_000.0;

pub fn draw(topic: Topic, nav: &Nav, goals: Option<Goals>, list: &mut DrawList) -> Result<(), Error> {
    let grid = &nav.grid()?.costed(Costs::new(nav.physics(), &CostFilter::PAINT));
    let zones = &grid.zones;
    let cells = playable_cells(grid, &nav.mesh);
    let free: Vec<_> = cells.iter().copied().filter(|&cell| zones.has(Layer::Free, cell)).collect();
    match (topic, goals) {
        (Topic::Navcells(_), _) => {
            let navcell = Style::Tint.pen("navcell", palette::SHADOW_EDGE);
            let obstructed = Style::Tint.pen("obstructed", palette::OBSTRUCTED);
            tint(zones, &cells, list, |cell| if zones.has(Layer::Free, cell) { navcell } else { obstructed });
        }
        (Topic::Zones(_), _) => {
            tint(zones, &cells, list, |cell| Style::Tint.pen("", palette::patch(cell.zone)));
            let shown: FxHashSet<_> = cells.iter().filter(|&&cell| zones.zone(cell).has_seams).collect();
            for &[a, b] in zones.seams().iter().filter(|[a, _]| shown.contains(a)) {
                list.add(Style::Line.pen("transition", palette::INK), edge(zones, a, b.at - a.at));
            }
        }
        (Topic::Pov(_), _) => points_of_visibility(zones, &free, list),
        (Topic::Portals(_), _) => portals(zones, &free, list),
        (Topic::Arrows(_), Some(goals)) => arrows(grid, &goals, &free, list),
        _ => {}
    }
    Ok(())
}

/// Leaves out the roofs of a 3D level, which would hide the rest.
fn playable_cells(grid: &Grid, mesh: &NavMesh) -> Vec<Cell> {
    let survey = if grid.physics().level.has_one_floor() { None } else { Survey::new(mesh, &[], 0).ok() };
    let zones = &grid.zones;
    let Some(survey) = survey else { return zones.cells_in(Layer::All).collect() };
    let under = |pos: Vec3| grid.cell_under(pos.into()).filter(|&cell| zones.has(Layer::Free, cell));
    let regions: FxHashSet<_> =
        survey.floor.iter().filter_map(|sample| Some(zones.region(under(sample.pos)?))).collect();
    zones
        .cells_in(Layer::All)
        .filter(|&cell| !zones.has(Layer::Free, cell) || regions.contains(&zones.region(cell)))
        .collect()
}

fn tint(zones: &Zones, cells: &[Cell], list: &mut DrawList, pen: impl Fn(Cell) -> Pen) {
    let tinted = cells.iter().map(|&cell| (cell.at, (pen(cell), zones.center(cell).z)));
    for ([first, last], (pen, z)) in merge_runs(tinted) {
        let min = zones.cells.to_world(first.as_dvec2());
        let max = zones.cells.to_world((last + 1).as_dvec2());
        list.polygon(pen, &horizontal_quad(min, max, z));
    }
}

fn edge(zones: &Zones, cell: Cell, side: IVec2) -> [Vec3; 2] {
    [side + side.perp(), side - side.perp()]
        .map(|corner| zones.center(cell) + (corner.as_dvec2() * zones.cells.cell_size / 2.0).extend(0.0))
}

fn sides(cells: &[Cell]) -> impl Iterator<Item = (Cell, IVec2)> {
    cells.iter().flat_map(|&cell| CARDINALS.map(|side| (cell, side)))
}

fn points_of_visibility(zones: &Zones, free: &[Cell], list: &mut DrawList) {
    for (cell, side) in sides(free) {
        if zones.step(Layer::Free, cell, side).is_none() {
            list.add(Style::ThinLine.pen("POV edge", palette::EDGE), edge(zones, cell, side));
        }
    }
    let shown: FxHashSet<_> = free.iter().collect();
    for (cell, _) in zones.convex_corners(IVec2::ZERO, zones.cells.size) {
        if shown.contains(&cell) {
            list.add(Style::Dot.pen("POV corner", palette::EDGE), [zones.center(cell)]);
        }
    }
}

fn portals(zones: &CostedZones, free: &[Cell], list: &mut DrawList) {
    let flow = Flow::new(0);
    for (cell, side) in sides(free) {
        let Some(next) = zones.step(Layer::Free, cell, side) else { continue };
        if next.zone == cell.zone && next.at / BLOCK_SIDE == cell.at / BLOCK_SIDE {
            continue;
        }
        // Two cells share each edge, so only one of them draws it.
        if side.element_sum() > 0 {
            list.add(Style::ThinLine.pen("portal", palette::COMPUTED), edge(zones, cell, side));
        }
        if flow.portal_nodes(zones, cell).contains(&cell) {
            list.add(Style::Dot.pen("gate", palette::INK), [zones.center(cell)]);
        }
    }
}

/// Draws a flow field. The field is worked out afresh, so that the world's cache stays as it is.
fn arrows(grid: &CostedGrid, goals: &Goals, free: &[Cell], list: &mut DrawList) {
    let zones = &grid.zones;
    let flow = Flow::new(FLOW_CACHE_BYTES);
    let stride = (1.5 * grid.physics().class.size() / zones.cells.cell_size)
        .max((free.len() as f64 / MAX_ARROWS).sqrt())
        .ceil() as i32;
    for &cell in free.iter().filter(|cell| cell.at % stride == IVec2::splat(stride / 2)) {
        let Ok((target, sight)) = flow.steer_target(grid, goals, cell) else { continue };
        let direction = (target.point.at - GridPoint::from(cell).at).normalize_or_zero();
        let half = direction * 0.35 * f64::from(stride) * zones.cells.cell_size;
        let pen = if sight == LineOfSight::Clear {
            Style::ThinLine.pen("flow, straight at the goal", palette::EDGE)
        } else {
            Style::ThinLine.pen("flow", palette::INK)
        };
        let left = (half + half.perp()) * 0.4;
        let right = (half - half.perp()) * 0.4;
        let center = zones.center(cell);
        list.add(pen, [-half, half, left, half, right, half].map(|offset| center + offset.extend(0.0)));
    }
}
