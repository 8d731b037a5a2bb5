//! Range checks of a request's numbers.

use crate::app::error::Error;
use crate::geometry::{Frame, Vec3, is_valid_position};
use crate::nav::Nav;

/// A position at the feet, or a velocity, in the level's own axes and units.
pub type Point = [f64; 3];

pub const MAX_NUMBER: f64 = 1e9;

pub fn require(
    is_valid: bool,
    name: &'static str,
    expected: &'static str,
    found: impl ToString,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::InvalidArgument { name, expected, found: found.to_string() }) }
}

/// Converts a point to the Z-up axes that are used inside.
pub fn position(name: &'static str, point: Point, frame: Frame) -> Result<Vec3, Error> {
    let pos = frame.to_internal(point);
    require(is_valid_position(pos), name, "three finite numbers within ±1e9", format_args!("{point:?}"))?;
    Ok(pos)
}

/// Infinity passes, and stands for no limit.
pub fn non_negative(name: &'static str, value: Option<f64>) -> Result<(), Error> {
    value.map_or(Ok(()), |value| require(value >= 0.0, name, "a number of 0 or more", value))
}

pub fn length(name: &'static str, value: Option<f64>) -> Result<(), Error> {
    non_negative(name, value)?;
    value.map_or(Ok(()), |value| require(value <= MAX_NUMBER, name, "at most 1e9", value))
}

pub fn positive(name: &'static str, value: Option<f64>) -> Result<(), Error> {
    value.map_or(Ok(()), |value| require(value > 0.0 && value <= MAX_NUMBER, name, "a number above 0", value))
}

/// The options `beyond` and `within`, which give a band of distances from a goal.
pub fn distance_band(beyond: Option<f64>, within: Option<f64>) -> Result<(), Error> {
    non_negative("within", within)?;
    non_negative("beyond", beyond)?;
    let Some(beyond) = beyond else { return Ok(()) };
    let fits = beyond.is_finite() && within.is_none_or(|within| beyond <= within);
    require(fits, "beyond", "finite, and no more than `within`", beyond)
}

/// Refuses a level on which the navmesh cannot be searched.
pub fn navmesh(nav: &Nav) -> Result<(), Error> {
    let has_zones = nav.physics().level.is_room_of_several_zones();
    require(
        !has_zones,
        "via",
        "another means in a room of several zones, which the navmesh does not know",
        "navmesh",
    )?;
    Ok(nav.mesh.check_size()?)
}
