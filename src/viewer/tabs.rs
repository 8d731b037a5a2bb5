//! The open tabs: answering their requests, and sending each the topics that it watches.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::draw_list::pack;
use super::outbox::TabOutbox;
use super::publisher::Publisher;
use super::request::{Envelope, PageRequest, RequestId, Topic, WalkRequest, error_answer};
use super::server::{self, ViewerEvent};
use super::state::{ViewerOptions, ViewerState};
use crate::app::{DraftDeadline, Error};
use crate::lua::Runtime;

const MAX_PAGES: NonZeroUsize = NonZeroUsize::new(1000).unwrap();
const MAX_WATCHED: usize = 16;

struct Tab {
    outbox: Arc<TabOutbox>,
    watched: Vec<Topic>,
    /// The time in the trace that the tab shows, unless it shows the present.
    time: Option<f64>,
    /// The revision of each topic that the tab was last sent.
    sent: FxHashMap<Topic, u64>,
    /// False until the tab has drawn the last frame, so a tab that is out of sight costs nothing.
    is_ready: bool,
}

pub struct Viewer {
    pub address: String,
    _listener: server::Listener,
    tabs: BTreeMap<u64, Tab>,
    /// Each page's latest request number, so that a request that is sent again is handled once.
    last_requests: LruCache<u64, u64, FxBuildHasher>,
    /// The tab whose keys are down.
    steering_tab: Option<u64>,
    publisher: Publisher,
    state: ViewerState,
}

impl Viewer {
    /// Starts to listen. `on_event` is called on another thread, and must pass each event to [`Self::receive`].
    pub fn open(
        runtime: &Runtime,
        options: ViewerOptions,
        on_event: impl Fn(ViewerEvent) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (address, _listener) = server::start(options.port, on_event)?;
        let session = runtime.session();
        Ok(Self {
            address,
            _listener,
            tabs: BTreeMap::new(),
            last_requests: LruCache::with_hasher(MAX_PAGES, FxBuildHasher),
            steering_tab: None,
            publisher: Publisher::default(),
            state: ViewerState::new(&session.world, options),
        })
    }

    pub fn receive(&mut self, runtime: &Runtime, event: ViewerEvent) {
        match event {
            ViewerEvent::Connected(id, outbox) => {
                let tab = Tab {
                    outbox,
                    watched: Vec::new(),
                    time: None,
                    sent: FxHashMap::default(),
                    is_ready: true,
                };
                self.tabs.insert(id, tab);
            }
            ViewerEvent::Request(id, envelope, _permit) => self.answer(runtime, id, envelope),
            ViewerEvent::Disconnected(id) => {
                self.tabs.remove(&id);
                self.forget_unwatched();
                if self.steering_tab == Some(id) {
                    self.steering_tab = None;
                    self.state.walker.release_keys(&mut runtime.session().world);
                }
            }
        }
    }

    /// For another level. Nothing that a page holds is of use there, so each loads itself again.
    pub fn start_afresh(&mut self, runtime: &Runtime) {
        self.state = ViewerState::new(&runtime.session().world, self.state.options);
        self.publisher = Publisher::default();
        self.steering_tab = None;
        for tab in std::mem::take(&mut self.tabs).into_values() {
            tab.outbox.put(None, pack(&json!({ "topic": "reload" }), &[]));
        }
    }

    pub fn after_tick(&mut self, runtime: &Runtime) {
        self.state.walker.after_tick(runtime);
    }

    /// Sends each tab whatever has changed.
    pub fn refresh(&mut self, runtime: &Runtime) {
        self.state.update(runtime);
        for tab in self.tabs.values_mut() {
            for &topic in Topic::DEFAULT.iter().chain(&tab.watched) {
                if topic == Topic::Frame && !tab.is_ready {
                    continue;
                }
                if let Some((revision, message)) =
                    self.publisher.latest(topic, tab.time, &mut self.state, runtime)
                    && tab.sent.insert(topic, revision) != Some(revision)
                {
                    tab.is_ready &= topic != Topic::Frame;
                    tab.outbox.put(Some(topic), message);
                }
            }
        }
    }

    fn answer(&mut self, runtime: &Runtime, id: u64, Envelope { request_id, ask: request }: Envelope) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let outbox = tab.outbox.clone();
        let is_repeat = request_id.is_some_and(|RequestId { page, number }| {
            self.last_requests.get(&page).is_some_and(|&last| last >= number)
        });
        let outcome = match request {
            PageRequest::Ready => {
                tab.is_ready = true;
                return;
            }
            PageRequest::Seek(time) => {
                tab.time = time;
                return self.forget_unwatched();
            }
            PageRequest::Watch(topics) => {
                tab.watched = topics.into_iter().take(MAX_WATCHED).collect();
                tab.sent.retain(|topic, _| Topic::DEFAULT.contains(topic) || tab.watched.contains(topic));
                return self.forget_unwatched();
            }
            _ if is_repeat => Ok(json!({})),
            request => self.handle(runtime, id, request),
        };
        let Some(RequestId { page, number }) = request_id else { return };
        if !is_repeat {
            self.last_requests.put(page, number);
        }
        // The request's effects are shown before its answer.
        self.publisher.end_cooldowns();
        self.refresh(runtime);
        let data = outcome.unwrap_or_else(error_answer);
        outbox.put(None, pack(&json!({ "topic": "answer", "number": number, "data": data }), &[]));
    }

    fn handle(&mut self, runtime: &Runtime, tab: u64, request: PageRequest) -> Result<Value, Error> {
        if matches!(request, PageRequest::Walk(WalkRequest::Steer { .. })) {
            self.steering_tab = Some(tab);
        }
        let deadline = match request {
            PageRequest::Walk(_) => DraftDeadline::Soon,
            _ => DraftDeadline::BeforeAnswer,
        };
        runtime.session().expect_edits();
        let outcome = self.state.handle(runtime, request);
        runtime.session().write_drafts(deadline);
        outcome
    }

    fn forget_unwatched(&mut self) {
        let watched = self.tabs.values().flat_map(|tab| tab.watched.iter().copied());
        let times: Vec<_> = self.tabs.values().filter_map(|tab| tab.time).collect();
        self.publisher.retain(&watched.chain(Topic::DEFAULT).collect::<Vec<_>>(), &times);
    }
}
