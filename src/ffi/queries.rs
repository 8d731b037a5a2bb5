//! Routes and sight.

use std::ffi::c_char;

use super::arguments;
use super::handles::{typed_call, waypost_world};
use super::replies::set_error;
use super::vector::waypost_vec;
use crate::app::Error;
use crate::app::commands::checks::Point;
use crate::app::commands::queries;

/// One point of a route.
#[repr(C)]
pub struct waypost_route_point {
    pub pos: waypost_vec,
    /// How the point is left for the next: "walk", "jump" and so on. Null at the goal.
    pub link: *const c_char,
}

/// Finds a route, and writes as many of its points as fit. The options are those of the method "route".
///
/// Returns how many points it has, which may be more than `capacity`; 0 if there is no route, and *error then
/// says why; or -1 on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_route(
    world: *mut waypost_world,
    from: waypost_vec,
    to: waypost_vec,
    options_json: *const c_char,
    points: *mut waypost_route_point,
    capacity: i32,
    error: *mut *mut c_char,
) -> i32 {
    // SAFETY: by the header's rules.
    unsafe {
        let mut why_none = None;
        let count = typed_call(world, error, -1, |opened| {
            let points = arguments::room("points", points, capacity)?;
            let options = arguments::options(options_json)?;
            let route = match opened.world.route_with(Point::from(from), Point::from(to), options) {
                Err(Error::NoRoute { message, .. }) => {
                    why_none = Some(message);
                    return Ok(0);
                }
                other => other?,
            };
            for (index, (slot, &pos)) in points.iter_mut().zip(&route.points).enumerate() {
                let link = opened.names.get(route.kinds.get(index).copied());
                slot.write(waypost_route_point { pos: pos.into(), link });
            }
            Ok(route.points.len() as i32)
        });
        if why_none.is_some() {
            set_error(error, why_none.as_deref());
        }
        count
    }
}

/// Sets visible[i] to whether bodies that stood at from[i] and to[i] would see each other, eye to eye.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_sees(
    world: *mut waypost_world,
    from: *const waypost_vec,
    to: *const waypost_vec,
    visible: *mut bool,
    count: i32,
    error: *mut *mut c_char,
) -> bool {
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, false, |opened| {
            let pairs = arguments::array("from", from, count)?.iter().zip(arguments::array("to", to, count)?);
            let session = opened.world.runtime.session();
            let sees = queries::sight_test(&session.world);
            for (slot, (&from, &to)) in arguments::room("visible", visible, count)?.iter_mut().zip(pairs) {
                slot.write(sees(from.into(), to.into())?);
            }
            Ok(true)
        })
    }
}
