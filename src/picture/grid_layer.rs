//! The layers that show a class's grid: navcells, zones, points of visibility, costs and flow fields.

use glam::IVec2;

use super::canvas::Canvas;
use super::palette::{self, Color};
use super::panel::Panel;
use super::subject::{PictureLayer, Subject, View};
use crate::geometry::{CARDINALS, Footprint, Vec2, Vec3};
use crate::nav::flow::{BLOCK_SIDE, Flow, LineOfSight, SteerTarget};
use crate::nav::grid::CostedGrid;
use crate::nav::grid::zones::Layer::Free;
use crate::nav::grid::zones::{Cell, GridPoint};

/// Zones that overlap are painted in alternate stripes, about this many across the level.
const STRIPES: i32 = 80;
/// In pixels.
const MIN_ARROW_SPACING: f64 = 18.0;
/// In pixels. Gates are marked only on sectors of this size.
const MIN_SECTOR_FOR_GATES: f64 = 24.0;
/// In pixels. The edges of smaller navcells would hide the cells.
const MIN_CELL_FOR_EDGES: f64 = 1.0;
/// The cache of a flow field that is worked out only to be drawn.
pub const FLOW_CACHE_BYTES: usize = 64 << 20;

pub struct GridLayer<'a> {
    subject: &'a Subject<'a>,
    grid: &'a CostedGrid<'a>,
    /// A cache of the picture's own, so that the world's stays as it is.
    flow: Flow,
}

impl<'a> GridLayer<'a> {
    pub fn new(subject: &'a Subject<'a>, grid: &'a CostedGrid<'a>) -> Self {
        Self { subject, grid, flow: Flow::new(FLOW_CACHE_BYTES) }
    }

    /// The colour of the floor at `pos`, if the layer gives it one.
    pub fn paint(&mut self, pos: Vec3) -> Option<Color> {
        let Subject { class_nav, view: View { layer, field, .. }, .. } = self.subject;
        if matches!(layer, PictureLayer::Waypoints | PictureLayer::Navmesh) {
            return None;
        }
        let zones = &self.grid.zones;
        let at = zones.cells.cell_at(pos.truncate());
        let max_step = class_nav.nav.navcells.floors.max_step;
        let cells: Vec<Cell> =
            zones.column(at).filter(|&cell| (zones.center(cell).z - pos.z).abs() <= max_step).collect();
        let stripe = (at.x + at.y) / (zones.cells.size.max_element() / STRIPES + 1);
        let Some(&cell) = cells.get(stripe as usize % cells.len().max(1)) else {
            return Some(palette::TOO_TIGHT);
        };
        match layer {
            PictureLayer::Zones => Some(palette::patch(cell.zone)),
            _ if !zones.has(Free, cell) => Some(palette::OBSTRUCTED),
            PictureLayer::Regions => Some(palette::patch(zones.region(cell))),
            PictureLayer::Waypoints | PictureLayer::Navmesh | PictureLayer::Navcells | PictureLayer::Pov => {
                None
            }
            PictureLayer::Sight => match self.steer_target(cell) {
                Some((_, LineOfSight::Clear)) => Some(palette::IN_SIGHT),
                Some((_, LineOfSight::Edge)) => Some(palette::SHADOW_EDGE),
                _ => palette::cost(zones.costs.of(cell)),
            },
            PictureLayer::Portals
                if field.is_some_and(|goals| class_nav.nav.flow.has_computed(self.grid, goals, cell)) =>
            {
                Some(palette::COMPUTED)
            }
            PictureLayer::Costs | PictureLayer::Arrows | PictureLayer::Portals => {
                palette::cost(zones.costs.of(cell))
            }
        }
    }

    /// Draws the layer's lines and dots, and the goals of the flow field.
    pub fn draw(&mut self, panel: &Panel, canvas: &mut Canvas) {
        match self.subject.view.layer {
            PictureLayer::Zones => self.draw_zones(panel, canvas),
            PictureLayer::Pov => {
                self.draw_edges(panel, canvas);
                self.draw_corners(panel, canvas);
            }
            PictureLayer::Arrows => self.draw_arrows(panel, canvas),
            PictureLayer::Portals => self.draw_portals(panel, canvas),
            _ => {}
        }
        let Some(goals) = self.subject.view.field else { return };
        for goal in goals.all().iter().filter(|goal| panel.is_on_storey(goal.pos())) {
            canvas.disc(panel.pixel(goal.pos()), 8.0, palette::BACKGROUND);
            canvas.disc(panel.pixel(goal.pos()), 6.0, palette::ROUTE);
        }
    }

    fn steer_target(&mut self, cell: Cell) -> Option<(SteerTarget, LineOfSight)> {
        self.flow.steer_target(self.grid, self.subject.view.field?, cell).ok()
    }

    fn draw_zones(&self, panel: &Panel, canvas: &mut Canvas) {
        for shape in self.subject.world.level.drawn_zones() {
            for polygon in shape.holes.iter().chain([&shape.outline]) {
                canvas.line(panel.ring(polygon.corners()), 1.2, 0.8, palette::FAINT_INK);
            }
        }
        let seams = self.grid.zones.seams().iter().map(|seam| seam.map(|cell| self.grid.zones.center(cell)));
        let shown = seams.filter(|&[a, b]| panel.is_on_storey(a) || panel.is_on_storey(b));
        canvas.rects(shown.map(|[a, b]| panel.edge(a, b, 3.0)).collect(), palette::INK);
    }

    fn draw_edges(&self, panel: &Panel, canvas: &mut Canvas) {
        let zones = &self.grid.zones;
        let mut edges = Vec::new();
        if zones.cells.cell_size * panel.scale >= MIN_CELL_FOR_EDGES {
            for cell in zones.cells_in(Free) {
                for side in CARDINALS.into_iter().filter(|&side| zones.step(Free, cell, side).is_none()) {
                    let pos = zones.center(cell);
                    if panel.shows(pos) {
                        edges.push(panel.edge(pos, zones.cells.center(cell.at + side).extend(pos.z), 1.0));
                    }
                }
            }
        }
        canvas.rects(edges, palette::EDGE);
    }

    /// The corners of the level, and the square round each bot.
    fn draw_corners(&self, panel: &Panel, canvas: &mut Canvas) {
        let corners = self.grid.corner_points(panel.extent.min.truncate(), panel.extent.max.truncate());
        let shown = corners.iter().filter(|corner| panel.shows(corner.pos));
        canvas.rects(shown.map(|corner| panel.dot(corner.pos, 3.0)).collect(), palette::EDGE);
        let half_width = self.subject.class_nav.class().width / 2.0;
        for (_, bot) in self.subject.world.bots() {
            if bot.is_alive() && panel.is_on_storey(bot.body.pos) {
                let size = Vec2::splat(2.0 * (bot.radius + half_width));
                let square = Footprint::rectangle(bot.body.pos.truncate(), size, 0.0);
                canvas.line(panel.ring(&square.outline()), 1.2, 1.0, palette::EDGE);
            }
        }
    }

    fn draw_arrows(&mut self, panel: &Panel, canvas: &mut Canvas) {
        let zones = &self.grid.zones;
        let cell_size = zones.cells.cell_size;
        let stride = (MIN_ARROW_SPACING / (cell_size * panel.scale)).ceil() as i32;
        let length = (0.75 * f64::from(stride) * cell_size * panel.scale).min(2.0 * MIN_ARROW_SPACING);
        for cell in zones.cells_in(Free).filter(|cell| cell.at % stride == IVec2::splat(stride / 2)) {
            let pos = zones.center(cell);
            if panel.shows(pos)
                && let Some((target, sight)) = self.steer_target(cell)
            {
                let center = panel.pixel(pos);
                let direction = (target.point.at - GridPoint::from(cell).at).extend(0.0);
                let half = (panel.pixel(pos + direction) - center).normalize_or_zero() * length / 2.0;
                let color = if sight == LineOfSight::Clear { palette::EDGE } else { palette::FAINT_INK };
                canvas.line([center - half, center], 1.2, 1.0, color);
                canvas.arrowhead(center + half, half, length / 2.0, color);
            }
        }
    }

    fn draw_portals(&mut self, panel: &Panel, canvas: &mut Canvas) {
        let zones = &self.grid.zones;
        let shows_gates = f64::from(BLOCK_SIDE) * zones.cells.cell_size * panel.scale >= MIN_SECTOR_FOR_GATES;
        let (mut edges, mut gates) = (Vec::new(), Vec::new());
        for cell in zones.cells_in(Free) {
            for next in IVec2::AXES.into_iter().filter_map(|side| zones.step(Free, cell, side)) {
                let is_same_sector = next.zone == cell.zone && next.at / BLOCK_SIDE == cell.at / BLOCK_SIDE;
                if is_same_sector || !panel.shows(zones.center(cell)) {
                    continue;
                }
                edges.push(panel.edge(zones.center(cell), zones.center(next), 1.0));
                for end in [cell, next] {
                    if shows_gates && self.flow.portal_nodes(zones, end).contains(&end) {
                        gates.push(panel.dot(zones.center(end), 4.0));
                    }
                }
            }
        }
        canvas.rects(edges, palette::EDGE);
        canvas.rects(gates, palette::INK);
    }
}
