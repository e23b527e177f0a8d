//! Ways to hold the operators to account: standard inputs, plain oracles, the self-test and the
//! benchmarks.

pub mod bench;
pub mod distances;
pub mod embeddings;
pub mod inputs;
pub mod oracle;
pub mod selftest;
pub mod verify;
