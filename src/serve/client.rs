//! A client, for joining a world that a game is driving.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::transport::parse_address;
use crate::app::Error;
use crate::protocol::VERSION;

const TIMEOUT: Duration = Duration::from_secs(20);

pub struct Connection {
    stream: TcpStream,
    pub messages: Option<Box<dyn Iterator<Item = Value> + Send>>,
}

impl Connection {
    /// `text` is an address, which may have `TOKEN@` in front.
    pub fn open(text: &str) -> Result<Self, Error> {
        let (token, address) = match text.rsplit_once('@') {
            Some((token, address)) => (Some(token.to_owned()), address),
            None => (std::env::var("WAYPOST_TOKEN").ok(), text),
        };
        let address = parse_address(address)?;
        let Some(token) = token else {
            let reason =
                "joining needs the server's token: give TOKEN@ADDRESS as it printed, or set WAYPOST_TOKEN";
            return Err(Error::System(reason.into()));
        };
        let connect = || {
            let stream = TcpStream::connect_timeout(&address, TIMEOUT)?;
            let lines = BufReader::new(stream.try_clone()?).lines();
            let messages = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            Ok(Self { stream, messages: Some(Box::new(messages)) })
        };
        let mut connection = connect()
            .map_err(|error: std::io::Error| Error::System(format!("cannot join {address}: {error}")))?;
        connection.call("hello", json!({ "version": VERSION, "token": token }))?;
        Ok(connection)
    }

    /// A response has the method's name as its id.
    pub fn send(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        // The reader finds out if the server has gone.
        self.stream.write_all(format!("{request}\n").as_bytes()).ok();
    }

    /// Waits for the result, unless the messages have been taken.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.send(method, params);
        self.stream.set_read_timeout(Some(TIMEOUT)).ok();
        let response = self.messages.iter_mut().flatten().find(|message| message["id"] == method);
        self.stream.set_read_timeout(None).ok();
        let mut response =
            response.ok_or_else(|| Error::System("no Waypost answers at that address".into()))?;
        match response["error"]["message"].as_str() {
            Some(reason) => Err(Error::System(reason.into())),
            None => Ok(response["result"].take()),
        }
    }
}
