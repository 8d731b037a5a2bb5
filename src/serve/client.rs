//! The other end: joining a world that a game is driving.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::VERSION;
use super::opening::address_of;
use crate::app::Error;

const PATIENCE: Duration = Duration::from_secs(20);

pub struct Connection {
    stream: TcpStream,
    pub messages: Option<Messages>,
}

pub struct Messages(BufReader<TcpStream>);

impl Iterator for Messages {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.0.read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok())
    }
}

impl Connection {
    /// `text` is an address, which may have `TOKEN@` in front.
    pub fn open(text: &str) -> Result<Self, Error> {
        let (token, address) =
            text.rsplit_once('@').map_or((None, text), |(token, address)| (Some(token.to_owned()), address));
        let missing = || {
            Error::System(
                "joining needs the server's token: give TOKEN@ADDRESS as it printed, or set WAYPOST_TOKEN"
                    .into(),
            )
        };
        let (address, token) = (
            address_of(address)?,
            token.or_else(|| std::env::var("WAYPOST_TOKEN").ok()).ok_or_else(missing)?,
        );
        let connect = || {
            let stream = TcpStream::connect_timeout(&address, PATIENCE)?;
            Ok(Self { messages: Some(Messages(BufReader::new(stream.try_clone()?))), stream })
        };
        let mut connection = connect()
            .map_err(|error: std::io::Error| Error::System(format!("cannot join {address}: {error}")))?;
        connection.ask("hello", json!({ "version": VERSION, "token": token }))?;
        Ok(connection)
    }

    /// A response has the method's name as its id.
    pub fn send(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        // The reader finds out if the server has gone.
        self.stream.write_all(format!("{request}\n").as_bytes()).ok();
    }

    /// Waits for the result, unless the messages have been taken.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.send(method, params);
        self.stream.set_read_timeout(Some(PATIENCE)).ok();
        let response = self.messages.iter_mut().flatten().find(|message| message["id"] == method);
        self.stream.set_read_timeout(None).ok();
        let mut response =
            response.ok_or_else(|| Error::System("no Waypost answers at that address".into()))?;
        match response["error"]["message"].as_str() {
            Some(why) => Err(Error::System(why.into())),
            None => Ok(response["result"].take()),
        }
    }
}
