//! The points and links of an export, while they are being chosen.

use petgraph::graphmap::DiGraphMap;

use super::game_bot::Risk;
use crate::geometry::Vec3;

#[derive(Clone, Copy, PartialEq)]
pub enum PointRole {
    Spawn,
    /// A point that is written only if it is needed.
    Optional,
    /// An optional take-off point, in Xonotic.
    Jump,
    /// An optional point that is reached at a crouch, in Xonotic.
    Crouch,
    /// The game makes these four itself. A trigger leads only to its teleporter's exit or its pad's landing.
    Item,
    Trigger,
    Exit,
    Landing,
}

#[derive(Clone, Copy)]
pub struct GamePoint {
    pub origin: Vec3,
    /// Where another engine would put the point.
    pub alias: Option<Vec3>,
    /// Where a body stands at the point. Walks are looked for only between points that have this.
    pub feet: Option<Vec3>,
    pub role: PointRole,
    /// Whether bots must be able to get onto the links from here, even if the point is not written.
    pub is_start: bool,
    pub is_cramped: bool,
    /// Of a landing: whether its pad often throws a bot somewhere else.
    pub is_often_missed: bool,
}

impl GamePoint {
    pub fn new(origin: Vec3, role: PointRole) -> Self {
        Self {
            origin,
            alias: None,
            feet: None,
            role,
            is_start: false,
            is_cramped: false,
            is_often_missed: false,
        }
    }
}

pub type Links = DiGraphMap<usize, Risk>;

#[derive(Default)]
pub struct GameLayout {
    pub points: Vec<GamePoint>,
    /// The nodes are the indices of the points that are still wanted.
    pub links: Links,
}

impl GameLayout {
    pub fn length(&self, from: usize, to: usize) -> f64 {
        self.points[from].origin.distance(self.points[to].origin)
    }
}
