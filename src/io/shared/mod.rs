//! What the formats share: the way in for bytes, the decoding of numbers and text, and the rules
//! that turn columns into points, listed edges into a graph, and faces into a mesh.

pub mod binary;
pub mod contain;
pub mod edges;
pub mod escapes;
pub mod graphs;
pub mod lines;
pub mod mesh;
pub mod points;
pub mod ranges;
pub mod source;
pub mod words;
