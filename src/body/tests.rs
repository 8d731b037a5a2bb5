use super::moves::{FollowStatus, Leg, LegFollower, Move};
use super::physics::{Body, Intent, Physics};
use super::stand::StandError;
use crate::geometry::{Triangle, Vec2, Vec3};
use crate::testing::{at, block, cluttered, floor, mesh, point_within, quad};

fn physics(parts: &[Vec<Triangle>]) -> Physics {
    crate::testing::physics(mesh(parts))
}

/// Where a body is after pushing along x for three seconds, from (1, 10).
fn run_east(physics: &Physics) -> Body {
    let mut body = Body::standing(at(1.0, 10.0, 0.0));
    for _ in 0..180 {
        physics.step(&mut body, Intent { direction: Vec2::X, speed: 5.0, jump: false, ..Intent::default() });
    }
    body
}

fn ledge(height: f64) -> Vec<Triangle> {
    block(at(5.0, 0.0, 0.0), at(20.0, 20.0, height))
}

fn ramp(from: f64, to: f64, height: f64) -> Vec<Triangle> {
    quad([at(from, 0.0, 0.0), at(to, 0.0, height), at(to, 20.0, height), at(from, 20.0, 0.0)])
}

#[test]
fn a_body_accelerates_to_its_speed_and_no_further() {
    let body = run_east(&physics(&[floor()]));
    assert!((body.velocity.x - 5.0).abs() < 1e-9);
    assert!((15.3..15.9).contains(&body.pos.x), "{}", body.pos);
}

#[test]
fn a_body_walks_up_a_step_but_not_a_higher_one() {
    assert!((run_east(&physics(&[floor(), ledge(0.4)])).pos.z - 0.4).abs() < 1e-6);
    assert!(run_east(&physics(&[floor(), ledge(0.42)])).pos.distance(at(4.7, 10.0, 0.0)) < 0.01);
}

#[test]
fn a_body_walks_up_a_slope_but_not_a_steeper_one() {
    assert!(run_east(&physics(&[floor(), ramp(5.0, 20.0, 15.0)])).pos.z > 5.0);
    assert!(run_east(&physics(&[floor(), ramp(5.0, 15.0, 15.0)])).pos.z < 0.4);
}

#[test]
fn a_body_steps_over_a_sill_under_a_low_lintel() {
    let sill = block(at(5.0, 0.0, 0.0), at(5.3, 20.0, 0.15));
    let lintel = |bottom| block(at(5.0, 0.0, bottom), at(5.3, 20.0, 4.0));
    assert!(run_east(&physics(&[floor(), sill.clone(), lintel(2.0)])).pos.x > 10.0);
    assert!(run_east(&physics(&[floor(), sill, lintel(1.9)])).pos.x < 5.0);
}

#[test]
fn a_body_climbs_a_step_with_a_steep_bevel() {
    assert!(run_east(&physics(&[floor(), ramp(4.82, 5.0, 0.3), ledge(0.3)])).pos.x > 10.0);
}

#[test]
fn a_jump_is_as_high_as_the_formula_says_at_any_tick_rate() {
    let default = physics(&[floor()]);
    for tick in [1.0 / 30.0, 1.0 / 125.0] {
        let physics = Physics::new(default.level.clone(), default.class.clone(), tick);
        let mut body = Body::standing(at(5.0, 5.0, 0.0));
        let mut peak = 0.0_f64;
        for tick_number in 0..200 {
            physics.step(&mut body, Intent { jump: tick_number == 0, ..Intent::default() });
            peak = peak.max(body.pos.z);
        }
        assert!((peak - 4.2 * 4.2 / (2.0 * 9.81)).abs() < 0.005, "{peak}");
        assert!(body.is_grounded && body.pos.z.abs() < 1e-6);
    }
}

#[test]
fn weak_air_control_turns_a_body_that_it_cannot_speed_up() {
    let mut physics = physics(&[floor()]);
    physics.class.air_speed = 0.5;
    let mut body = Body {
        pos: at(2.0, 10.0, 5.0),
        velocity: at(3.0, 0.0, 0.0),
        is_grounded: false,
        is_carried: false,
        is_crouched: false,
        fatigue: 0.0,
    };
    for _ in 0..30 {
        let intent = physics.intent_without_jump(&body, Vec2::new(5.0, 1.0));
        physics.step(&mut body, intent);
    }
    assert!(body.velocity.y > 0.3, "{body:?}");
}

#[test]
fn a_landing_that_is_not_lined_up_with_the_next_leg_ends_in_a_halt() {
    let physics = physics(&[floor()]);
    let leap =
        Leg { from: at(2.0, 10.0, 2.0), to: at(6.0, 10.0, 0.0), movement: Move::Drop { speed_share: 1.0 } };
    let next = Leg { from: leap.to, to: at(12.0, 10.0, 0.0), movement: Move::Walk };
    let passes_with = |velocity| {
        let body = Body { velocity, ..Body::standing(leap.to) };
        let status = LegFollower::new(&physics, &body, leap, Some(&next)).advance(&physics, &body);
        matches!(status, FollowStatus::Done)
    };
    assert!(passes_with(at(5.0, 0.0, 0.0)) && !passes_with(at(3.0, 4.0, 0.0)));
}

#[test]
fn a_sharp_turn_into_a_leap_is_made_from_rest() {
    let physics = physics(&[floor()]);
    let walk = Leg { from: at(2.0, 10.0, 0.0), to: at(6.0, 10.0, 0.0), movement: Move::Walk };
    let speed_into = |to| {
        let leap =
            Leg { from: walk.to, to, movement: Move::Jump { speed_share: 1.0, run_up: 0.0, tucks: false } };
        let mut body = Body::standing(walk.from);
        let mut follower = LegFollower::new(&physics, &body, walk, Some(&leap));
        while let FollowStatus::Going(intent) = follower.advance(&physics, &body) {
            physics.step(&mut body, intent);
        }
        body.velocity.length()
    };
    assert!(speed_into(at(9.0, 10.5, 0.0)) > 4.9 && speed_into(at(6.0, 13.0, 0.0)) < 0.1);
}

/// Where a body ends when it follows some legs as a bot does, running on from each into the next.
fn follow(physics: &Physics, legs: &[Leg]) -> Result<Vec3, Vec3> {
    let mut body = Body::standing(legs[0].from);
    for (index, &leg) in legs.iter().enumerate() {
        let mut follower = LegFollower::new(physics, &body, leg, legs.get(index + 1));
        loop {
            match follower.advance(physics, &body) {
                FollowStatus::Going(intent) if !physics.is_dead(body.pos) => physics.step(&mut body, intent),
                FollowStatus::Done => break,
                _ => return Err(body.pos),
            }
        }
    }
    Ok(body.pos)
}

#[test]
fn a_drop_onto_a_narrow_perch_is_made_as_it_was_proved_whatever_follows() {
    let mut physics = physics(&[floor(), block(at(20.0, 0.0, -3.5), at(20.6, 20.0, -3.0))]);
    physics.class.air_acceleration = 0.2;
    let drop = Move::Drop { speed_share: 1.0 };
    let leap = Leg { from: at(19.0, 10.0, 0.0), to: at(20.31, 10.0, -3.0), movement: drop };
    let onward = Leg { from: leap.to, to: at(20.31, 15.0, -3.0), movement: Move::Walk };
    assert!(follow(&physics, &[leap]).is_ok());
    assert!(follow(&physics, &[leap, onward]).unwrap().distance(onward.to) < 0.01);
}

#[test]
fn a_run_across_a_gap_is_a_drop_unless_the_body_spans_it() {
    for (gap, kind) in [(0.5, "walk"), (1.2, "drop")] {
        let physics = physics(&[floor(), block(at(20.0 + gap, 0.0, -1.0), at(30.0, 20.0, -0.2))]);
        let proof = super::prove_straight(&physics, at(15.0, 10.0, 0.0), at(25.0, 10.0, -0.2));
        assert_eq!(proof.unwrap().movement.kind(), kind);
    }
}

#[test]
fn a_leap_that_a_running_start_would_spoil_is_made_from_rest() {
    let mut physics = physics(&[floor(), block(at(20.0, 0.0, -3.5), at(22.5, 20.0, -3.0))]);
    physics.class.air_acceleration = 0.0;
    let walk = Leg { from: at(10.0, 10.0, 0.0), to: at(20.27, 10.0, 0.0), movement: Move::Walk };
    let leap = Leg { from: walk.to, to: at(21.5, 10.0, -3.0), movement: Move::Drop { speed_share: 1.0 } };
    let running = Body { velocity: at(5.0, 0.0, 0.0), ..Body::standing(walk.to) };
    let status = LegFollower::new(&physics, &running, walk, Some(&leap)).advance(&physics, &running);
    assert!(matches!(status, FollowStatus::Going(intent) if intent.wanted == Some(Vec2::ZERO)));
}

#[test]
fn no_input_drives_a_body_into_a_solid() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let physics = crate::testing::physics(cluttered(&mut random));
        let mut spots = std::iter::repeat_with(|| point_within(&mut random, at(20.0, 20.0, 0.0)));
        let mut body = Body::standing(spots.find_map(|spot| physics.stand(spot).ok()).unwrap());
        for _ in 0..60 {
            let direction =
                (point_within(&mut random, at(20.0, 20.0, 0.0)) - body.pos).truncate().normalize();
            for tick_number in 0..25 {
                let jump = tick_number == 0 && random.bool();
                physics.step(&mut body, Intent { direction, speed: 5.0, jump, ..Intent::default() });
                assert!(physics.level.collision.fits(&physics.hull, body.pos), "{body:?}");
            }
        }
    }
}

#[test]
fn a_spot_too_near_a_wall_moves_out_on_its_own_side() {
    let physics = physics(&[floor(), block(at(10.0, 0.0, 0.0), at(10.05, 20.0, 3.0))]);
    assert!((9.6..=9.702).contains(&physics.stand(at(9.99, 5.0, 0.0)).unwrap().x));
    assert!((10.348..10.45).contains(&physics.stand(at(10.06, 5.0, 0.0)).unwrap().x));
    assert_eq!(physics.stand(at(3.0, 3.0, 2.5)), Ok(at(3.0, 3.0, 0.0)));
    assert_eq!(physics.stand(at(30.0, 3.0, 0.0)), Err(StandError::Outside));
}

#[test]
fn a_jump_soon_after_another_is_weaker() {
    let mut class = physics(&[floor()]).class;
    class.jump_recovery = 1.316;
    // Counter-Strike takes 19% off for each second that is left to recover.
    assert!((class.jump_speed(1.0) / class.jump - 0.81).abs() < 1e-3 && class.jump_speed(0.0) == class.jump);
}
