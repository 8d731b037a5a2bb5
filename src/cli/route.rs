//! `waypost route`.

use serde_json::json;

use super::args::RouteArgs;
use super::{Answer, print};
use crate::formats::suggestion;
use crate::formats::text::number;
use crate::geometry::Vec3;
use crate::report::RouteReport;
use crate::session::{BadInput, Purpose};
use crate::waypoints::{End, Navigator, RouteOptions, WaypointId};

pub fn run(args: &RouteArgs) -> Result<Answer, BadInput> {
    let mut session = args.world.open(Purpose::Use, false)?;
    let navigator = &session.world.navigators[0];
    let (from, to) = (parse_end(navigator, "FROM", &args.from)?.0, parse_end(navigator, "TO", &args.to)?.0);
    let through =
        args.through.as_ref().map(|text| Ok(parse_end(navigator, "--through", text)?.1)).transpose()?;
    session.warn_if_no_graph(0);

    let (navigator, options) = (&mut session.world.navigators[0], RouteOptions::default());
    let found = navigator.route(from, to, &options);
    if args.output.json {
        let mut value = match &found {
            Ok(route) => json!(RouteReport::new(route, navigator.physics().level.frame)),
            Err(why) => json!({ "error": navigator.describe_no_route(why, &options.avoid) }),
        };
        if let Some(point) = through {
            value["through"] =
                json!(navigator.describe_through([from, to], found.as_ref().ok(), &options, point));
        }
        print(value);
    } else {
        print(navigator.explain(from, to, &options, through));
    }

    let routes = Vec::from_iter(found);
    routes.iter().flat_map(|route| &route.unseen_ends).for_each(|&pos| session.warn_of_unseen_end(pos));
    args.output.picture.iter().try_for_each(|path| session.draw(path, 0, &routes, &[]))?;
    Ok(if routes.is_empty() { Answer::No } else { Answer::Yes })
}

/// An end, and where it is.
fn parse_end(navigator: &Navigator, role: &str, text: &str) -> Result<(End, Vec3), BadInput> {
    let level = &navigator.physics().level;
    let bad = |cause: String| BadInput(format!("{role} `{text}`: {cause}"));
    let pos = if let Some(place) = level.place(text) {
        navigator.physics().stand(place.pos).unwrap_or(place.pos)
    } else if let Ok(id) = text.parse().map(WaypointId) {
        let waypoint = navigator.waypoint(id).map_err(|error| bad(error.describe(navigator)))?;
        return Ok((End::Waypoint(id), waypoint.pos));
    } else if text.contains(',') {
        let numbers = text
            .trim_matches(['(', ')'])
            .split(',')
            .map(|word| number(word.trim()))
            .collect::<Result<Vec<_>, _>>()
            .map_err(bad)?;
        level.frame.inward(numbers.try_into().map_err(|_| bad("a position is three numbers, x,y,z".into()))?)
    } else {
        return Err(bad(format!(
            "this is not x,y,z, and no place has that name; {}",
            suggestion(text, level.place_names())
        )));
    };
    Ok((End::Position(pos), pos))
}
