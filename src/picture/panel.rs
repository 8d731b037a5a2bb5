//! One storey, seen from above.

use std::collections::BTreeMap;
use std::ops::Range;

use super::floor::{Floor, Tile};
use super::scene::Scene;
use super::{Figure, Layer, Subject, palette};
use crate::geometry::{Aabb, Vec2, Vec3, round_for_display};

/// Waypoints and places are labelled when there are no more than this of each.
const MAX_LABELS: usize = 80;
/// The opacity of a route where it is on another storey.
const ELSEWHERE: f64 = 0.25;

pub struct Panel<'a> {
    pub subject: &'a Subject<'a>,
    pub extent: Aabb,
    pub heights: Range<f64>,
    /// Pixels to a unit.
    pub scale: f64,
    pub corner: Vec2,
}

impl Panel<'_> {
    pub fn draw(&self, floor: &Floor, scene: &mut Scene) {
        let shows_graph = self.subject.layer == Layer::Waypoints;
        self.draw_floor(floor, scene);
        self.draw_overlays(scene);
        self.draw_fields(scene);
        self.draw_trail(scene);
        if shows_graph {
            self.draw_links(scene);
        }
        self.draw_routes(scene);
        self.draw_marks(scene);
        self.draw_places(scene);
        if shows_graph {
            self.draw_waypoints(scene);
        }
        self.draw_bots(scene);
        self.draw_findings(scene);
    }

    pub(super) fn pixel(&self, pos: Vec3) -> Vec2 {
        let down = if self.subject.world.level.is_y_down {
            pos.y - self.extent.min.y
        } else {
            self.extent.max.y - pos.y
        };
        self.corner + Vec2::new(pos.x - self.extent.min.x, down) * self.scale
    }

    pub(super) fn holds(&self, pos: Vec3) -> bool {
        self.heights.contains(&pos.z)
    }

    /// Whether a position is on this storey, and inside the frame.
    pub(super) fn shows(&self, pos: Vec3) -> bool {
        self.holds(pos) && self.extent.contains(pos.with_z(self.extent.min.z))
    }

    pub(super) fn label(&self, pos: Vec3, offset: Vec2, text: &str, colour: super::Color, scene: &mut Scene) {
        const SIZE: f64 = 12.0;
        let right = self.corner.x + self.extent.size().x * self.scale;
        let width = text.chars().count() as f64 * SIZE * Scene::LETTER_WIDTH;
        let mut start = self.pixel(pos) + offset;
        if start.x + width > right {
            start.x -= width + 2.0 * offset.x;
        }
        scene.text(start, text, SIZE, colour);
    }

    fn draw_floor(&self, floor: &Floor, scene: &mut Scene) {
        let size = self.extent.size().truncate() * self.scale;
        scene.tiles(vec![(self.corner, size)], palette::PANEL);
        let own = Aabb::from_points(floor.tiles.iter().map(|tile| tile.pos).filter(|&pos| self.holds(pos)));
        if own.min.z <= own.max.z {
            scene.text(
                self.corner - Vec2::Y * 8.0,
                &format!("height {} to {}", round_for_display(own.min.z), round_for_display(own.max.z)),
                14.0,
                palette::FAINT_INK,
            );
        }

        // A patch is a tile, or several where those are smaller than a pixel. The highest shows.
        let tile = floor.side * self.scale;
        let side = tile * (1.0 / tile).ceil();
        let first = floor.tiles.first().map_or(self.corner, |tile| self.pixel(tile.pos));
        let origin = first - ((first - self.corner) / tile).floor() * tile - tile / 2.0;
        let columns = (size.x / side) as usize + 2;
        let mut patches = vec![(f64::NEG_INFINITY, None); columns * ((size.y / side) as usize + 2)];
        let span = own.size().z.max(4.0 * self.subject.class_nav.class().size());
        for &Tile { pos, paint } in &floor.tiles {
            let shade = || palette::floor((pos.z - own.min.z) / span);
            let at = ((self.pixel(pos) - origin) / side).as_usizevec2();
            let patch = &mut patches[at.y * columns + at.x];
            if self.holds(pos) && pos.z >= patch.0 {
                *patch = (pos.z, Some(paint.unwrap_or_else(shade)));
            }
            patch.1.get_or_insert(palette::OTHER_FLOOR);
        }

        let mut runs = BTreeMap::<_, Vec<_>>::new();
        for (y, row) in patches.chunks(columns).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a.1 == b.1) {
                let [start, end] = [(x, y), (x + run.len(), y + 1)]
                    .map(|(x, y)| (origin + Vec2::new(x as f64, y as f64) * side).round());
                run[0].1.inspect(|&colour| runs.entry(colour).or_default().push((start, end - start)));
                x += run.len();
            }
        }
        runs.into_iter().for_each(|(colour, tiles)| scene.tiles(tiles, colour));
    }

    fn draw_trail(&self, scene: &mut Scene) {
        // A longer stride than this is a respawn.
        let stride = self.subject.class_nav.class().speed / 2.0;
        let joined = |a: &Vec3, b: &Vec3| self.holds(*a) && self.holds(*b) && a.distance(*b) <= stride;
        for stretch in self.subject.trail.chunk_by(joined).filter(|stretch| stretch.len() > 1) {
            scene.line(
                stretch.iter().map(|&pos| self.pixel(pos)).collect::<Vec<_>>(),
                1.0,
                0.45,
                palette::TRAIL,
            );
        }
    }

    fn draw_links(&self, scene: &mut Scene) {
        let graph = &self.subject.class_nav.graph;
        for ((from, to), link) in graph.open_and_closed_links() {
            let ends = [graph.pos(from), graph.pos(to)];
            let two_way = graph.is_two_way((from, to));
            let colour = if link.is_closed { palette::CLOSED } else { palette::link(link.movement) };
            if ends.iter().any(|&end| self.holds(end)) && (!two_way || from < to) {
                let [start, end] = ends.map(|end| self.pixel(end));
                let opacity = if ends.iter().all(|&end| self.holds(end)) { 0.8 } else { 0.45 };
                let bend = link.movement.aim_point().map(|via| self.pixel(via));
                scene.line(
                    Vec::from_iter([start].into_iter().chain(bend).chain([end])),
                    1.3,
                    opacity,
                    colour,
                );
                let start = bend.unwrap_or(start);
                if !two_way && self.holds(ends[0]) {
                    scene.arrowhead(
                        start.move_towards(end, (start.distance(end) * 0.7).min(26.0)),
                        end - start,
                        8.0,
                        colour,
                    );
                }
            }
        }
    }

    fn draw_routes(&self, scene: &mut Scene) {
        let followed = self.subject.world.bots().filter_map(|(_, bot)| Some(bot.route()?.0));
        let is_few = self.subject.world.bots().count() <= MAX_LABELS;
        for route in self.subject.routes.iter().chain(followed.filter(|_| is_few)) {
            for leg in route.stages.iter().map(|stage| stage.leg) {
                let (start, end) = (self.pixel(leg.from), self.pixel(leg.to));
                let here = self.holds(leg.from) || self.holds(leg.to);
                scene.line([start, end], 3.5, if here { 1.0 } else { ELSEWHERE }, palette::ROUTE);
                if here && start.distance(end) > 30.0 {
                    scene.arrowhead(
                        start.midpoint(end).move_towards(end, 7.0),
                        end - start,
                        14.0,
                        palette::ROUTE,
                    );
                }
            }
            let end = route.stages.last().map_or(route.start, |stage| stage.leg.to);
            for pos in [route.start, end].into_iter().filter(|&pos| self.holds(pos)) {
                scene.disc(self.pixel(pos), 6.0, palette::ROUTE);
            }
        }
    }

    fn draw_waypoints(&self, scene: &mut Scene) {
        let graph = &self.subject.class_nav.graph;
        for waypoint in graph.waypoints().filter(|waypoint| self.holds(waypoint.pos)) {
            scene.disc(self.pixel(waypoint.pos), 4.2, palette::PAPER);
            scene.disc(self.pixel(waypoint.pos), 3.0, palette::INK);
            if graph.len() <= MAX_LABELS
                || self.subject.routes.iter().any(|route| route.ids.contains(&waypoint.id))
            {
                self.label(waypoint.pos, Vec2::new(6.0, -5.0), &waypoint.id.to_string(), palette::INK, scene);
            }
        }
    }

    fn draw_places(&self, scene: &mut Scene) {
        let places = &self.subject.world.level.places;
        for place in places {
            let pos = self.subject.class_nav.physics().snap_to_floor(place.pos).unwrap_or(place.pos);
            if self.shows(pos) {
                scene.diamond(self.pixel(pos), 5.5, palette::PLACE);
                if places.len() <= MAX_LABELS / 4 {
                    self.label(pos, Vec2::new(8.0, 14.0), &place.name, palette::PLACE, scene);
                }
            }
        }
    }

    fn draw_marks(&self, scene: &mut Scene) {
        for mark in self.subject.marks {
            let colour = mark.colour.unwrap_or(palette::MARK);
            match &mark.figure {
                Figure::LineTo(end) if self.holds(mark.pos) || self.holds(*end) => {
                    scene.line([self.pixel(mark.pos), self.pixel(*end)], 3.0, 1.0, colour);
                }
                Figure::Point if self.holds(mark.pos) => scene.disc(self.pixel(mark.pos), 4.5, colour),
                Figure::Text(text) if self.holds(mark.pos) => {
                    self.label(mark.pos, Vec2::new(8.0, 4.0), text, colour, scene)
                }
                _ => {}
            }
        }
    }

    fn draw_bots(&self, scene: &mut Scene) {
        let named = self.subject.world.bots().count() <= MAX_LABELS / 4;
        let mut teams = Vec::new();
        for (_, bot) in self.subject.world.bots().filter(|(_, bot)| self.holds(bot.body.pos)) {
            let center = self.pixel(bot.body.pos);
            let facing = (self.pixel(bot.body.pos + bot.facing.extend(0.0)) - center).normalize_or_zero();
            if named {
                scene.disc(center, (bot.radius * self.scale).max(9.0), palette::PAPER);
                scene.arrowhead(center + facing * 9.0, facing, 15.0, palette::INK);
                self.label(bot.body.pos, Vec2::new(11.0, -9.0), &bot.name, palette::INK, scene);
                continue;
            }
            // A crowd is drawn at its true size, with a colour to a team.
            teams.extend((!teams.contains(&&bot.team)).then_some(&bot.team));
            let (radius, team) =
                ((bot.radius * self.scale).max(1.5), teams.iter().position(|team| **team == bot.team));
            scene.disc(center, radius, palette::team(team.unwrap_or(0)));
            if radius >= 4.0 && bot.is_going() {
                scene.arrowhead(center + facing * radius * 0.8, facing, radius * 1.2, palette::PAPER);
            }
        }
    }
}
