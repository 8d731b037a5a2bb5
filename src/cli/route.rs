//! `waypost route`.

use std::process::ExitCode;

use serde_json::json;

use super::args::{RouteArgs, needs_level};
use super::terminal::{self, print};
use crate::app::commands::options::RouteOptions;
use crate::app::commands::route_answer::Found;
use crate::app::commands::routing::{self, RouteRequest};
use crate::app::commands::target::{Target, locate};
use crate::app::{Error, OpenMode, StandaloneGraph, report};
use crate::authoring::explain::graph_only;
use crate::bots::{Goal, Via};
use crate::formats::text::parse_number;
use crate::geometry::Frame;
use crate::nav::grid::ZonedPos;
use crate::picture::{PictureLayer, View};
use crate::waypoints::{End, WaypointId};
use crate::world::World;

pub fn run(args: &RouteArgs) -> Result<ExitCode, Error> {
    if let Some(file) = args.world.standalone()? {
        return run_standalone(&file, args);
    }
    let mut session = args.world.open(OpenMode::Use, terminal::console())?;
    let (from, _) = parse_end(&session.world, "FROM", &args.from)?;
    let (to, _) = parse_end(&session.world, "TO", &args.to)?;
    let through = match &args.through {
        Some(text) => Some(parse_end(&session.world, "--through", text)?.1),
        None => None,
    };
    if args.via.is_none_or(|via| via == Via::Waypoints) && !session.world.level.has_drawn_zones() {
        session.warn_if_no_graph(0);
    }

    let options = RouteOptions { via: args.via, team: args.team.clone(), ..RouteOptions::default() };
    let answer = routing::route(&session.world, &RouteRequest { class: 0, from, to, options })?;
    if args.output.json {
        print(answer.json(&session.world, through));
    } else {
        print(answer.explain(&session.world, through));
    }
    for &pos in answer.unseen_ends() {
        session.warn_of_unseen_end(pos);
    }

    let route = answer.route(&session.world);
    let (layer, field) = match &answer.found {
        Found::Waypoints { .. } => (PictureLayer::Waypoints, None),
        Found::Navmesh { .. } => (PictureLayer::Navmesh, None),
        Found::Grid(_) => (PictureLayer::Navcells, None),
        Found::Flow { field, .. } => (PictureLayer::Arrows, Some(field)),
    };
    args.output.draw(&mut session, View { layer, routes: route.as_slice(), field, ..View::default() })?;
    Ok(if route.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Routes over a waypoint file that has no level.
fn run_standalone(file: &StandaloneGraph, args: &RouteArgs) -> Result<ExitCode, Error> {
    let StandaloneGraph { graph, class, .. } = file;
    needs_level("--via", args.via.is_some_and(|via| via != Via::Waypoints))?;
    needs_level("--team", args.team.is_some())?;
    needs_level("--picture", args.output.picture.is_some())?;
    let end = |argument: &str, text: &str| {
        let end = match text.parse().map(WaypointId) {
            Ok(id) if graph.get(id).is_some() => Ok(End::Waypoint(id)),
            Ok(id) => Err(format!("there is no waypoint {id}")),
            Err(_) => parse_position(text).map(|pos| End::Position(pos.into())),
        };
        end.map_err(|cause| Error::InvalidRequest(format!("{argument} `{text}`: {cause}")))
    };
    let from = end("FROM", &args.from)?;
    let to = end("TO", &args.to)?;
    let through = args.through.as_deref().map(|text| end("--through", text)).transpose()?;
    let route = graph_only::route(graph, class, from, to);
    let through = through.map(|through| graph_only::why_not_through(graph, class, [from, through, to]));
    if args.output.json {
        let mut value = match &route {
            Ok(route) => json!(report::Route::new(route, None, Frame::ZUp)),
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
    Ok(if route.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Reads a place's name, a waypoint's id or `x,y,z`. Gives the goal, and where it is.
pub fn parse_end(world: &World, argument: &'static str, text: &str) -> Result<(Goal, ZonedPos), Error> {
    let invalid = |cause: String| Error::InvalidRequest(format!("{argument} `{text}`: {cause}"));
    let target = match text.parse() {
        _ if world.level.place(text).is_some() => Target::from(text),
        Ok(id) => Target::Waypoint(id),
        Err(_) if text.contains(',') => Target::Point(parse_position(text).map_err(invalid)?),
        Err(_) => Target::from(text),
    };
    let goal = target.resolve(argument, &world.classes[0]).map_err(|error| match error {
        Error::UnknownPlace { suggestion, .. } => {
            invalid(format!("this is not x,y,z, and no place has that name; {suggestion}"))
        }
        error => error,
    })?;
    let zoned_pos = locate(world, 0, &goal).map_err(|error| invalid(error.to_string()))?;
    Ok((goal, zoned_pos))
}

fn parse_position(text: &str) -> Result<[f64; 3], String> {
    let words = text.trim_matches(['(', ')']).split(',');
    let numbers: Vec<_> = words.map(|word| parse_number(word.trim())).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| "a position is three numbers, x,y,z".into())
}
