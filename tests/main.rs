//! Every integration test, in one binary.

mod cli;
mod compute;
mod features;
mod graphs;
mod io;
mod layout;
mod project;
#[cfg(feature = "window")]
mod render;
mod samples;
mod studies;
mod tools;
#[cfg(feature = "window")]
mod window;
mod workspace;
