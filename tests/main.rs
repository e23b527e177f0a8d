//! Every integration test, in one binary.

mod cli;
mod compute;
mod io;
mod layout;
mod project;
#[cfg(feature = "window")]
mod render;
mod samples;
#[cfg(feature = "window")]
mod tools;
mod window;
mod workspace;
