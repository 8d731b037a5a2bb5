//! The clients, their lines, and the methods that depend on which client calls.

use std::collections::{BTreeMap, BTreeSet};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::methods::{self, failed, params};
use super::rpc::{
    self, FAILED, INVALID_REQUEST, NEEDS_TOKEN, Outcome, Request, RpcError, VERSION, WRONG_VERSION, result,
};
use super::transport::{self, ClientEvent, MAX_LINE_BYTES, OnEvent, Outbox, STDIO, parse_address};
use crate::app::commands::checks::Point;
use crate::app::commands::stepping::{self, Body, Intent};
use crate::app::token::{is_token, new_token};
use crate::app::{Error, LineKind, files};
use crate::formats::text::whole_number;
use crate::lua::Runtime;

/// The methods that need the token even on this machine, because they run Lua or lead to something that does.
const PRIVILEGED_METHODS: [&str; 4] = ["eval", "cancel", "complete", "view"];
const MAX_SUBSCRIPTIONS: usize = 256;
const MAX_LINES_KEPT: usize = 1000;
/// How long TCP clients have to take their last lines, when the server ends.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Options {
    pub listen: Option<String>,
    pub token: Option<String>,
    pub serves_stdio: bool,
    pub ends_with_first_client: bool,
}

/// What the server needs of the loop that it runs in.
pub trait Host {
    fn after_tick(&mut self);

    /// Starts the viewer if need be, and gives its address.
    fn view(&mut self, port: u16) -> Result<String, Error>;
}

struct Client {
    outbox: Outbox,
    has_token: bool,
    events: BTreeSet<String>,
}

/// The responses to one line.
struct Reply {
    client: u64,
    responses: Vec<String>,
    is_batch: bool,
}

/// A line of Lua that is being run for a client.
#[derive(Default)]
struct RunningEntry {
    client: u64,
    /// The request's id. A notification has none, so nothing waits for the entry.
    id: Option<String>,
    output: Vec<String>,
    has_failed: bool,
    /// The rest of the batch, which waits with the entry.
    reply: Option<Reply>,
}

pub struct Server {
    clients: BTreeMap<u64, Client>,
    token: String,
    /// Whether the server listens beyond this machine, so that everything needs the token.
    is_exposed: bool,
    /// The client whose leaving ends the server.
    owner: Option<u64>,
    pub is_over: bool,
    /// The client whose walk is being recorded.
    walker: Option<u64>,
    entry: Option<RunningEntry>,
}

impl Server {
    /// Starts to listen. `on_event` is called on other threads, and must pass each event to [`Self::receive`].
    pub fn open(
        runtime: &Runtime,
        options: Options,
        on_event: impl Fn(ClientEvent) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let address = options.listen.as_deref().map(parse_address).transpose()?;
        let is_exposed = address.is_some_and(|address| !address.ip().is_loopback());
        let given_token = options.token.filter(|token| !token.is_empty());
        let token = match &given_token {
            Some(token) => token.clone(),
            None if is_exposed => {
                let reason = "other machines can reach that address, so it needs --token or WAYPOST_TOKEN";
                return Err(Error::InvalidRequest(reason.into()));
            }
            None => {
                new_token().map_err(|error| Error::InvalidRequest(format!("cannot make a token: {error}")))?
            }
        };
        let on_event: OnEvent = Arc::new(on_event);
        let console = &mut runtime.session().console;
        if let Some(address) = address {
            let cannot_listen = |error| Error::InvalidRequest(format!("cannot listen on {address}: {error}"));
            let listener = TcpListener::bind(address).map_err(cannot_listen)?;
            let address = listener.local_addr().map_err(cannot_listen)?;
            if !options.serves_stdio {
                console.print(&address.to_string());
            }
            let shown_token = if given_token.is_some() { "TOKEN" } else { &token };
            console.note(&format!("to join it: waypost repl --attach {shown_token}@{address}"));
            transport::serve_tcp(listener, on_event.clone());
        }
        let mut owner = options.ends_with_first_client.then_some(STDIO + 1);
        if options.serves_stdio {
            transport::serve_stdio(on_event);
            owner = Some(STDIO);
        }
        console.relay = Some(Vec::new());
        let clients = BTreeMap::new();
        Ok(Self { clients, token, is_exposed, owner, is_over: false, walker: None, entry: None })
    }

    pub fn receive(&mut self, runtime: &Runtime, host: &mut impl Host, event: ClientEvent) {
        match event {
            ClientEvent::Connected(id, outbox) => {
                self.clients.insert(id, Client { outbox, has_token: id == STDIO, events: BTreeSet::new() });
            }
            ClientEvent::Line(id, line, _done) => self.answer(runtime, host, id, line.as_deref()),
            ClientEvent::Disconnected(id) => {
                if self.walker == Some(id)
                    && let Err(error) = self.finish_recording(runtime)
                {
                    runtime.session().console.error(error);
                }
                if self.entry.as_ref().is_some_and(|entry| entry.client == id) {
                    self.abandon_entry(runtime, "the input ended");
                }
                if self.owner == Some(id) {
                    // The owner's outbox stays open for the last lines.
                    self.is_over = true;
                } else {
                    self.clients.remove(&id);
                }
                self.update_subscriptions(runtime);
            }
        }
    }

    /// Sends what the scripts have printed and emitted, and answers an entry that has ended.
    pub fn relay(&mut self, runtime: &Runtime) {
        let recipients = || self.clients.values().filter(|client| client.has_token || !self.is_exposed);
        // Lines are kept until there is a client to send them to.
        let lines = match &mut runtime.session().console.relay {
            Some(lines) if recipients().next().is_some() => std::mem::take(lines),
            _ => Vec::new(),
        };
        for (kind, text) in lines {
            let line = rpc::notification("output", json!({ "kind": kind.message_kind(), "text": text }));
            for client in recipients() {
                client.outbox.notify(&line);
            }
            if let Some(entry) = &mut self.entry
                && entry.output.len() < MAX_LINES_KEPT
            {
                entry.has_failed |= kind == LineKind::EntryError;
                entry.output.push(text);
            }
        }
        for (event, args) in std::mem::take(&mut runtime.subscriptions().queued) {
            let line = rpc::notification("event", json!({ "event": event, "args": args }));
            for client in recipients().filter(|client| client.events.contains(&event)) {
                client.outbox.notify(&line);
            }
        }
        if let Some(mut entry) =
            self.entry.take_if(|entry| entry.reply.is_some() && !runtime.is_entry_running())
            && let Some(mut reply) = entry.reply.take()
        {
            reply.responses.extend(entry.response());
            self.send(reply);
        }
    }

    /// Sends all that is still owed. Fails if stdout could not be written, unless its reader had gone.
    pub fn close(mut self, runtime: &Runtime) -> Result<(), Error> {
        self.abandon_entry(runtime, "the server ended");
        let stdio = self.clients.remove(&STDIO);
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        for client in self.clients.values() {
            client.outbox.flush_until(deadline);
        }
        let written = stdio.map_or(Ok(()), |client| client.outbox.drain());
        written.map_err(|error| files::stdout_error(&error))
    }

    /// Cancels an entry that can no longer end, and answers it and the rest of its batch.
    fn abandon_entry(&mut self, runtime: &Runtime, reason: &str) {
        self.relay(runtime);
        let Some(entry) = self.entry.take() else { return };
        runtime.cancel_entry();
        if let (Some(id), Some(mut reply)) = (entry.id, entry.reply) {
            let error = RpcError::new(FAILED, format!("{reason} while the entry still waited"));
            reply.responses.push(rpc::response(&id, Err(error)));
            self.send(reply);
        }
    }

    fn answer(&mut self, runtime: &Runtime, host: &mut impl Host, client: u64, line: Option<&[u8]>) {
        let parsed = match line {
            Some(line) if line.trim_ascii().is_empty() => return,
            Some(line) => rpc::parse_line(line),
            None => {
                Err(RpcError::new(INVALID_REQUEST, format!("the line is longer than {MAX_LINE_BYTES} bytes")))
            }
        };
        let (messages, is_batch) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                let responses = vec![rpc::response("null", Err(error))];
                return self.send(Reply { client, responses, is_batch: false });
            }
        };
        let mut reply = Reply { client, responses: Vec::new(), is_batch };
        for message in messages {
            let request = match Request::read(message) {
                Ok(request) => request,
                Err(response) => {
                    reply.responses.push(response);
                    continue;
                }
            };
            let outcome = self.call(runtime, host, client, &request);
            self.relay(runtime);
            if let (Some(id), Some(outcome)) = (request.id, outcome.transpose()) {
                reply.responses.push(rpc::response(id, outcome));
            }
            if let Some(entry) =
                self.entry.take_if(|entry| entry.reply.is_none() && !runtime.is_entry_running())
            {
                reply.responses.extend(entry.response());
            }
        }
        // Only an entry of this line can have an id and no reply yet.
        match self.entry.as_mut().filter(|entry| entry.id.is_some() && entry.reply.is_none()) {
            Some(entry) => entry.reply = Some(reply),
            None => self.send(reply),
        }
    }

    /// Gives the result as JSON, or `None` for an entry, whose result comes when it ends.
    fn call(
        &mut self,
        runtime: &Runtime,
        host: &mut impl Host,
        id: u64,
        request: &Request,
    ) -> Result<Option<String>, RpcError> {
        let method = request.method.as_str();
        let client = self.clients.get_mut(&id).ok_or_else(|| RpcError::new(FAILED, "the client has gone"))?;
        if !client.has_token && method != "hello" && (self.is_exposed || PRIVILEGED_METHODS.contains(&method))
        {
            return Err(RpcError::new(NEEDS_TOKEN, "this needs the server's token; give it in `hello`"));
        }
        let outcome = match method {
            "hello" => client.hello(runtime, &self.token, request),
            "subscribe" => {
                params!(request => events: BTreeSet<String>);
                if events.len() > MAX_SUBSCRIPTIONS {
                    let reason = format!("a client listens for at most {MAX_SUBSCRIPTIONS} events");
                    return Err(Error::Limit(reason).into());
                }
                client.events = events;
                self.update_subscriptions(runtime);
                result(true)
            }
            "tick" => tick(runtime, host, request),
            "record" if self.walker.is_some_and(|walker| walker != id) => {
                Err(RpcError::new(FAILED, "another client's walk is being recorded"))
            }
            "record" => {
                params!(request => pos: Point, #[serde(default)] dt: Option<f64>);
                runtime.record_sample(dt, pos)?;
                self.walker = Some(id);
                methods::graph_size(runtime)
            }
            "finish_recording" => {
                self.finish_recording(runtime).map_err(failed).and_then(|()| methods::graph_size(runtime))
            }
            "view" => {
                params!(request => #[serde(default, deserialize_with = "whole_number")] port: u16);
                result(json!({ "address": host.view(port).map_err(failed)? }))
            }
            "eval" if self.entry.as_ref().is_some_and(|entry| entry.id.is_some()) => {
                Err(RpcError::new(FAILED, "an earlier entry still waits; `cancel` ends it"))
            }
            "eval" => {
                params!(request => source: String);
                let request_id = request.id.map(String::from);
                self.entry = Some(RunningEntry { client: id, id: request_id, ..RunningEntry::default() });
                runtime.submit_entry(&source);
                return Ok(None);
            }
            _ => methods::call(runtime, request),
        };
        outcome.map(Some)
    }

    fn finish_recording(&mut self, runtime: &Runtime) -> Result<(), Error> {
        self.walker = None;
        runtime.stop_recording();
        runtime.session().flush_saves()
    }

    fn update_subscriptions(&self, runtime: &Runtime) {
        runtime.subscriptions().names =
            self.clients.values().flat_map(|client| client.events.iter().cloned()).collect();
        if runtime.subscriptions().names.contains("zone") {
            runtime.session().world.track_zones();
        }
    }

    fn send(&self, Reply { client, mut responses, is_batch }: Reply) {
        let Some(client) = self.clients.get(&client) else { return };
        if is_batch && !responses.is_empty() {
            client.outbox.send(format!("[{}]", responses.join(",")));
        } else if let Some(response) = responses.pop() {
            client.outbox.send(response);
        }
    }
}

fn tick(runtime: &Runtime, host: &mut impl Host, request: &Request) -> Outcome {
    params!(request => #[serde(default)] dt: Option<f64>, #[serde(default)] bodies: Vec<Body>);
    #[derive(Serialize)]
    struct TickResult {
        time: f64,
        intents: Vec<Intent>,
    }
    let dt = dt.unwrap_or_else(|| runtime.session().world.seconds_in(1));
    let ticks = stepping::begin_step(&mut runtime.session(), dt, &bodies)?;
    for _ in (0..ticks).take_while(|_| runtime.speed().is_some()) {
        runtime.tick();
        host.after_tick();
    }
    let intents = stepping::end_step(&mut runtime.session(), ticks);
    result(TickResult { time: runtime.session().world.time(), intents })
}

impl Client {
    fn hello(&mut self, runtime: &Runtime, server_token: &str, request: &Request) -> Outcome {
        params!(request => #[serde(deserialize_with = "whole_number")] version: u32, #[serde(default)] token: Option<String>);
        if !(1..=VERSION).contains(&version) {
            let reason = format!("this Waypost speaks version {VERSION} of the protocol, not {version}");
            return Err(RpcError::new(WRONG_VERSION, reason));
        } else if token.as_deref().is_some_and(|token| !is_token(token, server_token)) {
            return Err(RpcError::new(NEEDS_TOKEN, "that is not the server's token"));
        }
        self.has_token |= token.is_some();
        let world = &runtime.session().world;
        let class = &world.classes[0].class().name;
        result(json!({ "version": version, "class": class, "tick": world.seconds_in(1) }))
    }
}

impl RunningEntry {
    fn response(self) -> Option<String> {
        let outcome = result(json!({ "output": self.output, "failed": self.has_failed }));
        Some(rpc::response(&self.id?, outcome))
    }
}
