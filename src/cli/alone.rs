//! `waypost route` and `waypost check` on a waypoint file, with no level.

use serde_json::json;

use super::args::{CheckArgs, OutputArgs, RouteArgs, WorldArgs};
use super::route::parse_position;
use super::terminal::{self, print};
use super::{Answer, check};
use crate::app::report::{self, describe_graph, problem_json};
use crate::app::{self, Error, Standalone};
use crate::authoring::explain::graph_only;
use crate::bots::Via;
use crate::geometry::Frame;
use crate::waypoints::{End, WaypointId};

/// `None` if what stands in the level's place is no waypoint file.
pub fn graph_of(world: &WorldArgs) -> Result<Option<Standalone>, Error> {
    (world.waypoints.is_none() && app::is_waypoint_file(&world.level))
        .then(|| Standalone::read(&world.level, &world.sources(), &mut terminal::console()))
        .transpose()
}

fn refuse(output: &OutputArgs, others: &[(&str, bool)]) -> Result<(), Error> {
    match others.iter().chain([&("--picture", output.picture.is_some())]).find(|(_, is_given)| *is_given) {
        Some((flag, _)) => Err(Error::InvalidRequest(format!(
            "{flag} needs a level; give that first, and this file as --waypoints"
        ))),
        None => Ok(()),
    }
}

pub fn route(Standalone { graph, class, .. }: &Standalone, args: &RouteArgs) -> Result<Answer, Error> {
    refuse(&args.output, &[("--via", args.via.is_some_and(|via| via != Via::Waypoints))])?;
    let end = |role: &str, text: &str| {
        let end = match text.parse().map(WaypointId) {
            Ok(id) => {
                graph.get(id).map(|_| End::Waypoint(id)).ok_or_else(|| format!("there is no waypoint {id}"))
            }
            Err(_) => parse_position(text).map(|pos| End::Position(pos.into())),
        };
        end.map_err(|cause| Error::InvalidRequest(format!("{role} `{text}`: {cause}")))
    };
    let (from, to) = (end("FROM", &args.from)?, end("TO", &args.to)?);
    let through = args.through.as_deref().map(|text| end("--through", text)).transpose()?;
    let route = graph_only::route(graph, class, from, to);
    let through = through.map(|through| graph_only::why_not_through(graph, class, [from, through, to]));
    if args.output.json {
        let mut value = match &route {
            Ok(route) => json!(report::Route::new(route, Frame::ZUp)),
            Err(error) => json!({ "error": error.to_string() }),
        };
        if let Some(text) = through {
            value["through"] = text.into();
        }
        print(value);
    } else {
        let mut lines = match &route {
            Ok(route) => graph_only::describe(graph, route),
            Err(error) => vec![format!("No route: {error}.")],
        };
        lines.extend(through);
        print(lines.join("\n"));
    }
    Ok(if route.is_ok() { Answer::Yes } else { Answer::No })
}

pub fn check(file: &Standalone, args: &CheckArgs) -> Result<Answer, Error> {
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
        print(format!("{} has {}.", args.world.level.display(), describe_graph(graph)));
        print("With no level, only what leads to what was checked; the links are unproved.");
    }
    Ok(check::answer_to(&problems))
}
