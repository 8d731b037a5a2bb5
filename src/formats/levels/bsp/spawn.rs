//! Spawning a map's entities, by its game's rules, as places, fixtures and solids.

use super::entities::Entity;
use super::rules::{BrushRole, GRAVITY, ORIGIN_HEIGHT, QuakeGame};
use crate::formats::error::ParseError;
use crate::formats::levels::assemble::LevelParts;
use crate::geometry::{Aabb, Convex, Frame, Vec2, Vec3, offset_up};
use crate::level::{Contents, Fixtures, JumpPad, Solid, Teleporter, Volume};

/// The target of a push with little or no rise is where a body is after this many seconds.
const MIN_PUSH_SECONDS: f64 = 0.1;
/// A target is inside a wall once it is this deep, in map units.
const WALL_SKIN: f64 = 0.01;

/// An entity's brush model.
pub struct BrushModel {
    /// As the file stores them.
    pub bounds: Aabb,
    /// Where they are at rest.
    pub solids: Vec<Solid>,
}

pub struct Spawner<'a> {
    pub game: QuakeGame,
    pub entities: &'a [Entity],
    /// The solids of `worldspawn`.
    pub world: Vec<Solid>,
}

impl<'a> Spawner<'a> {
    /// Gives the world with all that the entities add. `read_model` gives an entity's brush model, by the model's index.
    pub fn spawn_all(
        mut self,
        game_mode: &str,
        mut read_model: impl FnMut(&'a Entity, i64, BrushRole) -> Result<BrushModel, ParseError>,
    ) -> Result<LevelParts, ParseError> {
        let mut spawned = LevelParts::default();
        for entity in self.entities {
            let is_in_mode = self.game.is_in_mode(entity, game_mode);
            if let Some(place) = self.game.place(entity)?
                && (is_in_mode || self.game.has_places_of_all_modes())
            {
                spawned.places.push(place);
            }
            if is_in_mode && let Some(index) = entity.model() {
                let mut model = read_model(entity, index, self.game.role(entity, self.entities))?;
                self.add_fixture(entity, &mut model, &mut spawned.fixtures)?;
                spawned.solids.extend(model.solids);
            }
        }
        self.world.extend(spawned.solids);
        Ok(LevelParts { solids: self.world, ..spawned })
    }

    /// Adds the fixture that an entity is, if any, and leaves its model's solids as the level is to hold them.
    fn add_fixture(
        &self,
        entity: &Entity,
        model: &mut BrushModel,
        fixtures: &mut Fixtures,
    ) -> Result<(), ParseError> {
        let solids = &mut model.solids;
        let Some(shape) = Volume::new(solids.clone()) else { return Ok(()) };
        match entity.classname() {
            "trigger_push" if let Some(velocity) = self.game.push_velocity(entity) => {
                let center = shape.bounds.center();
                let seconds_to_apex = velocity.z.max(0.0) / GRAVITY;
                let target =
                    center + velocity.with_z(velocity.z / 2.0) * seconds_to_apex.max(MIN_PUSH_SECONDS);
                let velocity = Some(velocity);
                fixtures.pads.push(JumpPad { trigger: shape, center, target, arc: 0.0, velocity });
            }
            "trigger_push" | "trigger_teleport" => {
                if entity.target(self.entities).is_none() {
                    solids.clear();
                }
                self.add_targeted_trigger(entity, shape, fixtures)?;
            }
            "func_plat" | "func_door" => {
                if solids.iter().any(Solid::is_mover)
                    && let Some(mover) = self.game.mover(entity, model.bounds, shape)
                {
                    solids.extend(mover.hazard_volume());
                    fixtures.movers.push(mover);
                } else {
                    for solid in solids {
                        solid.make_static();
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds a jump pad or a teleporter, or else a fault that says what is wrong with its target.
    fn add_targeted_trigger(
        &self,
        entity: &Entity,
        trigger: Volume,
        fixtures: &mut Fixtures,
    ) -> Result<(), ParseError> {
        let center = trigger.bounds.center();
        let is_pad = entity.classname() == "trigger_push";
        let name = entity.get("target").unwrap_or_default();
        let arc = entity.number("height").unwrap_or(0.0);
        let cause = match entity.target(self.entities) {
            None if name.is_empty() => "has no target".into(),
            None => format!("has a target, `{name}`, that is missing"),
            Some(target) if self.is_in_wall(target.origin()?) => {
                format!("has its target, `{name}`, inside a wall")
            }
            Some(target) if is_pad && arc == 0.0 && target.origin()?.z <= center.z => {
                format!("has its target, `{name}`, no higher than itself")
            }
            Some(target) => {
                let feet = offset_up(target.origin()?, -ORIGIN_HEIGHT);
                if is_pad {
                    let center = offset_up(center, -ORIGIN_HEIGHT);
                    fixtures.pads.push(JumpPad { trigger, center, target: feet, arc, velocity: None });
                } else {
                    let exit = offset_up(feet, self.game.teleport_exit_height());
                    let heading = Vec2::from_angle(target.yaw().to_radians());
                    fixtures.teleporters.push(Teleporter { trigger, exit, heading });
                }
                return Ok(());
            }
        };
        let what = if is_pad { "jump pad" } else { "teleporter" };
        let message =
            format!("the {what} at {} {cause}, so it gets no link", Frame::ZUp.format_position(center));
        fixtures.faults.push((center, message));
        Ok(())
    }

    fn is_in_wall(&self, point: Vec3) -> bool {
        self.world.iter().any(|solid| {
            solid.contents.intersects(Contents::SOLID | Contents::TANGIBLE)
                && solid.overlaps(point, Vec3::ZERO, WALL_SKIN)
        })
    }
}
