//! `waypost route`.

use super::args::RouteArgs;
use super::{Answer, alone, print};
use crate::app::{BadInput, Purpose, Question};
use crate::bots::Via;
use crate::formats::suggestion;
use crate::formats::text::number;
use crate::nav::grid::Located;
use crate::picture::{Layer, View};
use crate::waypoints::{End, Navigator, WaypointId};

pub fn run(args: &RouteArgs) -> Result<Answer, BadInput> {
    if let Some(graph) = alone::graph_of(&args.world)? {
        return alone::route(&graph, args);
    }
    let mut session = args.world.open(Purpose::Use, false)?;
    let navigator = &session.world.navigators[0];
    let (from, to) = (parse_end(navigator, "FROM", &args.from)?, parse_end(navigator, "TO", &args.to)?);
    let through = args.through.as_ref().map(|text| parse_end(navigator, "--through", text)).transpose()?;
    let (via, through) = (args.via.unwrap_or(Via::usual(navigator)), through.map(|(_, point)| point));
    let question = Question { ends: [from.0, to.0], points: [from.1, to.1], through, via };
    if args.via.is_none_or(|via| via == Via::Waypoints) && navigator.physics().level.room.is_none() {
        session.warn_if_no_graph(0);
    }

    let finding = question.ask(&mut session.world.navigators[0])?;
    let (layer, field) = match via {
        Via::Waypoints => (Layer::Waypoints, None),
        Via::Grid => (Layer::Navcells, None),
        Via::Flow => (Layer::Arrows, Some(question.field())),
    };
    if args.output.json {
        print(finding.json(session.world.level.frame));
    } else {
        print(finding.text);
    }

    let routes = Vec::from_iter(finding.route);
    routes.iter().flat_map(|route| &route.unseen_ends).for_each(|&pos| session.warn_of_unseen_end(pos));
    args.output
        .draw(&mut session, View { layer, routes: &routes, field: field.as_ref(), ..View::default() })?;
    Ok(if routes.is_empty() { Answer::No } else { Answer::Yes })
}

/// An end, and where it is.
pub fn parse_end(navigator: &Navigator, role: &str, text: &str) -> Result<(End, Located), BadInput> {
    let level = &navigator.physics().level;
    let bad = |cause: String| BadInput(format!("{role} `{text}`: {cause}"));
    let pos = if let Some(place) = level.place(text) {
        navigator.physics().berth(place.pos).unwrap_or(place.pos)
    } else if let Ok(id) = text.parse().map(WaypointId) {
        let waypoint = navigator.waypoint(id).map_err(|error| bad(error.describe(navigator)))?;
        return Ok((End::Waypoint(id), waypoint.pos.into()));
    } else if text.contains(',') {
        level.frame.inward(parse_position(text).map_err(bad)?)
    } else {
        return Err(bad(format!(
            "this is not x,y,z, and no place has that name; {}",
            suggestion(text, level.place_names())
        )));
    };
    Ok((End::Position(pos), Located { pos, zone: level.place(text).and_then(|place| place.zone) }))
}

pub fn parse_position(text: &str) -> Result<[f64; 3], String> {
    let numbers = text.trim_matches(['(', ')']).split(',').map(|word| number(word.trim()));
    numbers
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| "a position is three numbers, x,y,z".into())
}
