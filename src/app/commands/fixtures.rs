//! Listing and working a level's fixtures, and taking a game's word for where they are.

use glam::{DQuat, EulerRot};
use serde::{Deserialize, Serialize};

use super::checks::{self, Point};
use crate::app::error::Error;
use crate::body::Phase;
use crate::formats::suggestion;
use crate::geometry::Vec3;
use crate::level::{self, FixtureId, Pose};
use crate::world::{FixtureAction, World};

/// One of the level's fixtures, as it is now.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fixture {
    /// Unique within the level.
    pub name: String,
    /// `"door"`, `"lift"`, `"platform"`, `"button"`, `"trigger"`, `"breakable"` or `"rotor"`; or, for what does not move, the kind
    /// of its links: `"pad"`, `"teleport"`, `"ladder"` or `"swim"`.
    pub kind: &'static str,
    /// Its center.
    pub pos: Point,
    /// `"closed"`, `"opening"`, `"open"`, `"closing"` or `"broken"`.
    pub state: &'static str,
    /// The teams that may use it, if it is locked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teams: Option<Vec<String>>,
}

/// Where a game has a fixture.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FixturePose {
    /// The fixture's name; or in a BSP, an entity's `model`, as in `*3`.
    pub name: String,
    /// In a BSP, the entity's origin. Elsewhere, the offset from where the level's file has the fixture.
    #[serde(default)]
    pub origin: Point,
    /// Pitch, yaw and roll, in degrees.
    #[serde(default)]
    pub angles: Point,
    /// Whether it has been broken.
    #[serde(default)]
    pub broken: bool,
}

impl FixturePose {
    /// A fixture that is whole, and has not turned.
    pub fn new(name: &str, origin: Point) -> Self {
        Self { name: name.into(), origin, angles: [0.0; 3], broken: false }
    }
}

pub fn find(world: &World, name: &str) -> Result<FixtureId, Error> {
    let fixtures = &world.level.fixtures;
    fixtures.named(name).map(|(id, _)| id).ok_or_else(|| {
        let names = fixtures.all().map(|(_, fixture)| fixture.label().name.as_str());
        Error::InvalidRequest(format!("no fixture is named `{name}`; {}", suggestion(name, names)))
    })
}

pub fn center(world: &World, id: FixtureId) -> Vec3 {
    let fixture = world.level.fixtures.get(id);
    match (fixture, world.fixture_states().mover(id)) {
        (level::Fixture::Mover(mover), Some(state)) => {
            let parts =
                mover.parts.iter().enumerate().map(|(index, part)| part.bounds(state.pose(mover, index)));
            parts.reduce(|all, part| all.union(part)).unwrap_or(mover.bounds).center()
        }
        _ => fixture.bounds().center(),
    }
}

pub fn describe(world: &World, id: FixtureId) -> Fixture {
    let fixture = world.level.fixtures.get(id);
    Fixture {
        name: fixture.label().name.clone(),
        kind: match fixture {
            level::Fixture::Pad(_) => "pad",
            level::Fixture::Teleporter(_) => "teleport",
            level::Fixture::Water(_) => "swim",
            level::Fixture::Mover(_) | level::Fixture::Ladder(_) => fixture.noun(),
        },
        pos: world.level.frame.to_external(center(world, id)),
        state: world.fixture_states().state(&world.level.fixtures, id).name(),
        teams: world.fixture_states().lock(id).map(<[_]>::to_vec),
    }
}

pub fn list(world: &World) -> Vec<Fixture> {
    world.level.fixtures.all().map(|(id, _)| describe(world, id)).collect()
}

/// False if a game works the fixture, so that only its lock can be changed; or if it is broken and cannot be pressed.
pub fn work(world: &mut World, name: &str, action: FixtureAction) -> Result<bool, Error> {
    let id = find(world, name)?;
    let is_beyond_reach = world.fixture_states().mover(id).is_some_and(|state| match action {
        FixtureAction::Lock(_) | FixtureAction::Unlock => false,
        FixtureAction::Press => state.is_reported() || state.phase == Phase::Broken,
        FixtureAction::Open | FixtureAction::Close => state.is_reported(),
    });
    world.work_fixture(id, action);
    Ok(!is_beyond_reach)
}

/// A part of a mover, and its pose; none if it is broken.
pub type Report = ((FixtureId, usize), Option<Pose>);

/// A name that is no mover's is passed over, since a game has things that Waypost takes to be fixed.
pub fn check_poses(world: &World, poses: &[FixturePose]) -> Result<Vec<Report>, Error> {
    let (fixtures, frame) = (&world.level.fixtures, world.level.frame);
    let mut reports = Vec::new();
    for pose in poses {
        let origin = checks::position("origin", pose.origin, frame)?;
        checks::position("angles", pose.angles, frame)?;
        let Some((id, index)) = fixtures.named(&pose.name).filter(|(id, _)| id.0 < fixtures.movers.len())
        else {
            continue;
        };
        let part = &fixtures.movers[id.0].parts[index];
        let [pitch, yaw, roll] = pose.angles.map(f64::to_radians);
        let offset = if part.model.is_some() { origin - part.pivot } else { origin };
        let rotation = DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll) * part.rest_rotation.inverse();
        reports.push(((id, index), (!pose.broken).then_some(Pose { offset, rotation })));
    }
    Ok(reports)
}
