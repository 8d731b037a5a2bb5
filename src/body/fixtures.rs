//! What lifts, doors, jump pads, teleporters, ladders and water do to a body.

use super::physics::{Body, Intent, MoverTimes, Physics};
use crate::geometry::{Aabb, Contact, Vec3, offset_up};
use crate::level::{Contents, Hull, Mover, MoverKind};

/// The share of its swimming speed at which an idle body sinks.
const SINK_SHARE: f64 = 0.5;

impl MoverTimes {
    /// The times one tick later. Each body comes with its own physics, which holds the present times.
    pub fn next<'a>(
        &self,
        movers: &[Mover],
        tick: f64,
        bodies: impl Iterator<Item = (&'a Physics, Vec3)> + Clone,
    ) -> Self {
        let advance = |(index, mover): (usize, &Mover)| {
            let time = self.elapsed(index) + tick;
            let cycle = 2.0 * mover.travel_time + mover.wait_time;
            // A body that has stepped off a raised lift, but still overhangs it, must not keep it from coming back for others.
            let is_raised = mover.kind == MoverKind::Lift && (mover.travel_time..cycle).contains(&time);
            let is_triggered = bodies.clone().any(|(physics, pos)| {
                physics.sets_going(index, pos) && !(is_raised && physics.is_on_fixed_floor(pos))
            });
            if !is_triggered {
                return if time >= cycle { f64::INFINITY } else { time };
            }
            match mover.kind {
                _ if time >= cycle => 0.0,
                // The wait at the far end starts again.
                _ if time <= mover.travel_time + mover.wait_time => time.min(mover.travel_time),
                // A closing door opens again, but a lift goes all the way back.
                MoverKind::Door(_) => cycle - time,
                MoverKind::Lift => time,
            }
        };
        let times: Vec<_> = movers.iter().enumerate().map(advance).collect();
        Self(times.iter().any(|time| time.is_finite()).then(|| times.into()))
    }
}

impl Physics {
    /// The index among the level's movers of the lift that a body stands on.
    pub fn lift_under(&self, pos: Vec3) -> Option<usize> {
        let movers = &self.level.fixtures.movers;
        (0..movers.len()).find(|&index| movers[index].kind == MoverKind::Lift && self.sets_going(index, pos))
    }

    /// Whether a mover that is not at rest may touch a body, or be taken from under it.
    #[inline]
    pub fn is_by_moving_mover(&self, pos: Vec3) -> bool {
        let Some(times) = &self.mover_times.0 else { return false };
        let reach = self.hull.half_size + self.class.size() / 4.0;
        self.level.fixtures.movers.iter().zip(times.iter()).any(|(mover, time)| {
            let Aabb { min, max } = mover.shape.bounds;
            let swept = Aabb { min: min.min(min + mover.travel), max: max.max(max + mover.travel) };
            time.is_finite() && swept.expanded(reach).contains(self.hull.center(pos))
        })
    }

    /// Whether a body stands on a mover that is not at rest.
    pub fn is_carried_by_mover(&self, pos: Vec3) -> bool {
        let mut movers = 0..self.level.fixtures.movers.len();
        movers
            .any(|index| self.mover_times.elapsed(index).is_finite() && self.deck_near(index, pos).is_some())
    }

    /// Whether a body at `pos` sets a mover going.
    fn sets_going(&self, index: usize, pos: Vec3) -> bool {
        let mover = &self.level.fixtures.movers[index];
        match mover.kind {
            MoverKind::Door(range) => {
                let reach = self.hull.half_size + Vec3::new(range, range, 0.0);
                mover.shape.bounds.expanded(reach).contains(self.hull.center(pos))
            }
            MoverKind::Lift => mover.contains_xy(pos) && self.deck_near(index, pos).is_some(),
        }
    }

    fn is_on_fixed_floor(&self, pos: Vec3) -> bool {
        let hull = Hull { stopped_by: self.hull.stopped_by - Contents::MOVER, ..self.hull };
        self.level
            .collision
            .sweep(&hull, pos, Vec3::NEG_Z * (self.class.step + 2.0 * hull.skin))
            .is_some_and(|it| self.is_floor(&it))
    }

    /// Where a body stands on a mover, if that is within a tick's travel of its feet.
    fn deck_near(&self, index: usize, pos: Vec3) -> Option<Vec3> {
        let mover = &self.level.fixtures.movers[index];
        let reach = mover.travel.z.abs() / mover.travel_time * self.tick * 1.5 + 4.0 * self.hull.skin;
        let above = offset_up(pos, reach);
        let down = Vec3::NEG_Z * 2.0 * reach;
        let contact =
            mover.shape.sweep(&self.hull, above - mover.offset(self.mover_times.elapsed(index)), down)?;
        (contact.fraction > 0.0 && self.is_floor(&contact)).then(|| above + down * contact.fraction)
    }

    /// Takes a body up or down with the mover under it.
    pub(super) fn ride_movers(&self, body: &mut Body) {
        let moving = (0..self.level.fixtures.movers.len())
            .filter(|&index| self.mover_times.elapsed(index).is_finite());
        for deck in moving.filter_map(|index| self.deck_near(index, body.pos)).collect::<Vec<_>>() {
            if deck.z > body.pos.z {
                body.pos = deck;
                body.is_grounded = true;
            } else if body.is_grounded {
                body.pos = self.sweep(body.pos, deck - body.pos).0;
            }
        }
    }

    /// A sweep with each mover where it now is. A mover that has closed on a body lets it out.
    pub(super) fn sweep_among_movers(&self, pos: Vec3, motion: Vec3) -> Option<Contact> {
        let hull = Hull { stopped_by: self.hull.stopped_by - Contents::MOVER, ..self.hull };
        let contacts =
            self.level.collision.sweep(&hull, pos, motion).into_iter().chain(self.sweep_movers(pos, motion));
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// A sweep against the movers alone.
    pub(super) fn sweep_movers(&self, pos: Vec3, motion: Vec3) -> Option<Contact> {
        let contacts = self.level.fixtures.movers.iter().enumerate().filter_map(|(index, mover)| {
            let relative = pos - mover.offset(self.mover_times.elapsed(index));
            let contact = mover.shape.sweep(&self.hull, relative, motion)?;
            if mover.shape.touches(&self.hull, relative) { None } else { Some(contact) }
        });
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// Teleports or throws a body that has touched a trigger.
    pub(super) fn apply_triggers(&self, body: &mut Body) {
        let Self { level, class, hull, .. } = self;
        let thrown = |pos, velocity| Body { pos, velocity, is_grounded: false, is_carried: true };
        if let Some(teleporter) =
            level.fixtures.teleporters.iter().find(|each| each.trigger.touches(hull, body.pos))
            // A body that an obstruction kept from the exit would be left in the trigger, where none can stand.
            && let Ok(exit) =
                self.nearest_fit(teleporter.exit).or_else(|_| self.unobstructed().nearest_fit(teleporter.exit))
        {
            let speed = if class.exit_speed > 0.0 { class.exit_speed } else { body.velocity.length() };
            *body = thrown(exit, (teleporter.heading * speed).extend(0.0));
        } else if let Some(pad) = level.fixtures.pads.iter().find(|pad| pad.trigger.touches(hull, body.pos))
            && let Some(velocity) = pad
                .launch_velocity(if class.thrown_from_middle { pad.center } else { body.pos }, class.gravity)
        {
            *body = thrown(body.pos, velocity);
        } else {
            body.is_carried = false;
        }
    }

    /// Where a leg through a teleporter comes out.
    pub fn teleporter_exit(&self, aim_point: Vec3) -> Option<Vec3> {
        let distance = |bounds: Aabb| aim_point.distance(aim_point.clamp(bounds.min, bounds.max)).to_bits();
        let teleporters = self.level.fixtures.teleporters.iter();
        teleporters.min_by_key(|each| distance(each.trigger.bounds)).map(|each| each.exit)
    }

    /// Whether a body is in water too deep to wade, and can swim.
    pub fn is_swimming(&self, pos: Vec3) -> bool {
        self.can_swim() && self.hazards(pos).contains(Contents::WATER)
    }

    pub fn can_swim(&self) -> bool {
        self.class.swim_speed > 0.0 && !self.level.fixtures.waters.is_empty()
    }

    pub(super) fn is_on_ladder(&self, pos: Vec3) -> bool {
        let touches = |ladder: &Aabb| ladder.expanded(self.hull.half_size).contains(self.hull.center(pos));
        self.class.ladder_speed > 0.0 && self.level.fixtures.ladders.iter().any(touches)
    }

    /// Moves a body that a ladder or water holds up. False if neither does.
    pub(super) fn climb_or_swim(&self, body: &mut Body, intent: Intent) -> bool {
        let class = &self.class;
        let max_speed = if intent.rise.is_some() && self.is_on_ladder(body.pos) {
            class.ladder_speed
        } else if !self.is_swimming(body.pos) {
            return false;
        } else if intent.jump && !self.is_swimming(offset_up(body.pos, class.size() / 4.0)) {
            // A leap out of the water takes the feet a step above its surface.
            body.velocity.z =
                (2.0 * class.gravity * (self.hull.wade_depth + class.step + class.size() / 4.0)).sqrt();
            body.is_grounded = false;
            return false;
        } else {
            class.swim_speed
        };
        let rise = intent.rise.unwrap_or(-SINK_SHARE * max_speed);
        let wished = (intent.direction * intent.speed).extend(rise).clamp_length_max(max_speed);
        body.velocity = body.velocity.move_towards(wished, class.acceleration * class.speed * self.tick);
        body.is_grounded = false;
        let start = *body;
        if self.slide(body) {
            self.try_step(start, body);
        }
        body.is_grounded = rise <= 0.0 && self.floor_below(body.pos, 0.0).is_some();
        true
    }
}
