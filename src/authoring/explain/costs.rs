//! What paint and layers add to a route, and the quicker way that they have turned it from, in words.

use super::comparer::Comparer;
use super::through::passing_distance;
use crate::geometry::{Vec3, round_for_display};
use crate::nav::costs::Costs;
use crate::nav::mesh::bounds_of_legs;
use crate::waypoints::{Route, Router, RouterOptions};

/// Fewer seconds than these are not worth a sentence.
const MIN_SECONDS: f64 = 0.05;
/// In body widths, how near a place or a tagged waypoint must be to lend a way its name.
const NAMING_DISTANCE: f64 = 12.0;

impl Comparer<'_> {
    pub fn describe_costs(&self, route: &Route) -> Vec<String> {
        let costs = self.router().costs(self.options).without_avoided();
        let mut lines = Vec::new();
        if costs.is_plain() {
            return lines;
        }
        let tolls = self.tolls(route, &costs);
        let paid = tolls.iter().filter(|(_, toll)| toll.abs() >= MIN_SECONDS).map(|(name, toll)| {
            format!(
                "{name} {} {} s",
                if *toll > 0.0 { "adds" } else { "takes off" },
                round_for_display(toll.abs())
            )
        });
        let paid: Vec<_> = paid.collect();
        if !paid.is_empty() {
            lines.push(format!(
                "It takes {} s, and {}.",
                round_for_display(route.seconds()),
                paid.join(", and ")
            ));
        }
        if let Some(quickest) = self.plain_way([route.start, route.end()].map(Into::into), self.options)
            && let Some(verdict) = self.compare(&quickest, route, &costs)
        {
            lines.push(format!("The way by {} {verdict}.", self.name_of(&quickest, route, &costs)));
        }
        lines
    }

    /// Why a route misses a point, if its costs or an avoided spot are the cause.
    pub fn blame_costs(&self, route: &Route, point: Vec3) -> Option<String> {
        let (nav, costs) = (self.router().nav, self.router().costs(self.options));
        let point = nav.physics().stand(point).ok().filter(|_| !costs.is_plain())?;
        if passing_distance(&nav.navcells, route, point).is_some() {
            return None;
        }
        let anywhere = RouterOptions::default();
        let way = self.plain_way_by(&[route.start, point, route.end()].map(Into::into), &anywhere)?;
        let verdict = match nav.mesh.tiles().first_avoided(&costs, &way.legs().copied().collect::<Vec<_>>()) {
            Some(_) => "uses something that is to be avoided".into(),
            None => self.compare(&way, route, &costs.without_avoided())?,
        };
        Some(format!(
            "Why not through {}? That way {verdict}.",
            nav.physics().level.frame.format_position(point)
        ))
    }

    /// The words that follow a way's name, if it is quicker than the route but dearer.
    fn compare(&self, way: &Route, route: &Route, costs: &Costs) -> Option<String> {
        let saved = route.seconds() - way.seconds();
        let tolls = self.tolls(way, costs).into_iter().zip(self.tolls(route, costs));
        let extra: Vec<_> = tolls.map(|((name, toll), (_, own))| (name, toll - own)).collect();
        let total: f64 = extra.iter().map(|(_, toll)| toll).sum();
        let causes = extra.iter().filter(|(_, toll)| *toll >= MIN_SECONDS);
        let causes: Vec<_> =
            causes.map(|(name, toll)| format!("{} s for {name}", round_for_display(*toll))).collect();
        let time = if saved < MIN_SECONDS {
            "as short".into()
        } else {
            format!("{} s shorter", round_for_display(saved))
        };
        (saved > -MIN_SECONDS && total > saved && !causes.is_empty())
            .then(|| format!("is {time}, but dearer by {}", causes.join(" and ")))
    }

    /// The name of the paint and of each layer, with the seconds that it adds to a route.
    fn tolls(&self, route: &Route, costs: &Costs) -> Vec<(String, f64)> {
        let each = costs.each().map(|(faded, alone)| {
            let name = faded.map_or("paint".into(), |(layer, _)| format!("the layer \"{}\"", layer.name));
            (name, route.clone().priced(self.router().nav.mesh.tiles(), &alone).toll)
        });
        each.collect()
    }

    /// Names the dearest spot of a way that the route does not share: by a place or a tag, if one is near.
    fn name_of(&self, way: &Route, route: &Route, costs: &Costs) -> String {
        let Router { nav, graph, .. } = self.router();
        let (level, size) = (&nav.physics().level, nav.class().size());
        let local = costs.near(bounds_of_legs(way.legs()));
        let points = way.legs_over_ground(&nav.mesh).into_iter().flat_map(|leg| {
            let count = (leg.length() / size).ceil().max(1.0);
            (0..count as u32).map(move |index| leg.from.lerp(leg.to, f64::from(index) / count))
        });
        let own = points.filter(|&pos| passing_distance(&nav.navcells, route, pos).is_none());
        let rated: Vec<_> = own.map(|pos| (pos, local.rate_at(pos, None))).collect();
        let highest = rated.iter().fold(0.0, |highest, &(_, rate)| rate.max(highest));
        let dearest: Vec<_> = rated.into_iter().filter(|&(_, rate)| rate == highest).collect();
        let Some(&(spot, _)) = dearest.get(dearest.len() / 2) else { return "a straighter line".into() };
        let places = level.places.iter().map(|place| (place.pos, &place.name));
        let near = graph
            .within(spot, NAMING_DISTANCE * size)
            .filter_map(|(id, pos)| Some((pos, graph.get(id)?.tags.first()?)));
        let is_near = |pos: Vec3| {
            pos.distance(spot) <= NAMING_DISTANCE * size
                && (pos.z - spot.z).abs() <= nav.class().height.max(size)
        };
        let is_end =
            |pos: Vec3| [way.start, way.end()].iter().any(|end| end.distance(pos) < pos.distance(spot));
        let named = places
            .chain(near)
            .filter(|&(pos, _)| is_near(pos) && !is_end(pos))
            .min_by_key(|(pos, _)| pos.distance(spot).to_bits());
        let position = level.frame.format_position(spot);
        named.map_or(position.clone(), |(_, name)| format!("\"{name}\", at {position},"))
    }
}
