//! Every integration test, in one binary.

mod layout;
mod samples;
