//! What a panel shows of obstructions, zones, the points of visibility, and what a check found.

use super::panel::Panel;
use super::scene::Scene;
use super::{Layer, palette};
use crate::geometry::{CARDINALS, Footprint, Vec2, Vec3};
use crate::nav::grid::{Grid, zones};

/// In pixels. The edges of smaller navcells than this would hide them.
const SMALLEST_EDGED: f64 = 1.0;
/// Problems are labelled when there are no more than this.
const MAX_NAMED: usize = 40;

impl Panel<'_> {
    pub(super) fn draw_overlays(&self, scene: &mut Scene) {
        self.draw_obstructions(scene);
        match (self.subject.layer, self.subject.class_nav.nav.built_grid()) {
            (Layer::Zones, Some(grid)) => self.draw_zones(grid, scene),
            (Layer::Pov, Some(grid)) => {
                self.draw_edges(grid, scene);
                self.draw_corners(grid, scene);
            }
            _ => {}
        }
    }

    pub(super) fn draw_findings(&self, scene: &mut Scene) {
        let Some(findings) = self.subject.findings else { return };
        let uncovered = findings.uncovered.iter().filter(|&&pos| self.shows(pos));
        scene.tiles(
            uncovered.map(|&pos| (self.pixel(pos).round() - 2.0, Vec2::splat(4.0))).collect(),
            palette::WARNING,
        );
        for problem in findings.problems.iter().rev().filter(|problem| self.holds(problem.pos)) {
            let (at, colour) = (
                self.pixel(problem.pos),
                if problem.kind.is_error() { palette::ERROR } else { palette::WARNING },
            );
            if problem.kind.is_error() {
                [Vec2::ONE, Vec2::new(1.0, -1.0)]
                    .into_iter()
                    .for_each(|arm| scene.line([at - arm * 7.0, at + arm * 7.0], 3.5, 1.0, colour));
            } else {
                scene.arrowhead(at - Vec2::Y * 8.0, Vec2::NEG_Y, 14.0, colour);
            }
            if findings.problems.len() <= MAX_NAMED {
                self.label(problem.pos, Vec2::new(10.0, 4.0), problem.kind.name(), colour, scene);
            }
        }
    }

    fn ring(&self, corners: &[Vec2]) -> Vec<Vec2> {
        corners.iter().chain(corners.first()).map(|corner| self.pixel(corner.extend(0.0))).collect()
    }

    fn draw_obstructions(&self, scene: &mut Scene) {
        for obstruction in self.subject.world.level.obstructions().all() {
            if obstruction.ground.start < self.heights.end && obstruction.ground.end >= self.heights.start {
                let ring = self.ring(&obstruction.footprint.outline());
                scene.polygon(ring.clone(), palette::BUILDING);
                scene.line(ring, 1.5, 1.0, palette::INK);
            }
        }
    }

    fn draw_zones(&self, grid: &Grid, scene: &mut Scene) {
        for drawing in self.subject.world.level.room.iter().flat_map(|room| &room.zone_shapes) {
            for polygon in drawing.holes.iter().chain([&drawing.outline]) {
                scene.line(self.ring(polygon.corners()), 1.2, 0.8, palette::FAINT_INK);
            }
        }
        let seams = grid.zones.seams().iter().map(|seam| seam.map(|cell| grid.zones.center(cell)));
        let edges =
            seams.filter(|ends| ends.iter().any(|&end| self.holds(end))).map(|[a, b]| self.edge(a, b, 3.0));
        scene.tiles(edges.collect(), palette::INK);
    }

    /// The side that two neighbouring navcells share, as a tile.
    pub(super) fn edge(&self, a: Vec3, b: Vec3, width: f64) -> (Vec2, Vec2) {
        let (a, b) = (self.pixel(a), self.pixel(b));
        let size = (b - a).perp().abs().ceil().max(Vec2::splat(width));
        ((a.midpoint(b) - size / 2.0).round(), size)
    }

    fn draw_edges(&self, grid: &Grid, scene: &mut Scene) {
        let (all, mut edges) = (&grid.zones, Vec::new());
        if all.cells.cell_size * self.scale >= SMALLEST_EDGED {
            for cell in all.cells_in(zones::Layer::Free) {
                for side in
                    CARDINALS.into_iter().filter(|&side| all.step(zones::Layer::Free, cell, side).is_none())
                {
                    let pos = all.center(cell);
                    edges.extend(
                        self.shows(pos)
                            .then(|| self.edge(pos, all.cells.center(cell.at + side).extend(pos.z), 1.0)),
                    );
                }
            }
        }
        scene.tiles(edges, palette::EDGE);
    }

    fn draw_corners(&self, grid: &Grid, scene: &mut Scene) {
        let corners = grid.corner_points(self.extent.min.truncate(), self.extent.max.truncate());
        let dots = corners.iter().filter(|corner| self.shows(corner.pos));
        scene.tiles(
            dots.map(|corner| (self.pixel(corner.pos).round() - 1.0, Vec2::splat(3.0))).collect(),
            palette::EDGE,
        );
        let grown = self.subject.class_nav.class().width / 2.0;
        for (_, bot) in
            self.subject.world.bots().filter(|(_, bot)| bot.is_alive() && self.holds(bot.body.pos))
        {
            let square =
                Footprint::rectangle(bot.body.pos.truncate(), Vec2::splat(2.0 * (bot.radius + grown)), 0.0);
            scene.line(self.ring(&square.outline()), 1.2, 1.0, palette::EDGE);
        }
    }
}
