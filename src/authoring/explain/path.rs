//! A path over the navmesh or the grid, or the lack of one, in words.

use super::route::{describe_leg, summary};
use crate::body::StandError;
use crate::geometry::{Vec3, round_for_display};
use crate::nav::Nav;
use crate::nav::costs::Costs;
use crate::nav::grid::{Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::{LinkKinds, MeshError, MeshOptions};
use crate::waypoints::Route;

/// The means of going over the floor that an answer came from.
#[derive(Clone, Copy)]
pub enum FloorMeans {
    Grid,
    Navmesh(LinkKinds),
}

/// A grid path's cost and its legs, a line at a time.
pub fn describe(nav: &Nav, path: &Path, costs: &Costs) -> Vec<String> {
    let level = &nav.physics().level;
    let route = Route::from_path(nav.class(), path).priced(nav.mesh.tiles(), costs);
    let mut lines = vec![format!("{} It goes over the navcells.", summary(&route, Some(&nav.mesh)))];
    for (number, (stage, [from, to])) in (1..).zip(route.stages.iter().zip(path.points.array_windows())) {
        let mut destination = level.frame.format_position(stage.leg.to);
        if let (Some(left), Some(entered)) = (from.zone, to.zone)
            && left != entered
        {
            destination += &format!(", into {}", level.zone_name(entered));
        }
        lines.push(describe_leg(number, stage, destination, None));
    }
    lines
}

pub fn describe_mesh_route(nav: &Nav, route: &Route) -> Vec<String> {
    let frame = nav.physics().level.frame;
    let legs = (1..).zip(&route.stages).map(|(number, stage)| {
        describe_leg(number, stage, frame.format_position(stage.leg.to), Some(nav.physics()))
    });
    [format!("{} It goes over the navmesh.", summary(route, Some(&nav.mesh)))]
        .into_iter()
        .chain(legs)
        .collect()
}

pub fn describe_failure(nav: &Nav, from: ZonedPos, error: PathError) -> String {
    let nearest = match error {
        PathError::Unreachable(_, goal) => describe_nearest(nav, FloorMeans::Grid, from, goal),
        _ => String::new(),
    };
    format!("No route: {}.{nearest}", error.describe(nav.physics()))
}

pub fn describe_mesh_failure(nav: &Nav, kinds: LinkKinds, error: MeshError) -> String {
    let cause = match error {
        MeshError::Unreachable(from, to) if nav.mesh.check_reachable(from, to, LinkKinds::ALL).is_ok() => {
            " Every way there uses something that is to be avoided.".into()
        }
        MeshError::Unreachable(from, to) => {
            describe_nearest(nav, FloorMeans::Navmesh(kinds), from.into(), to)
        }
        _ => String::new(),
    };
    format!("No route: {}.{cause}", error.describe(nav.physics()))
}

/// Why the path that a bot would take does not pass `point`.
pub fn why_not_through(nav: &Nav, means: FloorMeans, [from, point, to]: [ZonedPos; 3]) -> String {
    let way = |from, to| find_way(nav, means, from, to, false);
    let answer = match (way(from, point), way(point, to)) {
        (Ok(first), Ok(second)) => {
            let length = first.length() + second.length();
            let direct = way(from, to);
            let extra = direct.as_ref().map_or(0.0, |direct| length - direct.length());
            let length = round_for_display(length);
            let min_extra = nav.class().size() / 4.0;
            if extra > min_extra {
                format!("That way is {length} long, which is {} longer.", round_for_display(extra))
            } else if extra < -min_extra {
                format!(
                    "That way is {length} long, which is shorter, but its leaps cost more than that saves."
                )
            } else {
                format!("That way is {length} long, and no longer than the route.")
            }
        }
        (Err(Some((pos, error))), _) if pos == point.pos => format!("It {}.", error.describe(nav.physics())),
        (Err(_), _) => format!("The body cannot get there.{}", describe_nearest(nav, means, from, point.pos)),
        (_, Err(_)) => {
            format!("The body cannot get on from there.{}", describe_nearest(nav, means, point, to.pos))
        }
    };
    format!("Why not through {}? {answer}", nav.physics().level.frame.format_position(point.pos))
}

/// The grid path that a bot would take, which may drop and jump. `None` if the grid is too large.
pub(super) fn bots_path(
    nav: &Nav,
    from: ZonedPos,
    to: ZonedPos,
    nearest: bool,
    costs: Option<&Costs>,
) -> Option<Result<Path, PathError>> {
    nav.grid_path(
        from,
        &PathGoal::At(to),
        &PathOptions { leaps: true, nearest, costs, ..PathOptions::default() },
    )
    .ok()
}

/// The error has the end at which the body cannot stand, if that is the cause.
fn find_way(
    nav: &Nav,
    means: FloorMeans,
    from: ZonedPos,
    to: ZonedPos,
    nearest: bool,
) -> Result<Route, Option<(Vec3, StandError)>> {
    match means {
        FloorMeans::Grid => match bots_path(nav, from, to, nearest, None) {
            Some(Ok(path)) => Ok(Route::from_path(nav.class(), &path)),
            Some(Err(PathError::CannotStand(_, pos, error))) => Err(Some((pos, error))),
            _ => Err(None),
        },
        FloorMeans::Navmesh(kinds) => {
            match nav.mesh.path(from.pos, to.pos, &MeshOptions { kinds, nearest, ..MeshOptions::ANY_MOVE }) {
                Ok(path) => Ok(Route::from_mesh(nav.class(), &path)),
                Err(MeshError::CannotStand(_, pos, error)) => Err(Some((pos, error))),
                Err(_) => Err(None),
            }
        }
    }
}

/// How near to a goal the body gets, and what stops it there.
fn describe_nearest(nav: &Nav, means: FloorMeans, from: ZonedPos, goal: Vec3) -> String {
    let Ok(way) = find_way(nav, means, from, goal.into(), true) else { return String::new() };
    let frame = nav.physics().level.frame;
    let blocked = match nav.navcells.walk_line(way.end(), goal) {
        Ok(()) => String::new(),
        Err(blocked) => format!(", and {}", blocked.describe(nav.physics())),
    };
    format!(" The nearest that it gets is {}{blocked}.", frame.format_position(way.end()))
}
