//! The operators, and the devices that run them.

pub mod layout;
