//! The route that the tabs have asked to see, with its reasons.

use serde_json::{Value, json};

use super::draw_list::{Axes, DrawList, Style};
use super::legs::draw_route;
use super::request::{PagePoint, RouteChange};
use crate::app::Error;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::routing::{self, RouteRequest};
use crate::bots::{Goal, Via};
use crate::geometry::Vec3;
use crate::nav::flow::Goals;
use crate::nav::grid::PathGoal;
use crate::picture::palette;
use crate::world::World;

/// The points are as they were clicked, since each class stands somewhere else near them.
#[derive(Default)]
pub struct RouteQuery {
    pub class: usize,
    ends: Option<[Vec3; 2]>,
    through: Option<Vec3>,
    via: Option<Via>,
}

impl RouteQuery {
    pub fn change(&mut self, change: RouteChange, axes: Axes) -> Result<(), Error> {
        let to_world = |PagePoint(point)| axes.to_world(point);
        match change {
            RouteChange::Ends(ends) => (self.ends, self.through) = (Some(ends.map(to_world)), None),
            RouteChange::Through(_) if self.ends.is_none() => {
                return Err(Error::InvalidRequest(
                    "there is no route to ask about; click its two ends first".into(),
                ));
            }
            RouteChange::Through(point) => self.through = Some(to_world(point)),
            RouteChange::Via(via) => self.via = via,
            RouteChange::Clear => (self.ends, self.through) = (None, None),
        }
        Ok(())
    }

    /// Those of a flow field to the route's end.
    pub fn goals(&self, world: &World) -> Option<Goals> {
        Some(Goals::new(PathGoal::At(self.on_floor(world, self.ends?[1]).into()), Vec::new()))
    }

    /// Finds the route, and draws it.
    pub fn answer(&self, world: &World, list: &mut DrawList) -> Value {
        let name = &world.classes[self.class].class().name;
        let mut data = json!({ "class": name, "classIndex": self.class, "via": self.via.map(Via::name) });
        let Some(ends) = self.ends else { return data };
        let [from, to] = ends.map(|end| self.on_floor(world, end));
        let through = self.through.map(|point| self.on_floor(world, point));
        for (pos, name) in [from, to].into_iter().chain(through).zip(["from", "to", "through"]) {
            list.add(Style::Disc.pen("", palette::ROUTE), [pos]);
            list.label(pos, name, palette::ROUTE);
        }
        let options = RouteOptions { via: self.via, ..RouteOptions::default() };
        let [from, to] = [from, to].map(|end| Goal::Position(end.into()));
        match routing::route(world, &RouteRequest { class: self.class, from, to, options }) {
            Ok(answer) => {
                if let Some(route) = answer.route(world) {
                    draw_route(
                        &route,
                        &answer.router(world).nav.mesh,
                        Style::Ribbon.pen("route", palette::ROUTE),
                        list,
                    );
                }
                data["text"] = answer.explain(world, None).into();
                data["whyNot"] = through.and_then(|point| answer.why_not_through(world, point.into())).into();
            }
            Err(error) => data["text"] = format!("No route: {error}.").into(),
        }
        data
    }

    fn on_floor(&self, world: &World, pos: Vec3) -> Vec3 {
        world.classes[self.class].physics().snap_to_floor(pos).unwrap_or(pos)
    }
}
