//! Where a server listens, and with what token.

use std::collections::BTreeMap;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

use super::Server;
use super::wire::{self, ClientEvent};
use crate::app::Error;
use crate::app::token::new_token;
use crate::lua::Runtime;

pub struct Options {
    pub listen: Option<String>,
    pub token: Option<String>,
    /// Whether stdin and stdout are served, and whether it all ends with the first client.
    pub stdio: bool,
    pub once: bool,
}

/// A bare port is on this machine.
pub fn address_of(text: &str) -> Result<SocketAddr, Error> {
    let whole = text
        .trim_start_matches(':')
        .parse::<u16>()
        .map_or_else(|_| text.to_owned(), |port| format!("127.0.0.1:{port}"));
    let found = whole.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Error::InvalidRequest(format!("`{text}` is not a port, or an address such as 127.0.0.1:7878"))
    })
}

impl Server {
    /// All traffic is to be brought back to [`Self::receive`].
    pub fn open(
        runtime: &Runtime,
        options: Options,
        tell: impl Fn(ClientEvent) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (address, given) = (
            options.listen.as_deref().map(address_of).transpose()?,
            options.token.filter(|token| !token.is_empty()),
        );
        let (is_exposed, is_given) =
            (address.is_some_and(|address| !address.ip().is_loopback()), given.is_some());
        if is_exposed && !is_given {
            return Err(Error::InvalidRequest(
                "other machines can reach that address, so it needs --token or WAYPOST_TOKEN".into(),
            ));
        }
        let token = given
            .map_or_else(new_token, Ok)
            .map_err(|error| Error::InvalidRequest(format!("cannot make a token: {error}")))?;
        let (tell, console): (wire::Tell, _) = (Arc::new(tell), &mut runtime.session().console);
        if let Some(address) = address {
            let bound =
                TcpListener::bind(address).and_then(|listener| Ok((listener.local_addr()?, listener)));
            let (address, listener) = bound
                .map_err(|error| Error::InvalidRequest(format!("cannot listen on {address}: {error}")))?;
            if !options.stdio {
                console.print(&address.to_string());
            }
            let key = if is_given { "TOKEN" } else { &token };
            console.note(&format!("to join it: waypost repl --attach {key}@{address}"));
            wire::serve_tcp(listener, tell.clone());
        }
        if options.stdio {
            wire::serve_stdio(tell);
        }
        console.relay = Some(Vec::new());
        let owner = options.stdio.then_some(wire::STDIO).or(options.once.then_some(1));
        Ok(Self {
            clients: BTreeMap::new(),
            token,
            is_exposed,
            owner,
            is_over: false,
            walker: None,
            entry: None,
        })
    }
}
