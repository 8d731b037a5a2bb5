//! The world for a game, over JSON-RPC. Start at [`Server`]. Everything but [`transport`] runs on the world's thread.

mod client;
mod lines;
mod rpc;
mod server;
mod transport;

pub use client::Connection;
pub use server::{Options, Server};
pub use transport::ClientEvent;
