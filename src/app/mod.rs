//! The explorer's window. Panels read a [`Workspace`](crate::scene::Workspace) and emit actions;
//! they change nothing.
//!
//! From the top down: `explorer` runs each frame; `panels` and `viewport` lay it out; `keys` has
//! the commands that both offer; `frame` and `state` are what all of those are given; `dialog`,
//! `picture` and `overlays` serve them; and `widgets`, `paint` and `theme` are what everything is
//! drawn with. No module imports one above it.

mod bins;
mod dialog;
mod ending;
mod error;
mod explorer;
mod format;
mod frame;
mod icons;
mod keys;
mod overlays;
mod paint;
mod panels;
mod picture;
mod plot;
mod preferences;
mod remote;
mod rows_state;
mod state;
mod table;
mod theme;
mod viewport;
mod widgets;
mod zoom;

use std::sync::Arc;

use eframe::egui::ViewportBuilder;
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
pub use error::Error;
pub use explorer::Explorer;
pub use picture::Medium;
pub(crate) use picture::{Captions, NOT_FLAT};
pub use remote::{LayerKey, Remote, RemoteError, Requests};

use crate::compute::Device;
use crate::io::ReadOptions;
use crate::render;
use crate::scene::recovery::Recovery;
use crate::scene::{Action, catch_panic};

/// Opens the explorer on some paths or [`Action`]s, or on a sample if there are none, and returns
/// when it is closed.
///
/// Unsaved work is kept in the user's recovery folder. A signal, a panic or the loss of the display
/// or the graphics device ends the whole process, with a message that says where that work is.
pub fn run(
    opening: impl IntoIterator<Item: Into<Action>>,
    options: ReadOptions,
    device: Device,
) -> Result<(), Error> {
    let opening = opening.into_iter().map(Into::into).collect();
    open_window(opening, options, device, None)
}

/// As [`run`], for a window that gets its data from a [`Remote`].
pub fn run_remotely(requests: Requests) -> Result<(), Error> {
    // With no action at all, it would open a sample.
    let opening = vec![Action::Clear];
    open_window(
        opening,
        ReadOptions::default(),
        Device::Auto,
        Some(requests),
    )
}

fn open_window(
    opening: Vec<Action>,
    options: ReadOptions,
    device: Device,
    requests: Option<Requests>,
) -> Result<(), Error> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux")
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
    {
        return Err(Error::NoDisplay);
    }
    let viewport = ViewportBuilder::default()
        .with_app_id("nearwalk")
        .with_icon(icons::window_icon())
        .with_inner_size([1600.0, 900.0])
        .with_min_inner_size([960.0, 600.0]);
    let mut native = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    native.wgpu_options.wgpu_setup = graphics_setup();
    let create: eframe::AppCreator = Box::new(|creation| {
        let mut explorer = Explorer::new(creation, opening, options, device)?;
        if let Some(requests) = requests {
            explorer.answer(requests);
        }
        let autosave = Recovery::user_folder()
            .map(|folder| explorer.start_recovery(&creation.egui_ctx, folder));
        if let Some(graphics) = &creation.wgpu_render_state {
            ending::watch(&graphics.device, autosave);
        }
        Ok(Box::new(explorer))
    });
    match catch_panic(|| eframe::run_native("Nearwalk", native, create)) {
        Err(panic) => ending::fail(format!(
            "the window failed: {}",
            panic.to_string().trim_end_matches('.')
        )),
        Ok(Err(error)) if ending::has_unsaved_work() => {
            ending::fail(format!("the window failed: {error}"))
        }
        Ok(Ok(())) if ending::has_unsaved_work() => ending::fail("the desktop closed the window"),
        Ok(Err(eframe::Error::Wgpu(cause))) => Err(Error::Graphics(cause.to_string())),
        Ok(Err(error)) => Err(Error::Window(error.to_string())),
        Ok(Ok(())) => Ok(()),
    }
}

/// Asks for the adapter's own features and limits; eframe's defaults would hold only a small cloud.
pub fn graphics_setup() -> WgpuSetup {
    let device_descriptor = Arc::new(render::device_descriptor);
    WgpuSetupCreateNew {
        device_descriptor,
        ..WgpuSetupCreateNew::without_display_handle()
    }
    .into()
}
