//! What the navcells allow, whatever the links do. Explanations set this beside the graph's answer.

use crate::body::{Blocked, Obstacle};
use crate::geometry::Vec3;
use crate::nav::navcells::{Flood, Navcells, RouteEnd, StepKind};
use crate::waypoints::Stage;

/// The best way over the navcells.
pub struct FloorWay {
    pub seconds: f64,
    /// The first ledge on the way that the body cannot really climb.
    pub too_high: Option<Blocked>,
}

/// Within the circle `climb_any`, a centre and a radius, ledges are climbed however high they are.
pub fn floor_way(
    navcells: &Navcells,
    from: Vec3,
    to: Vec3,
    climb_any: Option<(Vec3, f64)>,
) -> Option<FloorWay> {
    let mut flood = Flood::new(navcells, from, RouteEnd::Start);
    if let Some((center, radius)) = climb_any {
        flood = flood.allow_high_ledges(center, radius);
    }
    let trail = flood.find_path(to, f64::INFINITY)?;
    let too_high = trail.array_windows().find_map(|&[(below, _), (above, passage)]| {
        (passage == StepKind::TooHigh)
            .then_some(Blocked { obstacle: Obstacle::Step(above.z - below.z), pos: below })
    });
    let legs = navcells.legs_along(from, &trail, to);
    let seconds =
        legs.into_iter().map(|leg| Stage::unlinked(&navcells.physics.class, leg).cost.seconds()).sum();
    Some(FloorWay { seconds, too_high })
}
