//! Making jump pads and teleporters of entities.

use super::entities::Entity;
use super::rules::{Rules, UnaimedPads};
use crate::formats::error::ParseError;
use crate::geometry::{Convex, Frame, Vec2, Vec3, offset_up};
use crate::level::{Contents, Fixtures, JumpPad, Launch, Solid, Teleporter, Volume};

/// Quake's limit on a body's speed along each axis.
const MAX_VELOCITY: f64 = 2000.0;
const PUSH_SPEED: f64 = 1000.0;
/// The target of a push with little or no rise is where a body is after this many seconds.
const MIN_PUSH_SECONDS: f64 = 0.1;
/// A target is inside a wall once it is this deep, in map units.
const WALL_SKIN: f64 = 0.01;

pub struct Triggers<'a> {
    pub rules: &'a Rules,
    pub entities: &'a [Entity],
    /// The solids of `worldspawn`.
    pub world: &'a [Solid],
    pub gravity: f64,
}

impl Triggers<'_> {
    /// Adds the pad or the teleporter that an entity is, or else a fault that says what is wrong with its target. Gives the
    /// hazard that its volume is to routes, if it is one.
    pub fn add(
        &self,
        entity: &Entity,
        trigger: Volume,
        fixtures: &mut Fixtures,
    ) -> Result<Option<Contents>, ParseError> {
        let center = trigger.bounds.center();
        let effects = entity.signals(self.entities).into_iter().map(|(effect, _)| effect);
        let mut effects =
            effects.filter(|effect| ["target_teleporter", "target_push"].contains(&effect.classname()));
        // A general trigger does what its target does, from where that is.
        let (source, start) = match entity.classname() {
            "trigger_push" | "trigger_teleport" => (entity, center),
            _ if let Some(effect) = effects.next() => (effect, effect.origin()?),
            _ => return Ok(None),
        };
        let is_pad = source.classname().ends_with("push");
        let hazard = if is_pad { Contents::PAD } else { Contents::TELEPORTER };
        let name = source.get("target").unwrap_or_default();
        let target = source.target(self.entities).filter(|_| !is_pad || self.rules.has_aimed_pads);
        let arc =
            source.number("height").filter(|_| self.rules.unaimed_pads == UnaimedPads::Throw).unwrap_or(0.0);
        let speed = source.nonzero("speed").unwrap_or(PUSH_SPEED);
        let label = entity.label();
        let cause = match target {
            None if is_pad
                && (source.index != entity.index || self.rules.unaimed_pads != UnaimedPads::DoNothing)
                && (name.is_empty() || !self.rules.has_aimed_pads) =>
            {
                let is_push = self.rules.unaimed_pads == UnaimedPads::Push;
                let speed = if source.index == entity.index && !is_push { 10.0 * speed } else { speed };
                let velocity =
                    (source.direction() * speed).clamp(Vec3::splat(-MAX_VELOCITY), Vec3::splat(MAX_VELOCITY));
                let seconds_to_apex = velocity.z.max(0.0) / self.gravity;
                let target =
                    center + velocity.with_z(velocity.z / 2.0) * seconds_to_apex.max(MIN_PUSH_SECONDS);
                fixtures.pads.push(JumpPad {
                    label,
                    trigger,
                    center,
                    target,
                    arc: 0.0,
                    launch: if is_push { Launch::Push(velocity) } else { Launch::Fixed(velocity) },
                });
                return Ok(Some(hazard));
            }
            None if name.is_empty() => "has no target".into(),
            None => format!("has a target, `{name}`, that is missing"),
            Some(target) if self.is_in_wall(target.origin()?) => {
                format!("has its target, `{name}`, inside a wall")
            }
            Some(target) if is_pad && arc == 0.0 && target.origin()?.z <= start.z => {
                format!("has its target, `{name}`, no higher than itself")
            }
            Some(target) => {
                let feet = offset_up(target.origin()?, -self.rules.origin_height);
                if is_pad {
                    let center = offset_up(start, -self.rules.origin_height);
                    fixtures.pads.push(JumpPad {
                        label,
                        trigger,
                        center,
                        target: feet,
                        arc,
                        launch: Launch::Aimed,
                    });
                } else {
                    let exit = offset_up(feet, self.rules.exit_height);
                    let heading = if self.rules.is_exit_at_rest {
                        Vec2::ZERO
                    } else {
                        Vec2::from_angle(target.yaw().to_radians())
                    };
                    fixtures.teleporters.push(Teleporter { label, trigger, exit, heading });
                }
                return Ok(Some(hazard));
            }
        };
        let what = if is_pad { "jump pad" } else { "teleporter" };
        let message =
            format!("the {what} at {} {cause}, so it gets no link", Frame::ZUp.format_position(center));
        fixtures.faults.push((center, message));
        Ok(target.map(|_| hazard))
    }

    fn is_in_wall(&self, point: Vec3) -> bool {
        self.world.iter().any(|solid| {
            solid.contents.intersects(Contents::SOLID | Contents::TANGIBLE)
                && solid.overlaps(point, Vec3::ZERO, WALL_SKIN)
        })
    }
}
