//! What the panels, the keys and the view are given for one frame.

use std::time::Duration;

use eframe::egui::Color32;

use super::state::WindowState;
use super::theme;
use crate::render::{Frame, Legend};
use crate::scene::{Action, Recent, Setting, Workspace};

/// The workspace is read-only here. A change to it is an action, applied once the frame is laid
/// out.
pub struct FrameContext<'a> {
    pub workspace: &'a Workspace,
    pub window: &'a mut WindowState,
    pub actions: Vec<Action>,
    /// The row of the active layer that the pointer is on in a panel, to be marked in the view.
    pub highlighted: Option<u32>,
    /// Of the active layer.
    pub legend: Option<Legend>,
}

impl<'a> FrameContext<'a> {
    pub fn new(workspace: &'a Workspace, window: &'a mut WindowState) -> Self {
        Self {
            workspace,
            window,
            actions: Vec::new(),
            highlighted: None,
            legend: None,
        }
    }

    pub fn emit(&mut self, action: Action) {
        self.actions.push(action);
    }

    /// The colour of a row of the active layer, if that is coloured by this attribute's categories.
    pub fn swatch(&self, attribute: &str, row: u32) -> Option<Color32> {
        let values = &self
            .workspace
            .active_layer()?
            .dataset
            .attribute(attribute)?
            .values;
        self.category_swatch(attribute, &values.text(row as usize))
    }

    /// The same for one of those categories.
    pub fn category_swatch(&self, attribute: &str, category: &str) -> Option<Color32> {
        let entries = match &self.legend {
            Some(Legend::Categories { title, entries, .. }) if title == attribute => entries,
            _ => return None,
        };
        let (_, colour) = entries.iter().find(|(name, _)| *name == category)?;
        Some(theme::srgb(*colour))
    }

    /// The colour of a row's class, if the active layer is coloured by classes.
    pub fn class_swatch(&self, row: u32) -> Option<Color32> {
        self.swatch(&self.workspace.active_layer()?.classes()?.name, row)
    }

    /// Passes on what a control returned, if it was changed.
    pub fn set(&mut self, setting: Option<Setting>) {
        self.actions.extend(setting.map(Action::Set));
    }
}

/// What the panels may know about drawing.
#[derive(Default)]
pub struct RenderStats {
    pub adapter: String,
    pub frame: Frame,
    pub frame_times: Recent<Duration>,
    /// Of the active layer.
    pub legend: Option<Legend>,
}
