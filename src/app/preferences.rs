//! What the window remembers between runs. Its size, panels, theme and zoom are remembered by
//! eframe.

use std::path::PathBuf;

use eframe::Storage;
use serde::{Deserialize, Serialize};

use super::picture::PictureSettings;
use super::state::ViewState;

const KEY: &str = "preferences";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub recent: Vec<PathBuf>,
    pub view: ViewState,
    pub unfolds_timings: bool,
    pub picture: PictureSettings,
}

impl Preferences {
    /// `None` on the first run, or if what was stored cannot be read.
    pub fn load(storage: Option<&dyn Storage>) -> Option<Self> {
        serde_json::from_str(&storage?.get_string(KEY)?).ok()
    }

    pub fn store(mut self, storage: &mut dyn Storage) {
        // JSON can hold no other.
        self.recent.retain(|path| path.to_str().is_some());
        if let Ok(text) = serde_json::to_string(&self) {
            storage.set_string(KEY, text);
        }
    }
}
