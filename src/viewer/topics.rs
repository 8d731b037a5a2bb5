//! What a tab can be kept up to date on, and when each is made again.

use std::time::{Duration, Instant};

use axum::body::Bytes;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::desk::Desk;
use super::sketch::Sketch;
use super::{bots, cells, scenery, waypoints};
use crate::app::Error;
use crate::bots::BotId;
use crate::lua::Runtime;

/// A topic rests for this many times as long as it took to make, so that the world keeps its pace.
const REST: u32 = 6;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// Those of the grid carry a class's index, and `Followed` a bot's id.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Level,
    Status,
    Log,
    Graph,
    Obstructions,
    Frame,
    Route,
    Findings,
    Stop,
    Sight,
    Uncovered,
    Marks,
    Navcells(usize),
    Zones(usize),
    Pov(usize),
    Arrows(usize),
    Portals(usize),
    Followed(u64),
}

impl Topic {
    pub const USUAL: [Self; 9] = [
        Self::Level,
        Self::Status,
        Self::Log,
        Self::Graph,
        Self::Obstructions,
        Self::Frame,
        Self::Route,
        Self::Findings,
        Self::Stop,
    ];

    fn least_rest(self) -> Duration {
        Duration::from_millis(match self {
            Self::Frame => 14,
            Self::Marks | Self::Sight | Self::Log | Self::Graph => 30,
            Self::Status | Self::Followed(_) => 100,
            _ => 0,
        })
    }

    /// It changes whenever the message would. A topic that has none is made each time.
    fn stamp(self, desk: &Desk, runtime: &Runtime) -> Option<[u64; 4]> {
        let session = runtime.session();
        let (world, graph) = (&session.world, session.world.classes[0].graph.revision());
        let [a, b, c] = match self {
            Self::Level => [0; 3],
            Self::Log => [session.console.transcript.as_ref()?.count(), 0, 0],
            Self::Graph => [graph, world.obstruction_revision(), 0],
            Self::Route => [graph, world.obstruction_revision(), desk.requests],
            Self::Findings | Self::Stop => [graph, desk.requests, 0],
            Self::Obstructions | Self::Navcells(_) | Self::Zones(_) | Self::Pov(_) | Self::Portals(_) => {
                [world.obstruction_revision(), 0, 0]
            }
            Self::Arrows(_) => {
                [world.obstruction_revision(), desk.question.as_ref().map_or(0, |asked| asked.field().key), 0]
            }
            Self::Status | Self::Frame | Self::Sight | Self::Uncovered | Self::Marks | Self::Followed(_) => {
                return None;
            }
        };
        Some([desk.levels, a, b, c])
    }

    fn make(self, desk: &mut Desk, runtime: &Runtime) -> Bytes {
        let mut sketch = Sketch::new(desk.axes);
        if self == Self::Frame {
            return bots::frame(desk, &runtime.session().world);
        }
        let facts = self.draw(desk, runtime, &mut sketch);
        sketch.message(self, facts.unwrap_or_else(|why| json!({ "error": why.to_string() })))
    }

    fn draw(self, desk: &mut Desk, runtime: &Runtime, sketch: &mut Sketch) -> Result<Value, Error> {
        let session = || runtime.session();
        match self {
            Self::Level => return Ok(scenery::level(&session(), desk.options.is_for_recording, sketch)),
            Self::Status => return Ok(desk.status(runtime)),
            Self::Log => return Ok(json!(session().console.transcript)),
            Self::Graph => return Ok(waypoints::graph(&session().world.classes[0], sketch)),
            Self::Route => return waypoints::route(desk, &session().world, sketch),
            Self::Findings => return Ok(waypoints::findings(desk, &session().world.classes[0], sketch)),
            Self::Followed(id) => return Ok(bots::followed(runtime, BotId(id), sketch)),
            Self::Stop => waypoints::stop(desk, sketch),
            Self::Sight => waypoints::sight(desk, &session().world, sketch),
            Self::Uncovered => return desk.coverage.draw(&session().world.classes[0], sketch),
            Self::Obstructions => scenery::obstructions(&session().world, sketch),
            Self::Marks => scenery::marks(&session().marks, sketch),
            Self::Navcells(class)
            | Self::Zones(class)
            | Self::Pov(class)
            | Self::Arrows(class)
            | Self::Portals(class) => {
                let field = desk.question.as_ref().map(|asked| asked.field());
                if let Some(class_nav) = session().world.classes.get(class) {
                    cells::draw(self, class_nav, field, sketch)?;
                }
            }
            Self::Frame => {}
        }
        Ok(Value::Null)
    }
}

struct Edition {
    stamp: Option<[u64; 4]>,
    message: Bytes,
    number: u64,
    rests_until: Instant,
}

/// The latest message on each topic, which all the tabs share.
#[derive(Default)]
pub struct Press {
    editions: FxHashMap<Topic, Edition>,
    printed: u64,
}

impl Press {
    /// With a number that changes when the message does.
    pub fn latest(&mut self, topic: Topic, desk: &mut Desk, runtime: &Runtime) -> (u64, Bytes) {
        let (start, stamp, known) = (Instant::now(), topic.stamp(desk, runtime), self.editions.get(&topic));
        if let Some(known) =
            known.filter(|known| start < known.rests_until || stamp.is_some() && stamp == known.stamp)
        {
            return (known.number, known.message.clone());
        }
        let message = topic.make(desk, runtime);
        self.printed += 1;
        let number =
            known.filter(|known| known.message == message).map_or(self.printed, |known| known.number);
        let rests_until = Instant::now() + (start.elapsed() * REST).clamp(topic.least_rest(), LONGEST_REST);
        self.editions.insert(topic, Edition { stamp, message: message.clone(), number, rests_until });
        (number, message)
    }

    /// Has the effects of a request shown before its answer.
    pub fn hurry(&mut self) {
        self.editions.values_mut().for_each(|edition| edition.rests_until = Instant::now());
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(Topic) -> bool) {
        self.editions.retain(|&topic, _| is_wanted(topic));
    }
}
