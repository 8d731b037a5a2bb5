//! The shape of a route for those outside. `--json` and Lua both give this.

use serde::Serialize;

use crate::geometry::Frame;
use crate::waypoints::Route;

#[derive(Serialize)]
pub struct RouteReport {
    pub length: f64,
    /// Seconds.
    pub cost: f64,
    /// In the level's own axes.
    pub points: Vec<[f64; 3]>,
    pub ids: Vec<u32>,
    /// How each point is left for the next.
    pub kinds: Vec<&'static str>,
}

impl RouteReport {
    pub fn new(route: &Route, frame: Frame) -> Self {
        Self {
            length: route.length(),
            cost: route.seconds(),
            points: route.points().into_iter().map(|point| frame.outward(point)).collect(),
            ids: route.ids.iter().map(|id| id.0).collect(),
            kinds: route.stages.iter().map(|stage| stage.leg.by.kind()).collect(),
        }
    }
}
