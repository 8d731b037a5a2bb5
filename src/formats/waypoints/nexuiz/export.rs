//! Writing a graph as the game's files.

use std::collections::BTreeMap;

use petgraph::Direction::Incoming;

use super::game_bot::{GameBot, Risk};
use super::layout::{Layout, Links, Point, Role};
use super::made_by_game::Tracer;
use super::{BOX_DROP, Game, ORIGIN_HEIGHT};
use crate::authoring::survey::landing;
use crate::body::{Leg, Move};
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::waypoints::{Graph, WaypointId};
use crate::world::ClassNav;

/// The room that a point is given, where there is that much, in body widths.
const ROOM: f64 = 1.0;
/// A waypoint this near another is taken to be the same.
const MERGED_WITHIN: f64 = 16.0;
/// How far off a point may be that leads straight into a trigger.
const RUN_UP: f64 = 500.0;
const JUMP_FLAG: u32 = 1 << 14;
/// Xonotic trusts a cache whose version and time are those of the waypoints.
const XONOTIC_HEAD: [&str; 3] =
    ["//WAYPOINT_VERSION 1.04\n", "//WAYPOINT_SYMMETRY 0\n", "//WAYPOINT_TIME 2000-01-01 00:00:00\n"];

pub struct Export {
    pub waypoints: String,
    /// The cache and the hardwired links.
    pub links: [String; 2],
    /// What the files could not hold, in words.
    pub losses: Vec<String>,
}

struct Exporter<'a> {
    layout: Layout<'a>,
    game: Game,
}

pub fn export(class_nav: &ClassNav, game: Game) -> Export {
    let mut exporter =
        Exporter { layout: Layout { class_nav, points: Vec::new(), links: Links::new() }, game };
    exporter.add_items();
    exporter.add_triggers();
    let graph = &class_nav.graph;
    let points: BTreeMap<WaypointId, _> = graph
        .waypoints()
        .filter_map(|waypoint| Some((waypoint.id, exporter.add_waypoint(waypoint.pos)?)))
        .collect();
    let mut losses = BTreeMap::from([
        ("waypoints that the game has no room for".into(), graph.len() - points.len()),
        ("tags".into(), graph.waypoints().map(|waypoint| waypoint.tags.len()).sum()),
    ]);
    for (from, to, link) in graph.links() {
        let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement: link.movement };
        let is_kept = points
            .get(&from)
            .zip(points.get(&to))
            .and_then(|(&start, &end)| exporter.add_link([start, end], leg));
        *losses
            .entry(format!("{} links that the game's bots cannot follow", link.movement.kind()))
            .or_default() += usize::from(is_kept.is_none());
    }
    exporter.layout.settle();
    let (waypoints, links) = exporter.write();
    losses.insert(
        "waypoints that the game's bots do better without".into(),
        points.len().saturating_sub(exporter.layout.links.node_count()),
    );
    let losses =
        losses.into_iter().filter(|&(_, count)| count > 0).map(|(what, count)| format!("{count} {what}"));
    Export { waypoints, links, losses: losses.collect() }
}

/// With no level to go by, only the points. The game then links them itself.
pub fn export_points(graph: &Graph, game: Game) -> String {
    let points = graph.waypoints().map(|waypoint| entry(offset_up(waypoint.pos, ORIGIN_HEIGHT + 0.1), 0));
    XONOTIC_HEAD.into_iter().filter(|_| game == Game::Xonotic).map(String::from).chain(points).collect()
}

fn vector(Vec3 { x, y, z }: Vec3) -> String {
    format!("'{x:5.1} {y:5.1} {z:5.1}'")
}

fn entry(origin: Vec3, flags: u32) -> String {
    format!("{0}\n{0}\n{flags}\n", vector(origin))
}

impl Exporter<'_> {
    fn add(&mut self, point: Point) -> usize {
        let points = &mut self.layout.points;
        let is_box = |point: &Point| matches!(point.role, Role::Trigger);
        let is_same = |other: &Point| {
            is_box(other) == is_box(&point) && other.origin.distance(point.origin) < MERGED_WITHIN
        };
        points.iter().position(is_same).unwrap_or_else(|| {
            points.push(point);
            points.len() - 1
        })
    }

    fn add_items(&mut self) {
        let physics = self.layout.class_nav.physics();
        for origin in physics.level.places.iter().filter_map(|place| Tracer(physics).item_point(place)) {
            let feet = physics
                .snap_to_floor(offset_up(origin, -ORIGIN_HEIGHT))
                .ok()
                .filter(|feet| feet.distance(origin) < 2.0 * ORIGIN_HEIGHT);
            self.add(Point {
                feet,
                is_start: true,
                is_cramped: feet.is_some_and(|feet| GameBot(physics).is_cramped(feet)),
                ..Point::new(origin, Role::Item)
            });
        }
    }

    fn add_triggers(&mut self) {
        let physics = self.layout.class_nav.physics();
        let (tracer, fixtures) = (Tracer(physics), &physics.level.fixtures);
        let pads = fixtures
            .pads
            .iter()
            .map(|pad| (pad.trigger.bounds, [0.5, 1.0].map(|early| tracer.landing_point(pad, early))));
        let gates = fixtures
            .teleporters
            .iter()
            .map(|gate| (gate.trigger.bounds, [Some(tracer.exit_point(gate)), None]));
        for (bounds, [exit, alias]) in pads.chain(gates) {
            let trigger = self.add(Point::new(self.middle_of(bounds), Role::Trigger));
            let Some(exit) = exit.filter(|&exit| !bounds.expanded(Vec3::splat(2.0)).contains(exit)) else {
                continue;
            };
            let feet = landing(physics, offset_up(exit, -ORIGIN_HEIGHT));
            let exit = self.add(Point {
                alias: alias.filter(|alias| alias.distance(exit) > 0.5),
                feet,
                ..Point::new(exit, Role::Exit)
            });
            self.layout.links.add_edge(trigger, exit, Risk::Sure);
        }
    }

    fn middle_of(&self, trigger: Aabb) -> Vec3 {
        offset_up(trigger.center(), if self.game == Game::Xonotic { -BOX_DROP } else { 0.0 })
    }

    /// A point that the game will leave where it is, and not merge into the box round a trigger.
    fn point_at(&self, feet: Vec3, role: Role) -> Option<Point> {
        let physics = self.layout.class_nav.physics();
        let reach = if self.game == Game::Xonotic { Vec3::new(25.0, 25.0, 54.0) } else { Vec3::splat(3.0) };
        let is_free =
            |&origin: &Vec3| !physics.triggers().any(|(bounds, _)| bounds.expanded(reach).contains(origin));
        let origin = Tracer(physics).file_point(feet).filter(is_free)?;
        Some(Point { is_cramped: GameBot(physics).is_cramped(feet), ..Point::new(origin, role) })
    }

    /// Also offers a roomier point beside it.
    fn add_waypoint(&mut self, feet: Vec3) -> Option<usize> {
        let physics = self.layout.class_nav.physics();
        let mut spawns = physics.level.places.iter().filter(|place| place.kind == "spawn");
        let is_spawn = spawns.any(|spawn| {
            landing(physics, spawn.pos).is_some_and(|own| own.distance(feet) < physics.class.size())
        });
        let own = self.add(Point {
            feet: Some(feet),
            is_start: true,
            ..self.point_at(feet, if is_spawn { Role::Spawn } else { Role::Spare })?
        });
        let roomy = physics.away_from_walls(
            physics.away_from_walls(feet, ROOM * physics.class.size()),
            ROOM * physics.class.size(),
        );
        self.point_at(roomy, Role::Spare).map(|point| self.add(Point { feet: Some(roomy), ..point }));
        Some(own)
    }

    /// A point on the way along one link, and no other.
    fn add_stop(&mut self, feet: Vec3, role: Role) -> Option<usize> {
        let stop = self.add(self.point_at(feet, role)?);
        Some(stop).filter(|&stop| role == Role::Spare || self.layout.points[stop].role == role)
    }

    fn add_link(&mut self, [start, end]: [usize; 2], leg: Leg) -> Option<()> {
        let bot = GameBot(self.layout.class_nav.physics());
        let (stops, risk) = match leg.movement {
            Move::Door => (Vec::new(), Risk::Chancy),
            Move::Walk | Move::Swim => (Vec::new(), Risk::Untried),
            Move::Drop { .. } | Move::Jump { .. } if bot.risk(leg.from, None, leg.to).is_some() => {
                (Vec::new(), Risk::Untried)
            }
            Move::Jump { run_up, .. } if self.game == Game::Xonotic => (
                vec![self.add_stop(leg.from + leg.heading().extend(0.0) * run_up, Role::Jump)?],
                Risk::Chancy,
            ),
            Move::Pad { aim_point: via, .. } | Move::Teleport { aim_point: via, .. } => {
                let (bounds, _) = bot
                    .0
                    .triggers()
                    .min_by_key(|(_, by)| by.aim_point().map(|own| own.distance(via).to_bits()))?;
                let trigger = self.add(Point::new(self.middle_of(bounds), Role::Trigger));
                let exit = self.layout.points[self.layout.links.neighbors(trigger).next()?].feet?;
                let is_new = self.layout.links.neighbors_directed(trigger, Incoming).next().is_none();
                let near = self
                    .layout
                    .points
                    .iter()
                    .enumerate()
                    .filter_map(|(index, point)| Some((index, point.feet?)));
                let near = near.filter(|&(_, feet)| {
                    is_new && feet.distance(leg.from) < RUN_UP && bot.thinks_it_can_walk(feet, leg.from)
                });
                let sure: Vec<_> = near
                    .filter(|&(_, feet)| bot.risk(feet, Some(bounds), exit) == Some(Risk::Sure))
                    .collect();
                sure.into_iter()
                    .for_each(|(index, _)| _ = self.layout.links.add_edge(index, trigger, Risk::Sure));
                self.layout.links.add_edge(
                    start,
                    trigger,
                    bot.risk(leg.from, Some(bounds), exit).unwrap_or(Risk::Chancy),
                );
                return Some(());
            }
            Move::Ladder { aim_point: via } => (self.shaft(via.with_z(leg.from.z), leg.to)?, Risk::Untried),
            Move::Lift { aim_point: via } if leg.to.z > leg.from.z => {
                (self.shaft(via, leg.to)?, Risk::Untried)
            }
            Move::Drop { .. } | Move::Jump { .. } | Move::Lift { .. } | Move::Custom(_) => return None,
        };
        for pair in [&[start], &stops[..], &[end]].concat().windows(2).filter(|pair| pair[0] != pair[1]) {
            let known = self.layout.links.edge_weight(pair[0], pair[1]).copied();
            self.layout.links.add_edge(pair[0], pair[1], known.map_or(risk, |known| known.min(risk)));
        }
        Some(())
    }

    /// A stop at each end of a ladder or a lift's travel.
    fn shaft(&mut self, entry: Vec3, exit: Vec3) -> Option<Vec<usize>> {
        [entry, entry.with_z(exit.z)].into_iter().map(|feet| self.add_stop(feet, Role::Spare)).collect()
    }

    /// One line of a cache that names no waypoint spoils it all, so links to the game's own are hardwired.
    fn write(&self) -> (String, [String; 2]) {
        let Layout { points, links, .. } = &self.layout;
        let head = |lines: &[usize]| {
            String::from_iter(
                lines.iter().filter(|_| self.game == Game::Xonotic).map(|&line| XONOTIC_HEAD[line]),
            )
        };
        let (mut waypoints, mut texts, mut special) =
            (head(&[0, 1, 2]), [head(&[0, 2]), String::new()], String::new());
        // The game drops an item's point where it has made its own, and needs it where it has not.
        for point in links
            .nodes()
            .map(|index| points[index])
            .filter(|point| !matches!(point.role, Role::Trigger | Role::Exit))
        {
            waypoints += &entry(point.origin, if point.role == Role::Jump { JUMP_FLAG } else { 0 });
        }
        for (from, to) in links.all_edges().map(|(from, to, _)| (points[from], points[to])) {
            let names = |point: Point| [Some(point.origin), point.alias].into_iter().flatten().map(vector);
            let lines = String::from_iter(
                names(from).flat_map(|from| names(to).map(move |to| format!("{from}*{to}\n"))),
            );
            match (self.game, from.role, to.role) {
                (Game::Xonotic, Role::Jump, _) => {
                    special.extend(lines.lines().map(|line| format!("*{line}\n")))
                }
                (Game::Xonotic, ..) | (_, Role::Spawn | Role::Spare, Role::Spawn | Role::Spare) => {
                    texts[0] += &lines
                }
                _ => texts[1] += &lines,
            }
        }
        texts[1] += &special;
        (waypoints, texts)
    }
}
