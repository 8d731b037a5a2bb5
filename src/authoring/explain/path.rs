//! A path over the navmesh or the grid, or the lack of one, in words.

use super::comparer::Comparer;
use super::route::{describe_leg, summary};
use crate::body::StandError;
use crate::geometry::{Vec3, round_for_display};
use crate::nav::Nav;
use crate::nav::costs::Costs;
use crate::nav::grid::{Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::{LinkKinds, MeshError, MeshOptions};
use crate::waypoints::{Route, RouterOptions};

/// A way that takes less than this many seconds more is as quick.
const MIN_EXTRA_SECONDS: f64 = 0.1;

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

/// A `barrier` that is to blame is told in place of what else stops the body.
pub fn describe_failure(nav: &Nav, from: ZonedPos, error: PathError, barrier: Option<String>) -> String {
    let nearest = match error {
        _ if let Some(barrier) = barrier => format!(" {barrier}"),
        PathError::Unreachable(_, goal) => describe_nearest(nav, FloorMeans::Grid, from, goal),
        _ => String::new(),
    };
    format!("No route: {}.{nearest}", error.describe(nav.physics()))
}

/// `barrier` is as for [`describe_failure`].
pub fn describe_mesh_failure(
    nav: &Nav,
    kinds: LinkKinds,
    error: MeshError,
    barrier: Option<String>,
) -> String {
    let cause = match error {
        MeshError::Unreachable(..) if let Some(barrier) = barrier => format!(" {barrier}"),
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
pub fn why_not_through(
    comparer: &Comparer,
    means: FloorMeans,
    points @ [from, point, to]: [ZonedPos; 3],
) -> String {
    let nav = &comparer.class_nav.nav;
    let opening = format!("Why not through {}?", nav.physics().level.frame.format_position(point.pos));
    if let Some(through) = comparer.plain_way_by(&points, comparer.options) {
        let direct = comparer.plain_way([from, to], comparer.options);
        return format!("{opening} {}", compare_ways(&through, direct.as_ref(), nav.class().size()));
    }
    if comparer.plain_way_by(&points, &RouterOptions::default()).is_some() {
        return format!("{opening} That way uses something that is to be avoided.");
    }
    let way = |from, to| find_way(nav, means, from, to, false);
    let answer = match (way(from, point), way(point, to)) {
        (Ok(_), Ok(_)) => "That way needs a fixture that the body cannot use now.".into(),
        (Err(Some((pos, error))), _) if pos == point.pos => format!("It {}.", error.describe(nav.physics())),
        (Err(_), _) => format!("The body cannot get there.{}", describe_nearest(nav, means, from, point.pos)),
        (_, Err(_)) => {
            format!("The body cannot get on from there.{}", describe_nearest(nav, means, point, to.pos))
        }
    };
    format!("{opening} {answer}")
}

fn compare_ways(through: &Route, direct: Option<&Route>, body_width: f64) -> String {
    let extra = direct.map_or(0.0, |direct| through.length() - direct.length());
    let extra_seconds = direct.map_or(0.0, |direct| through.seconds() - direct.seconds());
    let verdict = if extra > body_width / 4.0 {
        format!("which is {} longer", round_for_display(extra))
    } else if extra_seconds > MIN_EXTRA_SECONDS {
        format!(
            "which is no longer, but its leaps and fixtures take {} s more",
            round_for_display(extra_seconds)
        )
    } else {
        "and no longer than the route".into()
    };
    format!("That way is {} long, {verdict}.", round_for_display(through.length()))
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
