//! The entities that carry a body or move aside for it.

use super::Game;
use super::entities::{Entity, LIP, ORIGIN_HEIGHT};
use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::geometry::{Aabb, Convex, Vec2, Vec3, raised};
use crate::level::{Contents, Drive, Fixtures, Mover, Pad, Place, Solid, Teleporter, Volume};

/// A door opens for a body within this.
const DOOR_RANGE: f64 = 60.0;
const LIFT_WAIT: f64 = 1.0;
/// Quake's. Along each axis, no body goes faster than the second.
const GRAVITY: f64 = 800.0;
const TOP_SPEED: f64 = 2000.0;

/// For what an entity does not say; and how far above its target a teleporter puts a player's origin.
struct Usual {
    lift_speed: f64,
    door_speed: f64,
    door_wait: f64,
    exit_height: f64,
}

impl Game {
    fn usual(self) -> Usual {
        match self {
            Self::Quake1 => Usual { lift_speed: 150.0, door_speed: 100.0, door_wait: 3.0, exit_height: 27.0 },
            Self::Quake3 => Usual { lift_speed: 200.0, door_speed: 400.0, door_wait: 2.0, exit_height: 1.0 },
        }
    }
}

pub struct Fitter<'a> {
    entities: &'a [Entity],
    world: &'a [Solid],
    fixtures: Fixtures,
}

impl<'a> Fitter<'a> {
    /// Also gives the entities' solids. `model` gives the bounds and the solids of an entity's model, by its number.
    pub fn fit_all(
        entities: &'a [Entity],
        world: &'a [Solid],
        settings: &LevelSettings,
        mut model: impl FnMut(&'a Entity, i64) -> Result<(Aabb, Vec<Solid>), Flaw>,
    ) -> Result<(Vec<Place>, Fixtures, Vec<Solid>), Flaw> {
        let (mut fitter, mut places, mut fitted) =
            (Self { entities, world, fixtures: Fixtures::default() }, Vec::new(), Vec::new());
        for entity in entities {
            let is_there = entity.is_in_mode(&settings.game_mode);
            places.extend(entity.place()?.filter(|_| is_there || entity.game == Game::Quake3));
            if let Some(index) = entity.model().filter(|_| is_there) {
                let (bounds, solids) = model(entity, index)?;
                fitted.extend(fitter.fit(entity, bounds, solids)?);
            }
        }
        Ok((places, fitter.fixtures, fitted))
    }

    fn is_buried(&self, point: Vec3) -> bool {
        self.world.iter().any(|solid| {
            solid.contents.intersects(Contents::SOLID | Contents::TANGIBLE)
                && solid.overlaps(point, Vec3::ZERO, 0.01)
        })
    }

    /// Gives the entity's solids as the level is to hold them. `model` is its bounds in the file.
    fn fit(&mut self, entity: &Entity, model: Aabb, mut solids: Vec<Solid>) -> Result<Vec<Solid>, Flaw> {
        let Some(shape) = Volume::new(solids.clone()) else { return Ok(solids) };
        let speed = |usual: f64| entity.amount("speed").filter(|&speed| speed > 0.0).unwrap_or(usual);
        let usual = entity.game.usual();
        let (drive, travel, speed, wait) = match entity.class() {
            "trigger_push" if entity.game == Game::Quake1 => {
                let velocity = (entity.direction() * 10.0 * speed(1000.0))
                    .clamp(Vec3::splat(-TOP_SPEED), Vec3::splat(TOP_SPEED));
                let (middle, seconds) = (shape.bounds.centre(), velocity.z.max(0.0) / GRAVITY);
                let target = middle + velocity.with_z(velocity.z / 2.0) * seconds.max(0.1);
                self.fixtures.pads.push(Pad {
                    trigger: shape,
                    middle,
                    target,
                    arc: 0.0,
                    velocity: Some(velocity),
                });
                return Ok(solids);
            }
            "trigger_push" | "trigger_teleport" => {
                solids.retain(|_| entity.target(self.entities).is_some());
                self.fit_trigger(entity, shape)?;
                return Ok(solids);
            }
            "func_plat" => {
                (Drive::Lift, Vec3::Z * entity.lift_height(model), speed(usual.lift_speed), LIFT_WAIT)
            }
            "func_door" => {
                let wait = entity
                    .amount("wait")
                    .map_or(usual.door_wait, |wait| if wait < 0.0 { f64::INFINITY } else { wait });
                (Drive::Door(DOOR_RANGE), entity.door_travel(model), speed(usual.door_speed), wait)
            }
            _ => return Ok(solids),
        };
        if solids.iter().any(Solid::moves)
            && travel.length() > LIP / 8.0
            && (drive != Drive::Lift || travel.z > 0.0)
        {
            let mover = Mover { drive, shape, travel, seconds: travel.length() / speed, wait };
            solids.extend(mover.warning_zone());
            self.fixtures.movers.push(mover);
        } else {
            solids.iter_mut().for_each(Solid::fix);
        }
        Ok(solids)
    }

    fn fit_trigger(&mut self, entity: &Entity, trigger: Volume) -> Result<(), Flaw> {
        let (middle, is_pad) = (trigger.bounds.centre(), entity.class() == "trigger_push");
        let (name, arc) = (entity.get("target").unwrap_or_default(), entity.amount("height").unwrap_or(0.0));
        let cause = match entity.target(self.entities) {
            None if name.is_empty() => "has no target".into(),
            None => format!("has a target, `{name}`, that is missing"),
            Some(target) if self.is_buried(target.origin()?) => {
                format!("has its target, `{name}`, inside a wall")
            }
            Some(target) if is_pad && arc == 0.0 && target.origin()?.z <= middle.z => {
                format!("has its target, `{name}`, no higher than itself")
            }
            Some(target) => {
                let [middle, feet] = [middle, target.origin()?].map(|origin| raised(origin, -ORIGIN_HEIGHT));
                let heading = Vec2::from_angle(target.yaw().to_radians());
                match is_pad {
                    true => {
                        self.fixtures.pads.push(Pad { trigger, middle, target: feet, arc, velocity: None })
                    }
                    false => self.fixtures.teleporters.push(Teleporter {
                        trigger,
                        exit: raised(feet, entity.game.usual().exit_height),
                        heading,
                    }),
                }
                return Ok(());
            }
        };
        let what = if is_pad { "jump pad" } else { "teleporter" };
        self.fixtures.faults.push((
            middle,
            format!("the {what} at {} {cause}, so it gets no link", crate::geometry::Frame::ZUp.show(middle)),
        ));
        Ok(())
    }
}
