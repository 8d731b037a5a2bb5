//! Putting up and moving obstructions, and painting the ground.

use std::sync::Arc;

use serde::Deserialize;

use super::checks::{self, Point};
use crate::app::error::Error;
use crate::app::session::Session;
use crate::geometry::{Footprint, Vec2};
use crate::level::{self, ObstructionId, Obstructions, Paint};
use crate::world::World;

pub const VALID_COSTS: &str = "from 0.001 to 1e6, where plain ground is 1 (grid.obstruct closes ground)";

/// An obstruction to be put up, on the floor under its position.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Obstruction {
    pos: Point,
    width: Option<f64>,
    depth: Option<f64>,
    #[serde(default)]
    angle: f64,
    radius: Option<f64>,
    height: Option<f64>,
    #[serde(default)]
    blocks_sight: bool,
}

impl Obstruction {
    /// A round obstruction.
    pub fn circle(pos: Point, radius: f64) -> Self {
        Self { pos, radius: Some(radius), ..Self::default() }
    }

    /// A rectangle that is turned by `angle` degrees.
    pub fn rectangle(pos: Point, width: f64, depth: f64, angle: f64) -> Self {
        Self { pos, width: Some(width), depth: Some(depth), angle, ..Self::default() }
    }

    /// Sets its height. By default it is as tall as the world's own class.
    pub fn height(self, height: f64) -> Self {
        Self { height: Some(height), ..self }
    }

    /// Sets whether it blocks sight as well as movement.
    pub fn blocks_sight(self, blocks_sight: bool) -> Self {
        Self { blocks_sight, ..self }
    }
}

/// What a request would put up. `zone` is the room's zone that it is in, where its height leaves that open.
pub fn site(world: &World, request: Obstruction, zone: Option<u32>) -> Result<level::Obstruction, Error> {
    let Obstruction { pos, width, depth, angle, radius, height, blocks_sight } = request;
    let pos = checks::position("pos", pos, world.level.frame)?;
    check_angle(angle)?;
    for (name, length) in [("width", width), ("depth", depth), ("radius", radius), ("height", height)] {
        checks::length(name, length)?;
    }
    let footprint = match (width, depth, radius) {
        (Some(width), Some(depth), None) => {
            Footprint::rectangle(pos.truncate(), Vec2::new(width, depth), angle.to_radians())
        }
        (None, None, Some(radius)) => Footprint::circle(pos.truncate(), radius),
        _ => {
            return Err(Error::InvalidRequest(
                "the site needs either a `width` and a `depth`, or a `radius`".into(),
            ));
        }
    };
    let mut site = world.new_obstruction(footprint, pos.z, height);
    site.blocks_sight = blocks_sight;
    site.zone = zone.filter(|_| world.level.has_drawn_zones());
    Ok(site)
}

pub fn obstruct(world: &mut World, site: level::Obstruction) -> Result<Arc<level::Obstruction>, Error> {
    let (count, noun) = match site.paint {
        Some(_) => (world.level.paints.len(), "paints"),
        None => (world.level.obstructions().len(), "obstructions"),
    };
    if count >= Obstructions::MAX_COUNT {
        return Err(Error::Limit(format!("a level holds at most {} {noun}", Obstructions::MAX_COUNT)));
    }
    let obstruction = Arc::new(site);
    world.obstruct(obstruction.clone());
    Ok(obstruction)
}

/// Moves an obstruction or a paint to the floor under `pos`. With an `angle`, in degrees, a rectangle is turned to that.
pub fn relocate(
    world: &mut World,
    id: ObstructionId,
    pos: Point,
    angle: Option<f64>,
) -> Result<Arc<level::Obstruction>, Error> {
    let pos = checks::position("pos", pos, world.level.frame)?;
    angle.map(check_angle).transpose()?;
    let old = world.obstruction(id).ok_or(Error::UnknownObstruction(id))?;
    let footprint = old.footprint.moved(pos.truncate(), angle.map(f64::to_radians));
    let ground = world.classes[0].nav.ground_heights(&footprint, pos.z);
    // A game may report a parked cart in every frame.
    if footprint == old.footprint && ground == old.ground {
        return Ok(old);
    }
    let moved = Arc::new(old.moved(footprint, ground));
    world.move_obstruction(moved.clone());
    Ok(moved)
}

fn check_angle(angle: f64) -> Result<(), Error> {
    checks::require(angle.is_finite(), "angle", "a finite number", angle)
}

/// Makes the ground of a site `cost` times as dear to cross, for one class or for all.
pub fn paint(
    session: &mut Session,
    mut site: level::Obstruction,
    cost: f64,
    class: Option<String>,
) -> Result<Arc<level::Obstruction>, Error> {
    checks::require((0.001..=1e6).contains(&cost), "cost", VALID_COSTS, cost)?;
    session.class_for(class.as_deref(), None)?;
    site.paint = Some(Paint { cost: cost as f32, class });
    obstruct(&mut session.world, site)
}
