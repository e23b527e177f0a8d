//! Search by a tree of bounding boxes: a kd-tree on the CPU, and a bounding volume hierarchy over a
//! Hilbert curve on the GPU. It suits data with few degrees of freedom, however many columns it has.

pub mod cpu;
pub mod cuda;
pub mod geometry;
