//! Spawning a map's entities, by its game's rules, as places, fixtures and solids.

use super::entities::Entity;
use super::motions::{Mechanism, mechanism};
use super::movers::{Leaf, make_movers};
use super::places::place;
use super::rules::{BrushRole, GRAVITY, Rules};
use super::triggers::Triggers;
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::levels::assemble::LevelParts;
use crate::formats::levels::fixtures::Object;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Contents, Hurt, MoverKind, Solid, Volume};

/// Seconds that a trigger takes to send its signal, and waits before it sends another, unless it says.
const TRIGGER_SECONDS: f64 = 0.01;
const TRIGGER_WAIT: f64 = 0.5;

/// What a format's reader knows of the entities' brush models.
pub trait Models {
    /// As the file has them.
    fn bounds(&self, index: i64) -> Result<Aabb, ParseError>;

    fn solids(
        &mut self,
        index: i64,
        entity: &Entity,
        role: BrushRole,
        offset: Vec3,
    ) -> Result<Vec<Solid>, ParseError>;
}

/// The gravity that a map sets for itself.
pub fn own_gravity(entities: &[Entity], rules: &Rules) -> Option<f64> {
    entities
        .first()?
        .number("gravity")
        .filter(|&gravity| rules.has_world_gravity && gravity >= 1.0 && gravity != GRAVITY)
}

/// Gives the `world`'s solids with all that the entities add.
pub fn spawn_all(
    entities: &[Entity],
    mut world: Vec<Solid>,
    models: &mut impl Models,
    rules: &Rules,
    settings: &LevelSettings,
) -> Result<LevelParts, ParseError> {
    let mut parts = LevelParts { has_exact_ladders: rules.has_exact_triggers, ..LevelParts::default() };
    let gravity = own_gravity(entities, rules).unwrap_or(GRAVITY);
    let triggers = Triggers { rules, entities, world: &world, gravity };
    let mut leaves = Vec::new();
    for entity in entities.iter().filter(|entity| rules.is_in_mode(entity, &settings.game_mode)) {
        let shape = |origin| match entity.model() {
            Some(index) => {
                models.solids(index, entity, BrushRole::Trigger(Contents::TRIGGER), origin).map(Volume::new)
            }
            None => Ok(None),
        };
        parts.places.extend(place(entity, shape, entities, rules)?);
        let Some(index) = entity.model() else { continue };
        let mechanism = mechanism(entity, models.bounds(index)?, entities, rules)?;
        let model = entity.get("model").unwrap_or_default();
        if let Some(object) =
            Object::configured(&[entity.classname(), model, entity.name().unwrap_or(model)], settings)
        {
            let solids = models.solids(index, entity, BrushRole::Mover, mechanism.rest)?;
            parts.objects.push(Object {
                solids,
                origin: Some(mechanism.rest),
                model: Some(model.into()),
                ..object
            });
            continue;
        }
        let role = match (rules.role)(rules, entity, entities) {
            BrushRole::Mover if mechanism.motion.is_none() => BrushRole::Solid,
            role => role,
        };
        let mut solids = models.solids(index, entity, role, mechanism.rest)?;
        // The config may have given some of the solids other contents.
        let own = if let BrushRole::Trigger(contents) = role { contents } else { Contents::MOVER };
        let is_own = |solid: &mut Solid| {
            solid.contents.contains(own)
                && !(Contents::LADDER | Contents::DEADLY | Contents::WATER).contains(own)
        };
        match Volume::new(solids.extract_if(.., is_own).collect()) {
            None => {}
            Some(shape) if role == BrushRole::Mover => {
                leaves.push(Leaf { entity, shape: mechanism.turned_to_rest(shape), mechanism });
            }
            Some(shape) if own == Contents::HURTING => {
                let interval =
                    if entity.has_spawnflag(rules.slow_hurt_flag) { 1.0 } else { rules.hurt_interval };
                solids.extend(shape.solids.clone());
                parts.fixtures.hurts.push(Hurt { shape, damage: rules.damage(entity), interval });
            }
            Some(shape) => {
                if let Some(hazard) = triggers.add(entity, shape.clone(), &mut parts.fixtures)? {
                    solids.extend(shape.solids.iter().map(|solid| solid.with_contents(hazard)));
                } else if own == Contents::TRIGGER {
                    leaves.push(Leaf { entity, mechanism: trigger_mechanism(entity, mechanism), shape });
                }
            }
        }
        parts.solids.extend(solids);
    }
    parts.fixtures.movers = make_movers(leaves, entities, rules);
    let keep_out = world.iter().filter(|solid| solid.contents.contains(Contents::HURTING));
    let shapes = keep_out.filter_map(|solid| Volume::new(vec![solid.clone()]));
    parts.fixtures.hurts.extend(shapes.map(|shape| Hurt { shape, damage: 0.0, interval: 1.0 }));
    world.append(&mut parts.solids);
    Ok(LevelParts { solids: world, ..parts })
}

fn trigger_mechanism(trigger: &Entity, fixed: Mechanism) -> Mechanism {
    let wait = trigger.nonzero("wait").unwrap_or(TRIGGER_WAIT);
    let is_once = wait < 0.0 || trigger.classname() == "trigger_once";
    Mechanism {
        kind: MoverKind::Trigger,
        travel_time: TRIGGER_SECONDS,
        wait_time: if is_once { f64::INFINITY } else { wait },
        ..fixed
    }
}
