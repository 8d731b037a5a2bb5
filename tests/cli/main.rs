//! The program, used as its users use it: files in a folder, a command, and what comes out.

mod bad_input;
mod behaviours;
mod bots;
mod explain;
mod files;
mod levels;
mod project;
mod quake3;
mod real_maps;
mod recording;
mod reloading;
mod routes;
mod safety;
mod samples;
mod tasks;
#[cfg(unix)]
mod terminal;
