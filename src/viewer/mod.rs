//! The world in a browser. The page in `page/` only draws what it is sent, and sends what is pressed.
//!
//! All here but [`server`] runs on the world's thread, between ticks.

mod bots;
mod cells;
mod coverage;
mod desk;
mod embedded;
mod outbox;
mod request;
mod scenery;
mod server;
mod sketch;
mod topics;
mod walker;
mod waypoints;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxHashMap;
use serde_json::json;

pub use server::ViewerEvent;

use crate::app::{Error, Urgency};
use crate::formats::config::Rule;
use crate::lua::Runtime;
use desk::Desk;
use outbox::Outbox;
use request::{Envelope, Request, Walking};
use topics::{Press, Topic};

const MAX_PAGES: NonZeroUsize = NonZeroUsize::new(1000).unwrap();
const MAX_WATCHED: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub port: u16,
    pub opens_browser: bool,
    /// Whether the page starts in the walker's shoes.
    pub is_for_recording: bool,
    pub rule: Option<Rule>,
}

struct Tab {
    outbox: Arc<Outbox>,
    watched: Vec<Topic>,
    /// The number of the latest edition that it has been sent of each topic.
    seen: FxHashMap<Topic, u64>,
    /// False until it has drawn the last frame, so a tab that is out of sight costs nothing.
    is_ready: bool,
}

pub struct Viewer {
    pub address: String,
    tabs: BTreeMap<u64, Tab>,
    /// Each page's latest ticket, so that a request that is sent again is carried out once.
    served: LruCache<u64, u64, rustc_hash::FxBuildHasher>,
    /// The tab whose keys are down.
    driver: Option<u64>,
    press: Press,
    desk: Desk,
}

impl Viewer {
    /// Starts to listen. Each visit is to be brought back to [`Self::receive`].
    pub fn open(
        runtime: &Runtime,
        options: Options,
        tell: impl Fn(ViewerEvent) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let address = server::start(options.port, tell)?;
        let mut session = runtime.session();
        session.console.transcript.get_or_insert_default();
        let (served, desk) =
            (LruCache::with_hasher(MAX_PAGES, Default::default()), Desk::new(&session.world, options));
        Ok(Self { address, tabs: BTreeMap::new(), served, driver: None, press: Press::default(), desk })
    }

    pub fn receive(&mut self, runtime: &Runtime, visit: ViewerEvent) {
        match visit {
            ViewerEvent::Came(id, outbox) => {
                self.tabs.insert(
                    id,
                    Tab { outbox, watched: Vec::new(), seen: FxHashMap::default(), is_ready: true },
                );
            }
            ViewerEvent::Asked(id, envelope, _turn) => self.answer(runtime, id, envelope),
            ViewerEvent::Left(id) => {
                self.tabs.remove(&id);
                self.forget_unwatched();
                if self.driver.take_if(|driver| *driver == id).is_some() {
                    self.desk.walker.let_go(&mut runtime.session().world);
                }
            }
        }
    }

    pub fn after_tick(&mut self, runtime: &Runtime) {
        self.desk.walker.after_tick(runtime);
    }

    /// Sends each tab whatever has changed.
    pub fn refresh(&mut self, runtime: &Runtime) {
        self.desk.catch_up(runtime);
        for tab in self.tabs.values_mut() {
            for &topic in Topic::USUAL.iter().chain(&tab.watched) {
                if topic == Topic::Frame && !tab.is_ready {
                    continue;
                }
                let (number, message) = self.press.latest(topic, &mut self.desk, runtime);
                if tab.seen.insert(topic, number) != Some(number) {
                    tab.is_ready &= topic != Topic::Frame;
                    tab.outbox.put(Some(topic), message);
                }
            }
        }
    }

    fn answer(&mut self, runtime: &Runtime, id: u64, Envelope { ticket, ask }: Envelope) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let outbox = tab.outbox.clone();
        let is_repeat =
            ticket.is_some_and(|(page, number)| self.served.get(&page).is_some_and(|&last| last >= number));
        let outcome = match ask {
            Request::Ready => return tab.is_ready = true,
            Request::Watch(topics) => {
                tab.watched = topics.into_iter().take(MAX_WATCHED).collect();
                tab.seen.retain(|topic, _| Topic::USUAL.contains(topic) || tab.watched.contains(topic));
                return self.forget_unwatched();
            }
            _ if is_repeat => Ok(json!({})),
            ask => {
                self.driver =
                    if matches!(ask, Request::Walk(Walking::Steer { .. })) { Some(id) } else { self.driver };
                ticket.map(|(page, number)| self.served.put(page, number));
                runtime.session().expect_edits();
                let urgency =
                    if matches!(ask, Request::Walk(_)) { Urgency::Soon } else { Urgency::BeforeAnswer };
                let outcome = self.desk.carry_out(runtime, ask);
                runtime.session().write_drafts(urgency);
                outcome
            }
        };
        if let Some((_, number)) = ticket {
            self.press.hurry();
            self.refresh(runtime);
            let facts = outcome.unwrap_or_else(|why| json!({ "error": why.to_string() }));
            outbox.put(
                None,
                sketch::pack(&json!({ "topic": "answer", "number": number, "facts": facts }), &[]),
            );
        }
    }

    fn forget_unwatched(&mut self) {
        let is_watched = |topic| self.tabs.values().any(|tab| tab.watched.contains(&topic));
        self.press.keep_only(|topic| Topic::USUAL.contains(&topic) || is_watched(topic));
    }
}
