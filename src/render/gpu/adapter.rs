//! Finds an adapter and opens a device on it.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::timestamps::TIMESTAMPS;
use super::{Error, Gpu};

const ATOMICS_64: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS);

/// What to ask of an adapter: its own limits, since the defaults are small, and 64-bit atomics and
/// timestamp queries if it has them.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("nearwalk"),
        required_features: adapter.features() & (ATOMICS_64 | TIMESTAMPS),
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

/// One for the whole process: drivers do not expect to be started and stopped from several threads
/// at once.
fn adapter() -> Result<&'static wgpu::Adapter, Error> {
    static ADAPTER: OnceLock<Result<wgpu::Adapter, Error>> = OnceLock::new();
    let find = || {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        pollster::block_on(instance.request_adapter(&options))
            .map_err(|error| Error::NoAdapter(error.to_string()))
    };
    ADAPTER.get_or_init(find).as_ref().map_err(Error::clone)
}

impl Gpu {
    /// Devices are opened one at a time and then kept, since NVIDIA's driver can hang when threads
    /// open and close them.
    pub fn open(
        adjust: impl FnOnce(&mut wgpu::DeviceDescriptor),
    ) -> Result<(Self, wgpu::AdapterInfo), Error> {
        static OPEN: Mutex<Vec<((wgpu::Features, wgpu::Limits), Gpu)>> = Mutex::new(Vec::new());
        let adapter = adapter()?;
        let mut descriptor = device_descriptor(adapter);
        adjust(&mut descriptor);
        let wanted = (
            descriptor.required_features,
            descriptor.required_limits.clone(),
        );
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, gpu)) = open.iter().find(|(given, _)| *given == wanted) {
            return Ok((gpu.clone(), adapter.get_info()));
        }
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let gpu = Self::new(device, queue);
        open.push((wanted, gpu.clone()));
        Ok((gpu, adapter.get_info()))
    }

    pub fn has_64_bit_atomics(&self) -> bool {
        self.device.features().contains(ATOMICS_64)
    }
}
