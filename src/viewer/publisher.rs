//! Making each topic's message, and deciding when to make it again.

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::costs;
use super::draw_list::DrawList;
use super::layers::{Key, Layer, Layers};
use super::request::{Topic, error_answer};
use super::section::Sections;
use super::state::ViewerState;
use super::{bots, followed, scenery, timeline, waypoints};
use crate::bots::BotId;
use crate::lua::Runtime;
use crate::nav::costs::Costs;

/// A message is not made again for this many times as long as it took, so that the world keeps its pace.
const COOLDOWN_FACTOR: u32 = 6;
const MAX_COOLDOWN: Duration = Duration::from_secs(1);

/// The latest message on each topic, which all the tabs share.
#[derive(Default)]
pub struct Publisher {
    /// By the topic, and the bits of the time in the trace that the message is of.
    messages: FxHashMap<(Topic, Option<u64>), CachedMessage>,
    last_revision: u64,
    layers: Layers,
    sections: Sections,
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
        time: Option<f64>,
        state: &mut ViewerState,
        runtime: &Runtime,
    ) -> Option<(u64, Bytes)> {
        let time = time.filter(|_| topic.has_past());
        let slot = (topic, time.map(f64::to_bits));
        let start = Instant::now();
        let mut key = if time.is_some() {
            Some([state.level_revision, 0, 0, 0])
        } else {
            cache_key(topic, state, runtime)
        };
        let cached = self.messages.get(&slot);
        let old_message = || cached.map(|cached| (cached.revision, cached.bytes.clone()));
        let is_current =
            |cached: &CachedMessage| start < cached.cooldown_end || (key.is_some() && key == cached.key);
        if cached.is_some_and(is_current) && !self.layers.is_drawing(topic) {
            return old_message();
        }
        let bytes = if let (Some(class), Some(key)) = (topic.class(), &mut key) {
            let goals = state.route.goals(&runtime.session().world);
            let layer = Layer { topic, class, key: *key, axes: state.axes, goals };
            let Some(drawn) = self.layers.poll(layer, &mut runtime.session()) else { return old_message() };
            *key = drawn.0;
            drawn.1
        } else if let Topic::Section(thousandths) = topic {
            let session = &mut runtime.session();
            let height = thousandths as f64 / 1000.0 * session.world.classes[0].class().size();
            let Some(drawn) = self.sections.poll(topic, height, state.axes, session) else {
                return old_message();
            };
            drawn
        } else {
            message(topic, time, state, runtime)
        };
        self.last_revision += 1;
        let revision = match cached {
            Some(cached) if cached.bytes == bytes => cached.revision,
            _ => self.last_revision,
        };
        let cooldown = (start.elapsed() * COOLDOWN_FACTOR).clamp(min_cooldown(topic), MAX_COOLDOWN);
        let cooldown_end = Instant::now() + cooldown;
        self.messages.insert(slot, CachedMessage { key, bytes: bytes.clone(), revision, cooldown_end });
        Some((revision, bytes))
    }

    pub fn end_cooldowns(&mut self) {
        for cached in self.messages.values_mut() {
            cached.cooldown_end = Instant::now();
        }
    }

    /// Forgets all but these topics, at these times and now.
    pub fn retain(&mut self, wanted: &[Topic], times: &[f64]) {
        self.messages.retain(|(topic, time), _| {
            wanted.contains(topic) && time.is_none_or(|bits| times.contains(&f64::from_bits(bits)))
        });
        self.sections.retain(wanted);
        self.layers.retain(wanted);
    }
}

fn min_cooldown(topic: Topic) -> Duration {
    Duration::from_millis(match topic {
        Topic::Frame => 14,
        Topic::Marks | Topic::Sight | Topic::Log | Topic::Graph => 30,
        Topic::Status | Topic::Followed(_) => 100,
        Topic::Roster => 200,
        Topic::Timeline => 500,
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
        Topic::Level | Topic::Section(_) => Some([level, 0, 0, 0]),
        Topic::Timeline => Some([level, session.tracer.trace().revision, 0, 0]),
        Topic::Log => Some([level, session.console.transcript.revision, 0, 0]),
        Topic::Graph => Some([level, graph, obstructions, 0]),
        Topic::Route => {
            let world = &session.world;
            let graph = world.classes[state.route.class].graph.revision();
            let shut = world.access(None).shut(&world.level.fixtures);
            Some([level, graph, FxBuildHasher.hash_one((obstructions, shut)), state.revision])
        }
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
            Some([level, obstructions, state.route.goals(&session.world).map_or(0, |goals| goals.key), 0])
        }
        Topic::Status
        | Topic::Frame
        | Topic::Sight
        | Topic::Uncovered
        | Topic::Marks
        | Topic::Roster
        | Topic::Followed(_) => None,
    }
}

fn message(topic: Topic, time: Option<f64>, state: &mut ViewerState, runtime: &Runtime) -> Bytes {
    let mut list = DrawList::new(state.axes);
    let session = || runtime.session();
    let mut data = Value::Null;
    match topic {
        Topic::Frame => return bots::frame(state, &session(), time),
        Topic::Roster => data = bots::roster(&session(), time),
        Topic::Timeline => data = timeline::problems(session().tracer.trace(), state.axes),
        Topic::Level => data = scenery::level(&session(), state.options, &mut list),
        Topic::Status => data = state.status(runtime),
        Topic::Log => data = json!(session().console.transcript),
        Topic::Graph => data = waypoints::graph(&session().world.classes[0], &mut list),
        Topic::Route => data = state.route.answer(&session().world, &mut list),
        Topic::Findings => data = waypoints::findings(state, &session().world.classes[0], &mut list),
        Topic::Followed(id) if let Some(time) = time => {
            data = followed::then(session().tracer.trace(), BotId(id), time, &mut list)
        }
        Topic::Followed(id) => data = followed::now(runtime, BotId(id), &mut list),
        Topic::Uncovered => {
            data = state.coverage.draw(&session().world.classes[0], &mut list).unwrap_or_else(error_answer)
        }
        Topic::Blocked => waypoints::blocked_link(state, &mut list),
        Topic::Sight => waypoints::sight(state, &session().world, &mut list),
        Topic::Obstructions => scenery::obstructions(&session(), time, &mut list),
        Topic::Costs => costs::draw(&session().world, &mut list),
        Topic::Marks => scenery::marks(&session(), time, &mut list),
        Topic::Navmesh(_)
        | Topic::Navcells(_)
        | Topic::Zones(_)
        | Topic::Pov(_)
        | Topic::Arrows(_)
        | Topic::Portals(_)
        | Topic::Section(_) => {
            unreachable!("these are drawn in the background")
        }
    }
    list.message(topic, data)
}
