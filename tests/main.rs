//! Every integration test, in one binary. The folders mirror those of `src/`.

#[cfg(feature = "window")]
mod app;
mod cli;
mod compute;
mod data;
mod expression;
mod geo;
mod io;
mod layering;
#[cfg(feature = "window")]
mod render;
mod samples;
mod scene;
mod support;
mod tools;
