//! The program, used as its users use it: files in a folder, a command, and what comes out.

mod archives;
mod bad_input;
mod behaviours;
mod bots;
mod browser;
mod bsp;
mod checking;
mod converting;
mod corrupting;
mod crowds;
mod endurance;
mod explain;
mod fields;
mod files;
mod fixtures;
mod foreign;
mod games;
mod generating;
mod layout;
mod levels;
mod library;
mod moving;
mod navcells;
mod navmesh;
mod obstructions;
mod paths;
mod project;
mod promises;
mod protocol;
mod quake1;
mod quake3;
mod real_maps;
mod recipes;
mod recording;
mod reloading;
mod routes;
mod safety;
mod samples;
#[cfg(unix)]
mod saving;
mod tasks;
#[cfg(unix)]
mod terminal;
mod tiled;
mod viewer;
mod zones;
