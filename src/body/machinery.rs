//! What lifts, doors, jump pads, teleporters, ladders and water do to a body.

use std::sync::Arc;

use super::physics::Physics;
use super::{Body, Intent};
use crate::geometry::{Aabb, Contact, Vec3, raised};
use crate::level::{Contents, Drive, Hull, Mover};

/// The share of its swimming speed at which an idle body sinks.
const SINKING: f64 = 0.5;

/// Seconds since each of the level's movers was set going; endless for one at rest.
#[derive(Clone, Default)]
pub struct Phases(Option<Arc<[f64]>>);

impl Phases {
    pub fn are_at_rest(&self) -> bool {
        self.0.is_none()
    }

    pub fn of(&self, mover: usize) -> f64 {
        self.0.as_ref().map_or(f64::INFINITY, |phases| phases[mover])
    }

    /// One tick later. Each body comes with its own physics, which has these phases.
    pub fn next<'a>(
        &self,
        movers: &[Mover],
        tick: f64,
        bodies: impl Iterator<Item = (&'a Physics, Vec3)> + Clone,
    ) -> Self {
        let advance = |(index, mover): (usize, &Mover)| {
            let (phase, cycle) = (self.of(index) + tick, 2.0 * mover.seconds + mover.wait);
            let is_wanted = bodies.clone().any(|(physics, pos)| physics.sets_going(index, pos));
            match mover.drive {
                _ if phase >= cycle => {
                    if is_wanted {
                        0.0
                    } else {
                        f64::INFINITY
                    }
                }
                _ if !is_wanted => phase,
                _ if phase <= mover.seconds + mover.wait => phase.min(mover.seconds),
                Drive::Door(_) => cycle - phase,
                Drive::Lift => phase,
            }
        };
        let phases: Vec<_> = movers.iter().enumerate().map(advance).collect();
        Self(phases.iter().any(|phase| phase.is_finite()).then(|| phases.into()))
    }
}

impl Physics {
    /// The lift that a body stands on.
    pub fn lift_under(&self, pos: Vec3) -> Option<usize> {
        let movers = &self.level.fixtures.movers;
        (0..movers.len()).find(|&index| movers[index].drive == Drive::Lift && self.sets_going(index, pos))
    }

    fn sets_going(&self, index: usize, pos: Vec3) -> bool {
        let mover = &self.level.fixtures.movers[index];
        match mover.drive {
            Drive::Door(range) => mover
                .shape
                .bounds
                .grown(self.hull.half + Vec3::new(range, range, 0.0))
                .contains(self.hull.centre(pos)),
            Drive::Lift => mover.is_over(pos) && self.deck_near(index, pos).is_some(),
        }
    }

    /// Where a body stands on a mover, if that is within a tick's travel of its feet.
    fn deck_near(&self, index: usize, pos: Vec3) -> Option<Vec3> {
        let mover = &self.level.fixtures.movers[index];
        let reach = mover.travel.z.abs() / mover.seconds * self.tick * 1.5 + 4.0 * self.hull.skin;
        let (above, down) = (raised(pos, reach), Vec3::NEG_Z * 2.0 * reach);
        let contact = mover.shape.sweep(&self.hull, above - mover.offset(self.phases.of(index)), down)?;
        (contact.fraction > 0.0 && self.is_floor(&contact)).then(|| above + down * contact.fraction)
    }

    /// Takes a body up or down with the mover under it.
    pub(super) fn ride(&self, body: &mut Body) {
        let moving = (0..self.level.fixtures.movers.len()).filter(|&index| self.phases.of(index).is_finite());
        for deck in moving.filter_map(|index| self.deck_near(index, body.pos)).collect::<Vec<_>>() {
            if deck.z > body.pos.z {
                (body.pos, body.grounded) = (deck, true);
            } else if body.grounded {
                body.pos = self.push(body.pos, deck - body.pos).0;
            }
        }
    }

    /// A sweep with each mover where it now is. One that has closed on a body lets it out.
    pub(super) fn sweep_among_movers(&self, pos: Vec3, motion: Vec3) -> Option<Contact> {
        let hull = Hull { stopped_by: self.hull.stopped_by - Contents::MOVER, ..self.hull };
        let contacts =
            self.level.collision.sweep(&hull, pos, motion).into_iter().chain(self.mover_ahead(pos, motion));
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    pub(super) fn mover_ahead(&self, pos: Vec3, motion: Vec3) -> Option<Contact> {
        let contacts = self.level.fixtures.movers.iter().enumerate().filter_map(|(index, mover)| {
            let own = pos - mover.offset(self.phases.of(index));
            mover.shape.sweep(&self.hull, own, motion).filter(|_| !mover.shape.touches(&self.hull, own))
        });
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// Teleports or throws a body that has touched a trigger.
    pub(super) fn carry(&self, body: &mut Body) {
        let (fixtures, class, pos) = (&self.level.fixtures, &self.class, body.pos);
        let gate = fixtures.teleporters.iter().find(|gate| gate.trigger.touches(&self.hull, pos));
        let teleported = gate.and_then(|gate| {
            let speed = if class.exit_speed > 0.0 { class.exit_speed } else { body.velocity.length() };
            Some((self.room_near(gate.exit).ok()?, (gate.heading * speed).extend(0.0)))
        });
        let thrown = || {
            let pad = fixtures.pads.iter().find(|pad| pad.trigger.touches(&self.hull, pos))?;
            Some((pos, pad.throw(if class.thrown_from_middle { pad.middle } else { pos }, class.gravity)?))
        };
        let moved = teleported.or_else(thrown);
        body.carried = moved.is_some();
        if let Some((pos, velocity)) = moved {
            (body.pos, body.velocity, body.grounded) = (pos, velocity, false);
        }
    }

    /// Whether it is in water that it has to swim in, and can.
    pub fn is_swimming(&self, pos: Vec3) -> bool {
        self.can_swim() && self.hazards(pos).contains(Contents::WATER)
    }

    pub fn can_swim(&self) -> bool {
        self.class.swim_speed > 0.0 && !self.level.fixtures.waters.is_empty()
    }

    pub(super) fn is_on_ladder(&self, pos: Vec3) -> bool {
        let touches = |ladder: &Aabb| ladder.grown(self.hull.half).contains(self.hull.centre(pos));
        self.class.ladder_speed > 0.0 && self.level.fixtures.ladders.iter().any(touches)
    }

    /// Moves a body that a ladder or water holds up. False if neither does.
    pub(super) fn float(&self, body: &mut Body, intent: Intent) -> bool {
        let class = &self.class;
        let top_speed = if intent.rise.is_some() && self.is_on_ladder(body.pos) {
            class.ladder_speed
        } else if !self.is_swimming(body.pos) {
            return false;
        } else if intent.jump && !self.is_swimming(raised(body.pos, class.size() / 4.0)) {
            // A leap out of the water takes the feet a step above its surface.
            body.velocity.z =
                (2.0 * class.gravity * (self.hull.wade + class.step + class.size() / 4.0)).sqrt();
            body.grounded = false;
            return false;
        } else {
            class.swim_speed
        };
        let rise = intent.rise.unwrap_or(-SINKING * top_speed);
        let wished = (intent.direction * intent.speed).extend(rise).clamp_length_max(top_speed);
        body.velocity = body.velocity.move_towards(wished, class.acceleration * class.speed * self.tick);
        body.grounded = false;
        let start = *body;
        if self.slide(body) {
            self.try_step(start, body);
        }
        body.grounded = rise <= 0.0 && self.lowered(body.pos, 0.0).is_some();
        true
    }
}
