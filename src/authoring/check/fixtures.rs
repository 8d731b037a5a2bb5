//! The fixtures that cannot work.

use super::problem::{Problem, ProblemKind};
use crate::body::{FixtureStates, Move};
use crate::geometry::Vec3;
use crate::level::{Fixture, FixtureId, MoverKind};
use crate::nav::access::{Access, Cause};
use crate::nav::mesh::{Crossing, MeshError, MeshOptions};
use crate::waypoints::{Router, RouterOptions};

/// Those that could not be read; and of those that keys describe, the ones that no body can use. A game's own maps have many that
/// are only for show.
pub fn find(router: Router) -> Vec<Problem> {
    let physics = router.physics();
    let fixtures = &physics.level.fixtures;
    let mut faults = fixtures.faults.clone();
    for (id, fixture) in fixtures.all().filter(|(_, fixture)| fixture.label().is_from_keys) {
        let center = fixture.bounds().center();
        if let Some(cause) = why_unusable(router, id, fixture) {
            faults.push((
                center,
                format!(
                    "{} at {} {cause}",
                    fixtures.describe(id),
                    physics.level.frame.format_position(center)
                ),
            ));
        }
    }
    faults
        .into_iter()
        .map(|(pos, message): (Vec3, _)| Problem { kind: ProblemKind::Fixture, message, pos })
        .collect()
}

fn why_unusable(router: Router, id: FixtureId, fixture: Fixture) -> Option<String> {
    let (physics, mesh) = (router.physics(), &router.nav.mesh);
    let class = &physics.class.name;
    let is_needless = |Crossing { leg, seconds }: &Crossing| {
        let options = MeshOptions { max_cost: seconds * physics.class.speed, ..MeshOptions::WALKS };
        let is_ride = matches!(leg.movement, Move::Lift { .. } | Move::Platform { .. });
        is_ride && mesh.path(leg.from, leg.to, &options).is_ok()
    };
    let is_served = |it: &Crossing| physics.fixtures_on(&it.leg).contains(&id) && !is_needless(it);
    let crossings: Vec<_> = mesh.fixture_crossings().filter(is_served).collect();
    let Fixture::Mover(mover) = fixture else {
        let is_unused = crossings.is_empty() && !matches!(fixture, Fixture::Water(_));
        return is_unused.then(|| format!("takes no {class} from one floor to another"));
    };
    // A relay is a button that another sets going.
    let is_only_pressed = physics.level.fixtures.openers(id).is_empty();
    match mover.kind {
        MoverKind::Button
            if !mover.targets.is_empty()
                && is_only_pressed
                && mesh.network.fixtures().presses.iter().all(|it| it.0 != id) =>
        {
            Some(format!("is out of a {class}'s reach from every floor"))
        }
        MoverKind::Button | MoverKind::Trigger | MoverKind::Rotor => None,
        MoverKind::Door | MoverKind::Breakable if crossings.is_empty() => Some(format!(
            "lets no {class} through: the gap that it leaves is too small, it shuts too soon, or there is no floor on both sides"
        )),
        _ if crossings.is_empty() => Some(format!(
            "takes no {class} from one floor to another: it stops too far from them, or its buttons send it off too soon"
        )),
        _ => why_buttons_fail(router, &crossings),
    }
}

/// A door may be meant to open from one side only, so one crossing that its buttons serve is enough.
fn why_buttons_fail(router: Router, crossings: &[Crossing]) -> Option<String> {
    let fixtures = &router.physics().level.fixtures;
    let access = Access { states: &FixtureStates::unlocked(fixtures), team: None, pace: 1.0 };
    let fault = |Crossing { leg, .. }: &Crossing| match router.mesh_route(
        access,
        [leg.from, leg.to],
        &RouterOptions::default(),
        false,
    ) {
        Err(MeshError::Impassable(it))
            if matches!(it.cause, Cause::ButtonOutOfReach(_) | Cause::ButtonTooFar(..)) =>
        {
            Some(it)
        }
        _ => None,
    };
    let faults: Vec<_> = crossings.iter().map(fault).collect::<Option<_>>()?;
    let worst = faults.iter().find(|it| matches!(it.cause, Cause::ButtonTooFar(..))).or(faults.first())?;
    Some(worst.describe_cause(fixtures))
}
