//! What a picture shows of costs, sectors and a flow field.

use std::cell::RefCell;

use glam::IVec2;

use super::panel::Panel;
use super::scene::{Color, Scene};
use super::{Layer, Subject, palette};
use crate::geometry::Vec2;
use crate::nav::flow::{BLOCK_SIDE, Flow, Goals, LineOfSight, SteerTarget};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{self, Cell, GridPoint};

/// In pixels: the least distance between arrows, and the smallest sector whose gates are marked.
const ARROWS_APART: f64 = 18.0;
const SMALLEST_GATED: f64 = 24.0;

/// It works out what it needs by itself, and leaves the world's cache as it is.
pub struct Fields<'a> {
    subject: &'a Subject<'a>,
    grid: &'a Grid,
    flow: RefCell<Flow>,
}

impl<'a> Fields<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Option<Self> {
        Some(Self {
            subject,
            grid: subject.class_nav.nav.built_grid()?,
            flow: RefCell::new(Flow::new(64 << 20)),
        })
    }

    fn goals(&self) -> Option<&Goals> {
        self.subject.field
    }

    fn read(&self, cell: Cell) -> Option<(SteerTarget, LineOfSight)> {
        self.flow.borrow_mut().steer_target(self.grid, self.goals()?, cell).ok()
    }

    /// Of a free cell.
    pub fn paint(&self, cell: Cell) -> Option<Color> {
        let ground = palette::cost(self.grid.zones.costs.of(cell));
        match self.subject.layer {
            Layer::Sight => match self.read(cell) {
                Some((_, LineOfSight::Clear)) => Some(palette::IN_SIGHT),
                Some((_, LineOfSight::Edge)) => Some(palette::SHADOW_EDGE),
                _ => ground,
            },
            Layer::Portals
                if self
                    .goals()
                    .is_some_and(|goals| self.subject.class_nav.nav.flow.has_computed(goals, cell)) =>
            {
                Some(palette::COMPUTED)
            }
            _ => ground,
        }
    }
}

impl Panel<'_> {
    pub(super) fn draw_fields(&self, scene: &mut Scene) {
        let Some(fields) = Fields::new(self.subject) else { return };
        match self.subject.layer {
            Layer::Arrows => self.draw_arrows(&fields, scene),
            Layer::Portals => self.draw_portals(&fields, scene),
            _ => {}
        }
        for aim in fields.goals().iter().flat_map(|goals| goals.all()).filter(|aim| self.holds(aim.pos())) {
            scene.disc(self.pixel(aim.pos()), 8.0, palette::PAPER);
            scene.disc(self.pixel(aim.pos()), 6.0, palette::ROUTE);
        }
    }

    fn draw_arrows(&self, fields: &Fields, scene: &mut Scene) {
        let zones = &fields.grid.zones;
        let stride = (ARROWS_APART / (zones.cells.cell_size * self.scale)).ceil() as i32;
        let length = (0.75 * f64::from(stride) * zones.cells.cell_size * self.scale).min(2.0 * ARROWS_APART);
        for cell in
            zones.cells_in(zones::Layer::Free).filter(|cell| cell.at % stride == IVec2::splat(stride / 2))
        {
            let pos = zones.center(cell);
            let Some((beacon, sight)) = self.shows(pos).then(|| fields.read(cell)).flatten() else {
                continue;
            };
            let (at, onward) = (self.pixel(pos), (beacon.point.at - GridPoint::from(cell).at).extend(0.0));
            let half = (self.pixel(pos + onward) - at).normalize_or_zero() * length / 2.0;
            let colour = if sight == LineOfSight::Clear { palette::EDGE } else { palette::FAINT_INK };
            scene.line([at - half, at], 1.2, 1.0, colour);
            scene.arrowhead(at + half, half, length / 2.0, colour);
        }
    }

    fn draw_portals(&self, fields: &Fields, scene: &mut Scene) {
        let (zones, mut edges, mut gates) = (&fields.grid.zones, Vec::new(), Vec::new());
        let is_gated = f64::from(BLOCK_SIDE) * zones.cells.cell_size * self.scale >= SMALLEST_GATED;
        for cell in zones.cells_in(zones::Layer::Free) {
            let beyond =
                IVec2::AXES.into_iter().filter_map(|side| zones.step(zones::Layer::Free, cell, side));
            for next in
                beyond.filter(|next| next.zone != cell.zone || next.at / BLOCK_SIDE != cell.at / BLOCK_SIDE)
            {
                if self.shows(zones.center(cell)) {
                    edges.push(self.edge(zones.center(cell), zones.center(next), 1.0));
                    gates.extend([cell, next].into_iter().filter(|&own| {
                        is_gated && fields.flow.borrow_mut().portal_nodes(zones, own).contains(&own)
                    }));
                }
            }
        }
        scene.tiles(edges, palette::EDGE);
        let dot = |gate: Cell| (self.pixel(zones.center(gate)).round() - 2.0, Vec2::splat(4.0));
        scene.tiles(gates.into_iter().map(dot).collect(), palette::INK);
    }
}
