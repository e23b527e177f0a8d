//! Rows on the GPU, as both kinds of search start from them.

use super::request::Cloud;
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Gpu};
use crate::data::Float;

/// Rows in their own order.
pub struct DeviceCloud<T> {
    pub coordinates: Buffer<T>,
    pub dim: usize,
    pub batches: Option<Buffer<u32>>,
    pub count: usize,
    pub batch_count: usize,
}

impl<T: Float> DeviceCloud<T> {
    pub fn upload(gpu: &Gpu, cloud: Cloud<T>) -> Result<Self> {
        let coordinates = gpu.upload(cloud.values)?;
        let batches = cloud.batches.map(|batches| gpu.upload(batches));
        let Cloud {
            dim, batch_count, ..
        } = cloud;
        Ok(Self {
            coordinates,
            dim,
            batches: batches.transpose()?,
            count: cloud.len(),
            batch_count,
        })
    }
}
