//! The view as a file: a picture of any size, or the walks as an animation. Both are made off the
//! window's thread.

mod animation;
mod canvas;
mod offscreen;
mod svg;

use std::path::{Path, PathBuf};

pub use canvas::Captions;
use eframe::egui::Vec2;
use offscreen::OffscreenRenderer;
use serde::{Deserialize, Serialize};
pub use svg::NOT_FLAT;

use super::format;
use super::overlays::Overlays;
use crate::data::Progress;
use crate::io;
use crate::scene::{JobError, Workspace};

pub const SMALLEST_SIDE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Still,
    /// A still of a flat view, as SVG.
    Figure,
    Animation,
}

impl Medium {
    /// The first is the usual one. The name that is given decides.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Still => &["png", "svg"],
            Self::Figure => &["svg", "png"],
            Self::Animation => &["gif", "png", "apng"],
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct PictureSettings {
    pub still_size: [u32; 2],
    pub animation_size: [u32; 2],
    /// `None` follows the window's theme.
    pub is_light: Option<bool>,
    /// How long the walks take to play.
    pub seconds: u32,
}

impl Default for PictureSettings {
    fn default() -> Self {
        Self {
            still_size: [1920, 1080],
            animation_size: [960, 540],
            is_light: None,
            seconds: 8,
        }
    }
}

impl PictureSettings {
    pub fn size(&mut self, medium: Medium) -> &mut [u32; 2] {
        if medium != Medium::Animation {
            &mut self.still_size
        } else {
            &mut self.animation_size
        }
    }
}

/// The largest picture that an adapter can draw.
#[derive(Clone, Copy)]
pub struct Limit {
    side: u32,
    pixels: u64,
}

impl Limit {
    pub fn of(limits: &wgpu::Limits) -> Self {
        // The renderer keeps 64 bits for each pixel in one buffer, and a GIF counts to 65,535.
        let pixels = limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            / 8;
        Self {
            side: limits.max_texture_dimension_2d.min(u16::MAX.into()),
            pixels,
        }
    }

    pub fn check(self, [width, height]: [u32; 2]) -> Result<(), String> {
        let has_sides = [width, height]
            .iter()
            .all(|side| (SMALLEST_SIDE..=self.side).contains(side));
        if has_sides && u64::from(width) * u64::from(height) <= self.pixels {
            return Ok(());
        }
        let side = format::grouped(self.side as usize);
        let millions = self.pixels / 1_000_000;
        Err(format!(
            "This graphics adapter draws {SMALLEST_SIDE} to {side} pixels a side, and {millions} million in all."
        ))
    }
}

/// All that decides a picture but the scene.
#[derive(Clone)]
pub struct Shot {
    pub medium: Medium,
    pub size: [u32; 2],
    pub is_light: bool,
    pub seconds: u32,
    /// The size of the window's view, in points.
    pub view: Vec2,
    pub overlays: Overlays,
    pub adapter: wgpu::Adapter,
}

impl Shot {
    pub fn start(self, workspace: &mut Workspace, path: PathBuf) {
        let still = workspace.still();
        workspace.export_with(path, move |path, progress| {
            self.write(still, path, progress)
        });
    }

    /// Draws a [still](Workspace::still) on this thread.
    pub fn png(&self, still: Workspace, progress: &Progress) -> Result<Vec<u8>, JobError> {
        let mut png = Vec::new();
        let picture = self.renderer(still, progress)?.picture()?;
        picture.write_png(&mut png)?;
        Ok(png)
    }

    fn renderer(
        &self,
        still: Workspace,
        progress: &Progress,
    ) -> Result<OffscreenRenderer, JobError> {
        Limit::of(&self.adapter.limits()).check(self.size)?;
        progress.begin("Drawing", 0);
        OffscreenRenderer::new(self, still)
    }

    fn write(self, workspace: Workspace, path: &Path, progress: &Progress) -> Result<(), JobError> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let known = self.medium.extensions();
        if !known.iter().any(|known| extension == *known) {
            return Err(format!("The name must end in .{}.", known.join(" or .")).into());
        }
        let is_svg = extension == "svg";
        if is_svg && !workspace.scene.is_flat() {
            return Err(NOT_FLAT.into());
        }
        let mut renderer = self.renderer(workspace, progress)?;
        Ok(io::write_atomically(path, |file| {
            let written = match self.medium {
                _ if is_svg => renderer.write_svg(file),
                Medium::Still | Medium::Figure => renderer
                    .picture()
                    .and_then(|picture| Ok(picture.write_png(file)?)),
                Medium::Animation => animation::write(
                    &mut renderer,
                    self.seconds,
                    extension == "gif",
                    file,
                    progress,
                ),
            };
            written
                .and_then(|()| Ok(progress.check()?))
                .map_err(std::io::Error::other)
        })?)
    }
}
