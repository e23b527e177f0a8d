//! State that belongs to the window and not to the scene. It is never undone.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::dialog::Dialog;
use super::overlays::Overlays;
use super::picture::{Medium, PictureSettings};
use super::rows_state::RowsState;
use crate::scene::LayerId;

#[derive(Default)]
pub struct WindowState {
    pub tab: Tab,
    pub view: ViewState,
    pub help_open: bool,
    pub unfolds_timings: bool,
    /// The command palette, while it is open.
    pub palette: Option<PaletteState>,
    /// When each notice appeared, by its number and egui's clock.
    pub notices_since: HashMap<u64, f64>,
    /// The layer that the list last scrolled to.
    pub listed_layer: Option<LayerId>,
    pub picture: PictureSettings,
    pub picture_sheet: Option<Medium>,
    /// The attributes ticked in the sheet of features, while that is open.
    pub feature_sheet: Option<Vec<String>>,
    /// What is typed in the sheet of the coordinate system, while that is open.
    pub system_sheet: Option<String>,
    pub section: SectionState,
    /// The file dialog that should open.
    pub wants_dialog: Option<Dialog>,
    pub find: FindState,
    pub recovery: RecoveryState,
    pub tools: ToolsState,
    pub rows: RowsState,
}

/// The tab that the right panel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tab {
    #[default]
    Neighbours,
    Graph,
    Walks,
    Clean,
    Shape,
    TwoLayers,
    Audit,
}

/// Only the overlays are remembered between runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    pub overlays: Overlays,
    #[serde(skip)]
    pub mode: Mode,
    #[serde(skip)]
    pub handles: Handles,
    /// The first end of a measurement that has no second yet.
    #[serde(skip)]
    pub ruler_start: Option<[f64; 3]>,
    /// Whether a click adds a corner to the section's line, and does not start a new one.
    #[serde(skip)]
    pub extends_section: bool,
}

/// What a drag on the histogram of the colours does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handles {
    #[default]
    Range,
    Filter,
    Select,
}

/// How the section's plot is looked at.
#[derive(Default)]
pub struct SectionState {
    /// The shares of the line's length at the plot's two ends, if not all of it is shown.
    pub zoom: Option<[f64; 2]>,
    /// Whether heights have the scale of distances, and do not fill the plot.
    pub is_true_to_scale: bool,
}

/// What the left button does in the view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Pick,
    Box,
    Lasso,
    Measure,
    Section,
    Clip,
}

impl Mode {
    pub fn selects(self) -> bool {
        matches!(self, Self::Box | Self::Lasso)
    }
}

#[derive(Default)]
pub struct PaletteState {
    pub query: String,
    /// Of the entry that Enter runs, among those that match.
    pub place: usize,
}

/// The Find field.
#[derive(Default)]
pub struct FindState {
    pub text: String,
    /// The field should take the keyboard.
    pub wants_focus: bool,
}

/// The sheet that offers unsaved work.
#[derive(Default)]
pub struct RecoveryState {
    /// The menu asked to look for offers again.
    pub wants_offers: bool,
    pub selected: Option<PathBuf>,
    /// No offer is then selected until one is clicked, so that a double click cannot discard two.
    pub has_discarded: bool,
}

#[derive(Default)]
pub struct ToolsState {
    /// The layer picked under To in the Nearest tool.
    pub nearest_in: Option<LayerId>,
    /// The name of the page that each tab shows, if it is not the first.
    pub pages: HashMap<Tab, &'static str>,
    /// When the command was last copied, by egui's clock.
    pub copied: Option<f64>,
    /// The row that the audit's list last scrolled to.
    pub scrolled_to: Option<usize>,
    /// Whether the audit shows its settings in place of its list.
    pub shows_audit_settings: bool,
}
