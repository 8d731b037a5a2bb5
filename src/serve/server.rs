//! The clients, and the methods that depend on which client calls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::lines::{LineId, Lines, Message};
use super::rpc::{self, Envelope};
use super::transport::{self, ClientEvent, OnEvent, Outbox, STDIO, parse_address};
use crate::api::World;
use crate::app::token::{is_token, new_token};
use crate::app::{Error, LineKind, Session, files};
use crate::lua::{Generation, Runtime};
use crate::protocol::{self, FAILED, NEEDS_TOKEN, Outcome, RpcError, failed, params, result};

/// The methods that need the token even on this machine, because they run Lua or read files, or lead to something that does.
const PRIVILEGED_METHODS: [&str; 6] = ["call", "load_level", "eval", "cancel", "complete", "view"];

const MAX_LINES_KEPT: usize = 1000;
/// How long TCP clients have to take their last lines, when the server ends.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Options {
    pub listen: Option<String>,
    pub token: Option<String>,
    pub serves_stdio: bool,
    pub ends_with_first_client: bool,
}

struct Client {
    outbox: Outbox,
    has_token: bool,
    events: BTreeSet<String>,
    /// A client that has left is kept until the work that it asked for is done.
    has_left: bool,
    has_entries: bool,
}

/// A request whose answer comes later.
struct Deferred {
    client: u64,
    line: LineId,
    /// The request's id. A notification has none, so no answer waits for it.
    id: Option<String>,
}

/// A line of Lua that is being run for a client.
struct RunningEntry {
    request: Deferred,
    output: Vec<String>,
    has_failed: bool,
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
    generation: Option<(Deferred, Generation)>,
    lines: Lines,
    /// The clients whose requests wait for their work in the background.
    waiting: Vec<u64>,
    has_ticked: bool,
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
        let Session { console, sources, .. } = &mut *runtime.session();
        if let Some(address) = address {
            let cannot_listen = |error| Error::InvalidRequest(format!("cannot listen on {address}: {error}"));
            let listener = TcpListener::bind(address).map_err(cannot_listen)?;
            let address = listener.local_addr().map_err(cannot_listen)?;
            if !options.serves_stdio {
                console.print(&address.to_string());
            }
            let shown_token = if given_token.is_some() { "TOKEN" } else { &token };
            console.note(&if sources.is_frozen {
                format!("its token: {shown_token}")
            } else {
                format!("to join it: waypost repl --attach {shown_token}@{address}")
            });
            transport::serve_tcp(listener, on_event.clone());
        }
        let mut owner = options.ends_with_first_client.then_some(STDIO + 1);
        if options.serves_stdio {
            transport::serve_stdio(on_event);
            owner = Some(STDIO);
        }
        console.relay = Some(Vec::new());
        let clients = BTreeMap::new();
        Ok(Self {
            clients,
            token,
            is_exposed,
            owner,
            is_over: false,
            walker: None,
            entry: None,
            generation: None,
            lines: Lines::default(),
            waiting: Vec::new(),
            has_ticked: false,
        })
    }

    pub fn receive(&mut self, world: &mut World, event: ClientEvent) {
        match event {
            ClientEvent::Connected(id, outbox) => {
                let client = Client {
                    outbox,
                    has_token: id == STDIO,
                    events: BTreeSet::new(),
                    has_left: false,
                    has_entries: false,
                };
                self.clients.insert(id, client);
            }
            ClientEvent::Line(id, line, permit) => self.lines.add(id, line.as_deref(), permit),
            ClientEvent::Disconnected(id) => {
                if let Some(client) = self.clients.get_mut(&id) {
                    client.has_left = true;
                }
            }
        }
        self.update(world);
    }

    /// Carries out the requests that need not wait, and sends all that is due.
    pub fn update(&mut self, world: &mut World) {
        self.relay(&world.runtime);
        while let Some((line, client, message)) = self.next_request(&world.runtime) {
            let response = match message.read() {
                Ok(envelope) => {
                    let outcome = self.call(world, (client, line), &envelope).transpose();
                    envelope.id.zip(outcome).map(|(id, outcome)| rpc::response(id, outcome))
                }
                Err(response) => Some(response),
            };
            self.lines.respond(line, response);
            self.relay(&world.runtime);
        }
        let is_done =
            |&(&id, client): &(&u64, &Client)| client.has_left && !self.is_working_for(&world.runtime, id);
        for id in self.clients.iter().filter(is_done).map(|(&id, _)| id).collect::<Vec<_>>() {
            self.part_with(world, id);
        }
    }

    /// A client's requests wait for the work that it has asked for, so that a file of requests runs in order. A
    /// running game must not wait, and shows itself by a `tick` or by notifications.
    fn next_request(&mut self, runtime: &Runtime) -> Option<(LineId, u64, Message)> {
        let is_a_games = |line: &VecDeque<Message>| {
            line.iter().any(|request| request.has_method(&["tick"]))
                || self.has_ticked && line.iter().all(Message::is_notification)
        };
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|&id| {
            self.is_working_for(runtime, id) && !self.lines.next_line(id).is_some_and(is_a_games)
        });
        self.waiting = waiting;
        self.lines.next_request(&self.waiting)
    }

    fn is_working_for(&self, runtime: &Runtime, client: u64) -> bool {
        self.generation.as_ref().is_some_and(|(request, _)| request.client == client)
            || runtime.has_entry_work() && self.clients.get(&client).is_some_and(|client| client.has_entries)
    }

    fn part_with(&mut self, world: &mut World, id: u64) {
        if self.walker.take_if(|walker| *walker == id).is_some()
            && let Err(error) = world.finish_recording()
        {
            world.runtime.session().console.error(error);
        }
        let runtime = &world.runtime;
        if self.entry.as_ref().is_some_and(|entry| entry.request.client == id) {
            self.relay(runtime);
            self.abandon_entry(runtime, "the input ended");
            self.relay(runtime);
        }
        if self.owner == Some(id) {
            // The owner's outbox stays open for the last lines.
            self.is_over = true;
        } else {
            self.clients.remove(&id);
        }
        self.update_subscriptions(runtime);
    }

    /// Sends what the scripts have printed and emitted, and then the answers that are complete.
    fn relay(&mut self, runtime: &Runtime) {
        if let Some(outcome) = self.generation.as_mut().and_then(|(_, it)| runtime.poll_generation(it))
            && let Some((request, _)) = self.generation.take()
        {
            self.answer(request, protocol::finish_generation(runtime, outcome));
        }
        let recipients = || self.clients.values().filter(|client| client.has_token || !self.is_exposed);
        // Lines are kept until there is a client to send them to.
        let lines = match &mut runtime.session().console.relay {
            Some(lines) if recipients().next().is_some() => std::mem::take(lines),
            _ => Vec::new(),
        };
        for (kind, text) in lines {
            let line = protocol::output_notification(kind.message_kind(), &text);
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
            let line = protocol::event_notification(&event, &args);
            for client in recipients().filter(|client| client.events.contains(&event)) {
                client.outbox.notify(&line);
            }
        }
        if let Some(entry) = self.entry.take_if(|_| !runtime.is_entry_running()) {
            self.answer(entry.request, result(json!({ "output": entry.output, "failed": entry.has_failed })));
        }
        for (client, reply) in self.lines.take_replies() {
            if let Some(client) = self.clients.get(&client) {
                client.outbox.send(reply);
            }
        }
    }

    fn defer(&mut self, (client, line): (u64, LineId), envelope: &Envelope) -> Deferred {
        if envelope.id.is_some() {
            self.lines.defer(line);
        }
        Deferred { client, line, id: envelope.id.map(String::from) }
    }

    fn answer(&mut self, request: Deferred, outcome: Outcome) {
        if let Some(id) = request.id {
            self.lines.respond_later(request.line, rpc::response(&id, outcome));
        }
    }

    /// Sends all that is still owed. Fails if stdout could not be written, unless its reader had gone.
    pub fn close(mut self, runtime: &Runtime) -> Result<(), Error> {
        self.relay(runtime);
        self.abandon_work(runtime, "the server ended");
        self.relay(runtime);
        let stdio = self.clients.remove(&STDIO);
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        for client in self.clients.values() {
            client.outbox.flush_until(deadline);
        }
        let written = stdio.map_or(Ok(()), |client| client.outbox.drain());
        written.map_err(|error| files::stdout_error(&error))
    }

    /// Answers the `generate` and the `eval` that can no longer end.
    fn abandon_work(&mut self, runtime: &Runtime, reason: &str) {
        if let Some((request, _)) = self.generation.take() {
            self.answer(
                request,
                Err(RpcError::new(FAILED, format!("{reason} before the generator was done"))),
            );
        }
        self.abandon_entry(runtime, reason);
    }

    /// Cancels an entry that can no longer end, and answers it.
    fn abandon_entry(&mut self, runtime: &Runtime, reason: &str) {
        if let Some(entry) = self.entry.take() {
            runtime.cancel_entry();
            let error = RpcError::new(FAILED, format!("{reason} while the entry still waited"));
            self.answer(entry.request, Err(error));
        }
    }

    /// Gives the result as JSON, or `None` if it comes later.
    fn call(
        &mut self,
        world: &mut World,
        (id, line): (u64, LineId),
        envelope: &Envelope,
    ) -> Result<Option<String>, RpcError> {
        let (runtime, request) = (&world.runtime, &envelope.request);
        let method = request.method.as_str();
        let client = self.clients.get_mut(&id).ok_or_else(|| RpcError::new(FAILED, "the client has gone"))?;
        if !client.has_token && method != "hello" && (self.is_exposed || PRIVILEGED_METHODS.contains(&method))
        {
            return Err(RpcError::new(NEEDS_TOKEN, "this needs the server's token; give it in `hello`"));
        }
        let outcome = match method {
            "hello" => {
                let (answer, token) = protocol::hello(runtime, request)?;
                if token.as_deref().is_some_and(|token| !is_token(token, &self.token)) {
                    return Err(RpcError::new(NEEDS_TOKEN, "that is not the server's token"));
                }
                client.has_token |= token.is_some();
                Ok(answer)
            }
            "subscribe" => {
                client.events = protocol::read_events(request)?;
                self.update_subscriptions(runtime);
                result(true)
            }
            "tick" => {
                self.has_ticked = true;
                protocol::call(world, request)
            }
            "load_level" => {
                self.walker = None;
                let answer = protocol::call(world, request)?;
                self.abandon_work(&world.runtime, "the level changed");
                Ok(answer)
            }
            "cancel"
                if !runtime.is_entry_running()
                    && let Some((generating, generation)) = self.generation.take() =>
            {
                self.answer(generating, Err(failed(generation.worker.cancel())));
                result(true)
            }
            "generate" => {
                let generation = runtime.start_generating(0, Value::Null).map_err(failed)?;
                self.generation = Some((self.defer((id, line), envelope), generation));
                self.waiting.push(id);
                return Ok(None);
            }
            "record" if self.walker.is_some_and(|walker| walker != id) => {
                Err(RpcError::new(FAILED, "another client's walk is being recorded"))
            }
            "record" => protocol::call(world, request).inspect(|_| self.walker = Some(id)),
            "finish_recording" => {
                self.walker = None;
                protocol::call(world, request)
            }
            "eval" if self.entry.as_ref().is_some_and(|entry| entry.request.id.is_some()) => {
                Err(RpcError::new(FAILED, "an earlier entry still waits; `cancel` ends it"))
            }
            "eval" if !world.is_frozen() => {
                params!(request => source: String);
                client.has_entries = true;
                let request = self.defer((id, line), envelope);
                self.entry = Some(RunningEntry { request, output: Vec::new(), has_failed: false });
                runtime.submit_entry(&source);
                self.waiting.extend(runtime.is_entry_at_work().then_some(id));
                return Ok(None);
            }
            _ => protocol::call(world, request),
        };
        outcome.map(Some)
    }

    fn update_subscriptions(&self, runtime: &Runtime) {
        runtime.subscribe(self.clients.values().flat_map(|client| client.events.iter().cloned()).collect());
    }
}
