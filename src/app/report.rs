//! Routes, bots and check results in the form that `--json`, the protocol and Lua share.

use serde::Serialize;
use serde_json::{Value, json};

use crate::authoring::check::{CheckResult, Problem};
use crate::body::{Move, total_length};
use crate::bots::{Bot, BotId};
use crate::geometry::Frame;
use crate::nav::mesh::NavMesh;
use crate::waypoints::{self, Graph};
use crate::world::{ClassNav, World};

/// A way from one position to another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Route {
    /// In the level's units.
    pub length: f64,
    /// The seconds, and what paint and layers add to them.
    pub cost: f64,
    /// The part of `cost` that is for paint and layers. Below 0 over cheap paint.
    #[serde(skip_serializing_if = "is_zero")]
    pub toll: f64,
    /// From the start to the goal, in the level's own axes.
    pub points: Vec<[f64; 3]>,
    /// The waypoints that the route was found by.
    pub ids: Vec<u32>,
    /// How each point is left for the next: `"walk"`, `"jump"` and so on.
    pub kinds: Vec<&'static str>,
    /// With the option `nearest`: why the route ends short of the goal, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Set if the route goes over the floor because the waypoints give none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

impl Route {
    /// With a `mesh`, the points follow the ground.
    pub(crate) fn new(route: &waypoints::Route, mesh: Option<&NavMesh>, frame: Frame) -> Self {
        let legs = match mesh {
            Some(mesh) => route.legs_over_ground(mesh),
            None => route.stages.iter().map(|stage| stage.leg).collect(),
        };
        let points = [route.start].into_iter().chain(legs.iter().map(|leg| leg.to));
        Self {
            length: total_length(&legs),
            cost: route.price(),
            toll: route.toll,
            points: points.map(|point| frame.to_external(point)).collect(),
            ids: route.ids.iter().map(|id| id.0).collect(),
            kinds: legs.iter().map(|leg| leg.movement.kind()).collect(),
            reason: None,
            note: None,
        }
    }
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

#[derive(Serialize)]
pub struct CheckReport {
    waypoints: usize,
    links: usize,
    closed: usize,
    coverage: f64,
    places: Value,
    problems: Vec<Value>,
    trips: Value,
    pub stretch: Stretch,
}

#[derive(Serialize)]
pub struct Stretch {
    pub mean: f64,
    pub p95: f64,
    pub worst: f64,
}

impl CheckReport {
    pub fn new(findings: &CheckResult, class_nav: &ClassNav) -> Self {
        let CheckResult { places, trips, stretches, .. } = findings;
        let frame = class_nav.physics().level.frame;
        let quantile = |share: f64| {
            stretches.get((stretches.len().saturating_sub(1) as f64 * share) as usize).copied().unwrap_or(0.0)
        };
        let problems = findings.problems.iter().map(|problem| problem_json(problem, frame));
        Self {
            waypoints: class_nav.graph.len(),
            links: class_nav.graph.link_count() + class_nav.graph.closed_count(),
            closed: class_nav.graph.closed_count(),
            coverage: findings.coverage,
            places: json!({ "total": places.total, "reached": places.succeeded }),
            problems: problems.collect(),
            trips: json!({ "total": trips.total, "arrived": trips.succeeded }),
            stretch: Stretch {
                mean: stretches.iter().fold(0.0, |sum, next| sum + next) / stretches.len().max(1) as f64,
                p95: quantile(0.95),
                worst: quantile(1.0),
            },
        }
    }
}

pub fn bot_json(world: &World, id: BotId, bot: &Bot) -> Value {
    let (status, reason) = (bot.status(), world.reason_of(id));
    let pos = world.level.frame.to_external(bot.body.pos);
    json!({ "name": bot.name, "team": bot.team, "pos": pos, "status": status.name(), "reason": reason })
}

pub fn problem_json(problem: &Problem, frame: Frame) -> Value {
    json!({
        "kind": problem.kind.name(),
        "severity": problem.kind.severity(),
        "message": problem.message,
        "pos": frame.to_external(problem.pos),
    })
}

/// How many waypoints a graph has, and how many links of each kind, in words.
pub fn describe_graph(graph: &Graph) -> String {
    let mut kinds: Vec<_> = graph.links().map(|(.., link)| link.movement.kind()).collect();
    kinds.sort_by_key(|kind| {
        (Move::KINDS.iter().position(|known| known == kind).unwrap_or(usize::MAX), *kind)
    });
    let counts: Vec<_> =
        kinds.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0])).collect();
    let counts = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    let closed = match graph.closed_count() {
        0 => String::new(),
        count => format!("; and {count} more that are closed"),
    };
    format!("{} waypoints and {} links{counts}{closed}", graph.len(), graph.link_count())
}
