//! `waypost route` and `waypost check` on a waypoint file, with no level.

use serde_json::json;

use super::args::{CheckArgs, OutputArgs, RouteArgs, WorldArgs};
use super::route::parse_position;
use super::{Answer, check, print};
use crate::app::report::{self, contents, problem_json};
use crate::app::{self, BadInput, Standalone};
use crate::bots::Via;
use crate::geometry::Frame;
use crate::waypoints::{End, WaypointId};

/// `None` if what stands in the level's place is no waypoint file.
pub fn graph_of(world: &WorldArgs) -> Result<Option<Standalone>, BadInput> {
    (world.waypoints.is_none() && app::holds_waypoints(&world.level))
        .then(|| Standalone::read(&world.level, &world.sources()))
        .transpose()
}

fn refuse(output: &OutputArgs, others: &[(&str, bool)]) -> Result<(), BadInput> {
    match others.iter().chain([&("--picture", output.picture.is_some())]).find(|(_, is_given)| *is_given) {
        Some((flag, _)) => {
            Err(BadInput(format!("{flag} needs a level; give that first, and this file as --waypoints")))
        }
        None => Ok(()),
    }
}

pub fn route(Standalone { graph, class, .. }: &Standalone, args: &RouteArgs) -> Result<Answer, BadInput> {
    refuse(&args.output, &[("--via", args.via.is_some_and(|via| via != Via::Waypoints))])?;
    let end = |role: &str, text: &str| {
        let end = match text.parse().map(WaypointId) {
            Ok(id) => {
                graph.get(id).map(|_| End::Waypoint(id)).ok_or_else(|| format!("there is no waypoint {id}"))
            }
            Err(_) => parse_position(text).map(|pos| End::Position(pos.into())),
        };
        end.map_err(|cause| BadInput(format!("{role} `{text}`: {cause}")))
    };
    let (from, to) = (end("FROM", &args.from)?, end("TO", &args.to)?);
    let through = args.through.as_deref().map(|text| end("--through", text)).transpose()?;
    let (route, through) = (
        graph.route_alone(class, [from, to]),
        through.map(|through| graph.describe_through_alone(class, [from, through, to])),
    );
    if args.output.json {
        let mut value = route
            .as_ref()
            .map_or_else(|why| json!({ "error": why }), |route| json!(report::Route::new(route, Frame::ZUp)));
        through.inspect(|text| value["through"] = text.as_str().into());
        print(value);
    } else {
        let lines = route
            .as_ref()
            .map_or_else(|why| vec![format!("No route: {why}.")], |route| graph.describe_alone(route));
        lines.into_iter().chain(through).for_each(print);
    }
    Ok(if route.is_ok() { Answer::Yes } else { Answer::No })
}

pub fn check(file: &Standalone, args: &CheckArgs) -> Result<Answer, BadInput> {
    refuse(&args.output, &[("--fix", args.fix), ("--from", args.from.is_some())])?;
    let graph = &file.graph;
    let problems = file.check();
    if args.output.json {
        print(json!({
            "waypoints": graph.len(),
            "links": graph.link_count() + graph.closed_count(),
            "closed": graph.closed_count(),
            "coverage": null,
            "places": { "total": 0, "reached": 0 },
            "problems": Vec::from_iter(problems.iter().map(|problem| problem_json(problem, Frame::ZUp))),
            "trips": { "total": 0, "arrived": 0 },
            "stretch": { "mean": null, "p95": null, "worst": null },
        }));
    } else {
        check::list(&problems).into_iter().for_each(print);
        print(format!("{} has {}.", args.world.level.display(), contents(graph)));
        print("With no level, only what leads to what was checked; the links are unproved.");
    }
    Ok(check::answer_to(&problems))
}
