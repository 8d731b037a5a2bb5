//! Saving a flight that is going wrong in a game, while there is still time to steer.

use super::context::BotView;
use super::order::Via;
use super::plan::{Plan, PlanEnd};
use crate::body::{Leg, LegFollower, Move};
use crate::geometry::{SortByNumber, Vec3};
use crate::nav::mesh::{LinkKinds, MeshPoint};
use crate::waypoints::{Route, Router, Stage};

/// In body widths, how far from the body other landings are looked for.
const RANGE: f64 = 16.0;
/// So many landings are tried in simulation.
const MAX_TRIES: usize = 8;

/// Gives a plan's flight if that is going to fail. The plan then becomes a drop to another floor, if one is within reach.
pub fn rescue_flight(plan: &mut Plan, bot: &BotView, router: Router) -> Option<Stage> {
    let follower = &plan.corridor.follower;
    if bot.body.is_carried || !follower.is_flight_doomed(bot.physics, bot.body) {
        return None;
    }
    let stage = follower.ahead()[0];
    if let Some(leg) = other_landing(bot, router, [stage.leg.to, plan.route().end()]) {
        *plan =
            Plan::new(Route::along(router.class(), leg.from, [leg]), Via::Navmesh, PlanEnd::Escaped, router);
    }
    Some(stage)
}

/// A drop to the floor that is nearest to `target`, of those that the body can still steer to and that lead on to `goal`.
fn other_landing(bot: &BotView, router: Router, [target, goal]: [Vec3; 2]) -> Option<Leg> {
    let (physics, body, mesh) = (bot.physics, bot.body, &router.nav.mesh);
    let (class, tiles) = (&physics.class, mesh.tiles());
    let landing_on = |MeshPoint { polygon, pos }: MeshPoint| {
        let seconds =
            class.flight_time(body.velocity.z, pos.z - body.pos.z).filter(|&seconds| seconds > 0.0)?;
        let unsteered = (body.pos + body.velocity * seconds).truncate();
        let nearest = tiles.nearest_in(polygon, unsteered).pos;
        let reach = class.air_acceleration * class.air_speed * seconds * seconds / 2.0 + class.size();
        (nearest.truncate().distance(unsteered) <= reach).then_some(nearest)
    };
    let mut landings: Vec<_> =
        tiles.points_near(body.pos.truncate(), RANGE * class.size()).filter_map(landing_on).collect();
    landings.sort_by_number(|landing| landing.distance(target));
    landings.dedup_by(|a, b| a.distance(*b) < class.size());
    let drop_to = |landing| Leg {
        from: body.pos,
        to: physics.away_from_walls(landing, class.size() / 2.0),
        movement: Move::Drop { speed_share: 1.0 },
    };
    landings.into_iter().take(MAX_TRIES).map(drop_to).find(|&leg| {
        LegFollower::new(physics, body, leg, None).would_land(physics, *body)
            && mesh.check_reachable(leg.to, goal, LinkKinds::ALL).is_ok()
    })
}
