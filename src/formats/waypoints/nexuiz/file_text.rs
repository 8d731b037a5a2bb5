//! The text of the game's three files.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::flags::{CROUCH, JUMP, SPECIAL, xonotic_flags};
use super::game::{Game, ORIGIN_HEIGHT};
use super::layout::{GameLayout, GamePoint, PointRole};
use crate::geometry::{Vec3, offset_up};
use crate::waypoints::{Graph, Waypoint};

const VERSION_LINE: &str = "//WAYPOINT_VERSION 1.04\n";
/// Both games reject a cache with a line that is no link, and make their own. They would accept an empty
/// cache, and Xonotic one with only `//` lines. With no file they would use the cache in the map's archive.
const REJECTED_CACHE: &str = "# No links: the game makes its own.\n";

#[derive(Default)]
pub struct GameFiles {
    pub waypoints: String,
    pub cache: String,
    pub hardwired: String,
}

impl GameFiles {
    pub fn from_layout(layout: &GameLayout, game: Game) -> Self {
        let mut files = Self::default();
        for point in layout.links.nodes().map(|index| layout.points[index]) {
            if let Some(flags) = written_flags(point.role, game) {
                files.waypoints += &entry(point.origin, flags);
            }
        }
        let names = |point: GamePoint| [point.origin].into_iter().chain(point.alias);
        for (from, to, _) in layout.links.all_edges() {
            let (from, to) = (layout.points[from], layout.points[to]);
            let lines = names(from).flat_map(|from| names(to).map(move |to| link_line(from, to)));
            match (game, from.role, to.role) {
                (Game::Xonotic, PointRole::Jump, _) => files.hardwired.extend(lines.map(special)),
                (Game::Xonotic, ..)
                | (_, PointRole::Spawn | PointRole::Optional, PointRole::Spawn | PointRole::Optional) => {
                    files.cache.extend(lines)
                }
                // In Nexuiz, one line that names no waypoint spoils the whole cache.
                _ => files.hardwired.extend(lines),
            }
        }
        files.with_headers(game)
    }

    /// For when there is no level. The game links the points itself, but for those with flags: it makes no
    /// links out of a jump waypoint, and only very short ones to a crouch waypoint.
    pub fn from_points(graph: &Graph, game: Game) -> Self {
        let flags =
            |waypoint: &Waypoint| if game == Game::Xonotic { xonotic_flags(graph, waypoint) } else { 0 };
        let origin = |waypoint: &Waypoint| offset_up(waypoint.pos, ORIGIN_HEIGHT + 0.1);
        let mut files = Self::default();
        for from in graph.waypoints() {
            files.waypoints += &entry(origin(from), flags(from));
            for to in graph.links_from(from.id).into_iter().filter_map(|(to, _)| graph.get(to)) {
                let line = link_line(origin(from), origin(to));
                if flags(from) & SPECIAL != 0 {
                    files.hardwired += &special(line);
                } else if (flags(from) ^ flags(to)) & CROUCH != 0 {
                    files.hardwired += &line;
                }
            }
        }
        Self { cache: REJECTED_CACHE.into(), ..files.with_headers(game) }
    }

    fn with_headers(mut self, game: Game) -> Self {
        if game == Game::Xonotic {
            let time = self.time_line();
            self.waypoints.insert_str(0, &format!("{VERSION_LINE}//WAYPOINT_SYMMETRY 0\n{time}"));
            self.cache.insert_str(0, &format!("{VERSION_LINE}{time}"));
        }
        self
    }

    /// Xonotic trusts any cache whose time is that of the waypoints, such as one that it saved for an earlier
    /// export. So the time is a hash of the files: it changes with them, and the same graph gives the same files.
    fn time_line(&self) -> String {
        let mut hasher = DefaultHasher::new();
        [&self.waypoints, &self.cache, &self.hardwired].hash(&mut hasher);
        let [month, day, hour, minute, second, ..] = hasher.finish().to_le_bytes();
        let date = format!("2000-{:02}-{:02}", 1 + month % 12, 1 + day % 28);
        format!("//WAYPOINT_TIME {date} {:02}:{:02}:{:02}\n", hour % 24, minute % 60, second % 60)
    }
}

/// `None` for a point that is left to the game. The game drops a written point where it has made its own.
fn written_flags(role: PointRole, game: Game) -> Option<u32> {
    match role {
        PointRole::Trigger | PointRole::Exit => None,
        // Xonotic takes a link out of a pad's box as the pad's landing, so the links hold wherever its own is.
        PointRole::Landing => (game == Game::Xonotic).then_some(0),
        PointRole::Jump => Some(JUMP),
        PointRole::Crouch => Some(CROUCH),
        PointRole::Spawn | PointRole::Optional | PointRole::Item => Some(0),
    }
}

fn format_vector(Vec3 { x, y, z }: Vec3) -> String {
    format!("'{x:5.1} {y:5.1} {z:5.1}'")
}

fn entry(origin: Vec3, flags: u32) -> String {
    format!("{0}\n{0}\n{flags}\n", format_vector(origin))
}

fn link_line(from: Vec3, to: Vec3) -> String {
    format!("{}*{}\n", format_vector(from), format_vector(to))
}

fn special(line: String) -> String {
    format!("*{line}")
}
