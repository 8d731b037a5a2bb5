//! `waypost route`.

use super::args::RouteArgs;
use super::terminal::print;
use super::{Answer, alone};
use crate::app::commands::options::RouteOptions;
use crate::app::commands::routing::{self, Found, RouteRequest};
use crate::app::commands::target::Target;
use crate::app::{Error, Purpose};
use crate::bots::{Goal, Via};
use crate::formats::text::parse_number;
use crate::nav::grid::ZonedPos;
use crate::picture::{Layer, View};
use crate::world::World;

pub fn run(args: &RouteArgs) -> Result<Answer, Error> {
    if let Some(graph) = alone::graph_of(&args.world)? {
        return alone::route(&graph, args);
    }
    let mut session = args.world.open(Purpose::Use, false)?;
    let (from, _) = parse_end(&session.world, "FROM", &args.from)?;
    let (to, _) = parse_end(&session.world, "TO", &args.to)?;
    let through = match &args.through {
        Some(text) => Some(parse_end(&session.world, "--through", text)?.1),
        None => None,
    };
    if args.via.is_none_or(|via| via == Via::Waypoints) && session.world.level.room.is_none() {
        session.warn_if_no_graph(0);
    }

    let options = RouteOptions { via: args.via, ..RouteOptions::default() };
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
        Found::Waypoints { .. } => (Layer::Waypoints, None),
        Found::Grid(_) => (Layer::Navcells, None),
        Found::Flow { field, .. } => (Layer::Arrows, Some(field)),
    };
    args.output.draw(&mut session, View { layer, routes: route.as_slice(), field, ..View::default() })?;
    Ok(if route.is_some() { Answer::Yes } else { Answer::No })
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
    let located = routing::locate(world, 0, &goal).map_err(|error| invalid(error.to_string()))?;
    Ok((goal, located))
}

pub fn parse_position(text: &str) -> Result<[f64; 3], String> {
    let numbers = text.trim_matches(['(', ')']).split(',').map(|word| parse_number(word.trim()));
    numbers
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| "a position is three numbers, x,y,z".into())
}
