//! Making each topic's message, and deciding when to make it again.

use std::time::{Duration, Instant};

use axum::body::Bytes;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::costs;
use super::draw_list::DrawList;
use super::layers::{Key, Layer, Layers};
use super::request::{Topic, error_answer};
use super::state::{RouteQuery, ViewerState};
use super::{bots, scenery, waypoints};
use crate::bots::BotId;
use crate::lua::Runtime;
use crate::nav::costs::Costs;

/// A message is not made again for this many times as long as it took, so that the world keeps its pace.
const COOLDOWN_FACTOR: u32 = 6;
const MAX_COOLDOWN: Duration = Duration::from_secs(1);

/// The latest message on each topic, which all the tabs share.
#[derive(Default)]
pub struct Publisher {
    messages: FxHashMap<Topic, CachedMessage>,
    last_revision: u64,
    layers: Layers,
}

struct CachedMessage {
    key: Option<Key>,
    bytes: Bytes,
    revision: u64,
    cooldown_end: Instant,
}

impl Publisher {
    /// Gives a revision, which changes when the message does, and the message. `None` until a layer is first drawn.
    pub fn latest(
        &mut self,
        topic: Topic,
        state: &mut ViewerState,
        runtime: &Runtime,
    ) -> Option<(u64, Bytes)> {
        let start = Instant::now();
        let mut key = cache_key(topic, state, runtime);
        let cached = self.messages.get(&topic);
        let old_message = || cached.map(|cached| (cached.revision, cached.bytes.clone()));
        let is_current =
            |cached: &CachedMessage| start < cached.cooldown_end || (key.is_some() && key == cached.key);
        if cached.is_some_and(is_current) && !self.layers.is_drawing(topic) {
            return old_message();
        }
        let bytes = if let (Some(class), Some(key)) = (topic.class(), &mut key) {
            let goals = state.route_query.as_ref().map(RouteQuery::goals);
            let layer = Layer { topic, class, key: *key, axes: state.axes, goals };
            let Some(drawn) = self.layers.poll(layer, &mut runtime.session()) else { return old_message() };
            *key = drawn.0;
            drawn.1
        } else {
            message(topic, state, runtime)
        };
        self.last_revision += 1;
        let revision = match cached {
            Some(cached) if cached.bytes == bytes => cached.revision,
            _ => self.last_revision,
        };
        let cooldown = (start.elapsed() * COOLDOWN_FACTOR).clamp(min_cooldown(topic), MAX_COOLDOWN);
        let cooldown_end = Instant::now() + cooldown;
        self.messages.insert(topic, CachedMessage { key, bytes: bytes.clone(), revision, cooldown_end });
        Some((revision, bytes))
    }

    pub fn end_cooldowns(&mut self) {
        for cached in self.messages.values_mut() {
            cached.cooldown_end = Instant::now();
        }
    }

    pub fn retain(&mut self, wanted: &[Topic]) {
        self.messages.retain(|topic, _| wanted.contains(topic));
        self.layers.retain(wanted);
    }
}

fn min_cooldown(topic: Topic) -> Duration {
    Duration::from_millis(match topic {
        Topic::Frame => 14,
        Topic::Marks | Topic::Sight | Topic::Log | Topic::Graph => 30,
        Topic::Status | Topic::Followed(_) => 100,
        _ => 0,
    })
}

/// The revisions that a topic's message depends on. A topic with no key is made each time.
fn cache_key(topic: Topic, state: &ViewerState, runtime: &Runtime) -> Option<Key> {
    let session = runtime.session();
    let level = state.level_revision;
    let graph = session.world.classes[0].graph.revision();
    let obstructions = session.world.obstruction_revision();
    match topic {
        Topic::Level => Some([level, 0, 0, 0]),
        Topic::Log => Some([level, session.console.transcript.revision, 0, 0]),
        Topic::Graph => Some([level, graph, obstructions, 0]),
        Topic::Route => Some([level, graph, obstructions, state.revision]),
        Topic::Costs => {
            Some([level, Costs::all(session.world.classes[0].physics()).stepped().revision(), 0, 0])
        }
        Topic::Findings | Topic::Blocked => Some([level, graph, state.revision, 0]),
        Topic::Obstructions
        | Topic::Navmesh(_)
        | Topic::Navcells(_)
        | Topic::Zones(_)
        | Topic::Pov(_)
        | Topic::Portals(_) => Some([level, obstructions, 0, 0]),
        Topic::Arrows(_) => {
            Some([level, obstructions, state.route_query.as_ref().map_or(0, |query| query.goals().key), 0])
        }
        Topic::Status
        | Topic::Frame
        | Topic::Sight
        | Topic::Uncovered
        | Topic::Marks
        | Topic::Followed(_) => None,
    }
}

fn message(topic: Topic, state: &mut ViewerState, runtime: &Runtime) -> Bytes {
    let mut list = DrawList::new(state.axes);
    let session = || runtime.session();
    let mut data = Value::Null;
    match topic {
        Topic::Frame => return bots::frame(state, &session().world),
        Topic::Level => data = scenery::level(&session(), state.options.is_for_recording, &mut list),
        Topic::Status => data = state.status(runtime),
        Topic::Log => data = json!(session().console.transcript),
        Topic::Graph => data = waypoints::graph(&session().world.classes[0], &mut list),
        Topic::Route => {
            data = waypoints::route(state, &session().world, &mut list).unwrap_or_else(error_answer)
        }
        Topic::Findings => data = waypoints::findings(state, &session().world.classes[0], &mut list),
        Topic::Followed(id) => data = bots::followed(runtime, BotId(id), &mut list),
        Topic::Uncovered => {
            data = state.coverage.draw(&session().world.classes[0], &mut list).unwrap_or_else(error_answer)
        }
        Topic::Blocked => waypoints::blocked_link(state, &mut list),
        Topic::Sight => waypoints::sight(state, &session().world, &mut list),
        Topic::Obstructions => scenery::obstructions(&session().world, &mut list),
        Topic::Costs => costs::draw(&session().world, &mut list),
        Topic::Marks => scenery::marks(session().marks.all(), &mut list),
        Topic::Navmesh(_)
        | Topic::Navcells(_)
        | Topic::Zones(_)
        | Topic::Pov(_)
        | Topic::Arrows(_)
        | Topic::Portals(_) => {
            unreachable!("`Layers` draws these")
        }
    }
    list.message(topic, data)
}
