//! A path over the grid, or the lack of one, in words.

use super::route::{describe_leg, summary};
use crate::body::Physics;
use crate::geometry::{Vec3, round_for_display};
use crate::nav::Nav;
use crate::nav::grid::{Grid, Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::waypoints::Route;

/// A path's cost and its legs, a line at a time.
pub fn describe(physics: &Physics, path: &Path) -> Vec<String> {
    let route = Route::from_path(&physics.class, path);
    let mut lines = vec![format!("{} It goes over the navcells.", summary(&route))];
    for (number, (stage, [from, to])) in (1..).zip(route.stages.iter().zip(path.points.array_windows())) {
        let mut destination = physics.level.frame.format_position(stage.leg.to);
        if let (Some(left), Some(entered)) = (from.zone, to.zone)
            && left != entered
        {
            destination += &format!(", into {}", physics.level.zone_name(entered));
        }
        lines.push(describe_leg(number, stage, destination));
    }
    lines
}

pub fn describe_failure(nav: &Nav, grid: &Grid, from: ZonedPos, error: PathError) -> String {
    let nearest = match error {
        PathError::Unreachable(_, goal) => describe_nearest(nav, grid, from, goal),
        _ => String::new(),
    };
    format!("No route: {}.{nearest}", error.describe(nav.physics()))
}

/// Why the path that a bot would take does not pass `point`.
pub fn why_not_through(nav: &Nav, grid: &Grid, [from, point, to]: [ZonedPos; 3]) -> String {
    let answer = match (bots_path(grid, from, point), bots_path(grid, point, to)) {
        (Ok(first), Ok(second)) => {
            let length = first.length() + second.length();
            let extra = bots_path(grid, from, to).map_or(0.0, |direct| length - direct.length());
            let length = round_for_display(length);
            if extra > nav.class().size() / 4.0 {
                format!("That way is {length} long, which is {} longer.", round_for_display(extra))
            } else {
                format!("That way is {length} long, and no longer than the route.")
            }
        }
        (Err(PathError::CannotStand(_, pos, error)), _) if pos == point.pos => {
            format!("It {}.", error.describe(nav.physics()))
        }
        (Err(_), _) => format!("The body cannot get there.{}", describe_nearest(nav, grid, from, point.pos)),
        (_, Err(_)) => {
            format!("The body cannot get on from there.{}", describe_nearest(nav, grid, point, to.pos))
        }
    };
    format!("Why not through {}? {answer}", nav.physics().level.frame.format_position(point.pos))
}

/// The path that a bot would take, which may drop and jump.
pub fn bots_path(grid: &Grid, from: ZonedPos, to: ZonedPos) -> Result<Path, PathError> {
    grid.path(from, &PathGoal::At(to), &PathOptions { leaps: true, ..PathOptions::default() })
}

/// How near to a goal the body gets, and what stops it there.
fn describe_nearest(nav: &Nav, grid: &Grid, from: ZonedPos, goal: Vec3) -> String {
    let options = PathOptions { leaps: true, nearest: true, ..PathOptions::default() };
    let Ok(path) = grid.path(from, &PathGoal::At(goal.into()), &options) else { return String::new() };
    let frame = nav.physics().level.frame;
    let end = path.end().pos;
    let blocked = match nav.navcells.walk_line(end, goal) {
        Ok(_) => String::new(),
        Err(blocked) => format!(", and {}", blocked.describe(nav.class(), frame)),
    };
    format!(" The nearest that it gets is {}{blocked}.", frame.format_position(end))
}
