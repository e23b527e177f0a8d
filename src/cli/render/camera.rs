//! Points the camera as the options ask.

use super::Arguments;
use super::values::Axis;
use crate::scene::{self, Scene, Up};

/// A saved scene keeps its camera, unless an option asks for another direction or a clip.
pub fn aim(arguments: &Arguments, scene: &mut Scene, subject: usize) {
    let aspect = f64::from(arguments.size[0]) / f64::from(arguments.size[1]);
    let is_saved = scene::is_scene(&arguments.files[0]);
    scene.camera.up = match arguments.up {
        Some(Axis::Y) => Up::Y,
        Some(Axis::Z) => Up::Z,
        None if is_saved => scene.camera.up,
        None => Up::suited_to(scene.layers[subject].outline()),
    };
    scene.camera.orthographic |= arguments.orthographic;
    if !is_saved {
        scene.reset_view(aspect);
    }
    if let Some(view) = arguments.view {
        scene.camera.look_from(view.into());
    }
    if !is_saved || arguments.view.is_some() || arguments.up.is_some() || arguments.clip.is_some() {
        scene.camera = scene.fitted_to_clip(scene.camera, aspect);
    }
    if !is_saved && arguments.clip.is_none() && arguments.select.is_none() {
        scene.fit_bulk(aspect);
    }
    if let Some(zoom) = arguments.zoom {
        let pivot = scene
            .selection
            .as_ref()
            .and_then(|selection| scene.layer(selection.layer)?.position(selection.row));
        scene.camera.set_pivot(pivot.unwrap_or(scene.camera.target));
        scene.camera.distance /= zoom;
    }
}
