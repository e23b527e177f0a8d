//! Search in few dimensions, by a tree of bounding boxes: a kd-tree on the CPU, and a bounding volume
//! hierarchy over a Hilbert curve on the GPU.

pub mod cpu;
pub mod cuda;
