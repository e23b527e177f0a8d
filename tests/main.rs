//! Every integration test, in one binary.

mod io;
mod layout;
mod samples;
