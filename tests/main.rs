//! Every integration test, in one binary.

mod cli;
mod io;
mod layout;
mod samples;
#[cfg(feature = "window")]
mod window;
mod workspace;
