//! Asking for one route by any means, with all that there is to say of it.

use serde_json::{Value, json};

use super::{BadInput, report};
use crate::bots::Via;
use crate::geometry::Frame;
use crate::nav::flow::Goals;
use crate::nav::grid::{Aim, Located};
use crate::waypoints::{End, Navigator, Route, RouteOptions};

#[derive(Clone)]
pub struct Question {
    pub ends: [End; 2],
    /// Where the ends are.
    pub points: [Located; 2],
    pub through: Option<Located>,
    pub via: Via,
}

pub struct Finding {
    /// Or why there is none.
    pub route: Result<Route, String>,
    pub text: String,
    through: Option<String>,
}

impl Question {
    pub fn ask(&self, navigator: &mut Navigator) -> Result<Finding, BadInput> {
        match self.via {
            Via::Waypoints => Ok(by_waypoints(navigator, self)),
            Via::Grid => by_grid(navigator, self),
            Via::Flow => by_flow(navigator, self),
        }
    }

    /// The field that leads to its goal.
    pub fn field(&self) -> Goals {
        Goals::new(Aim::At(self.points[1]), Vec::new())
    }
}

impl Finding {
    pub fn json(&self, frame: Frame) -> Value {
        let mut value = match &self.route {
            Ok(route) => json!(report::Route::new(route, frame)),
            Err(why) => json!({ "error": why }),
        };
        self.through.iter().for_each(|text| value["through"] = text.as_str().into());
        value
    }
}

fn by_waypoints(navigator: &mut Navigator, question: &Question) -> Finding {
    let ([from, to], options) = (question.ends, RouteOptions::default());
    let (route, through) = (navigator.route(from, to, &options), question.through.map(|point| point.pos));
    Finding {
        text: navigator.explain(from, to, &options, through),
        through: through
            .and_then(|pos| navigator.describe_through([from, to], route.as_ref().ok(), &options, pos)),
        route: route.map_err(|why| navigator.describe_no_route(&why, &options.avoid)),
    }
}

fn by_grid(navigator: &mut Navigator, question: &Question) -> Result<Finding, BadInput> {
    let [from, to] = question.points;
    let route = match navigator.grid_path(from, to)? {
        Ok(path) => Ok(Route::along(navigator.class(), path.points[0].pos, path.legs())),
        Err(why) => Err(why.describe(navigator.physics())),
    };
    let through =
        question.through.map(|point| navigator.describe_path_through([from, point, to])).transpose()?;
    Ok(Finding { route, text: navigator.explain_path(from, to, question.through)?, through })
}

fn by_flow(navigator: &mut Navigator, question: &Question) -> Result<Finding, BadInput> {
    let ([from, to], (flow, grid)) = (question.points, navigator.flow()?);
    let path = flow.path(grid, &question.field(), from).map_err(|why| why.describe(grid.physics()));
    let through =
        question.through.map(|point| navigator.describe_path_through([from, point, to])).transpose()?;
    let lines = path.as_ref().map_or_else(
        |why| vec![format!("No field leads there: {why}.")],
        |path| navigator.describe_path(path),
    );
    let route = path.map(|path| Route::along(navigator.class(), path.points[0].pos, path.legs()));
    Ok(Finding { route, text: Vec::from_iter(lines.into_iter().chain(through.clone())).join("\n"), through })
}
