//! The spots from which a body can work each button.

use rayon::prelude::*;

use super::crossings::Crossing;
use super::spots::{best_spots, floors_beside, floors_in};
use super::tiles::Tiles;
use crate::body::prove_press;
use crate::geometry::{Vec3, horizontal_distance};
use crate::level::{Activation, FixtureId, Mover, MoverKind};

/// On each floor by a button, so many spots are tried for one that works.
const MAX_TRIES: usize = 6;

/// Each is a leg that ends where it starts.
pub fn find_presses(tiles: &Tiles) -> Vec<(FixtureId, Crossing)> {
    let physics = &tiles.physics.unobstructed();
    let fixtures = &physics.level.fixtures;
    let presses_of = |(id, button): (FixtureId, &Mover)| {
        let mut floors = Vec::new();
        if button.kind == MoverKind::Trigger {
            let reach = button
                .bounds
                .expanded(physics.hull.half_size)
                .shifted(Vec3::NEG_Z * physics.hull.half_size.z);
            floors = floors_in(tiles, reach, |pos| horizontal_distance(pos, button.bounds.center()));
        }
        if floors.is_empty() {
            floors = floors_beside(tiles, button.bounds);
        }
        if button.activation == Activation::Shot {
            let is_worked = |other| fixtures.openers(other).iter().any(|opener| opener.id == id);
            let targets = fixtures.movers().filter(|&(other, mover)| mover.is_remote() && is_worked(other));
            floors.extend(targets.flat_map(|(_, target)| floors_beside(tiles, target.swept)));
        }
        let press_from = |spot| Some((id, Crossing::new(spot, spot, prove_press(physics, id, spot)?)));
        floors
            .iter()
            .filter_map(|floor| best_spots(physics, floor, MAX_TRIES).into_iter().find_map(press_from))
            .collect::<Vec<_>>()
    };
    let is_button = |(_, mover): &(FixtureId, &Mover)| {
        !mover.targets.is_empty()
            && matches!(mover.activation, Activation::Touch | Activation::Use | Activation::Shot)
    };
    let buttons: Vec<_> = fixtures.movers().filter(is_button).collect();
    buttons.into_par_iter().flat_map_iter(presses_of).collect()
}
