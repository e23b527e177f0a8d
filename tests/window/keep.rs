//! Undo, scene files, pictures and themes in the window.
