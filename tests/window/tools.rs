//! The scan tools in the window.
