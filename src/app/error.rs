//! Why the window could not open.

const HEADLESS_HINT: &str = "Without a window, these still work:\n  \
    nearwalk render FILE -o picture.png\n  \
    nearwalk knn FILE -k 16 -o neighbours.npz";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "the explorer needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.\n{HEADLESS_HINT}"
    )]
    NoDisplay,
    #[error("cannot open a window: {0}\n{HEADLESS_HINT}")]
    Window(String),
    #[error(
        "cannot draw: {0}\nInstall your GPU's Vulkan driver, or a software one such as mesa-vulkan-drivers."
    )]
    Graphics(String),
}
