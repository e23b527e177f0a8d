//! Why something could not be drawn.

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("an SVG holds at most {0} nodes and edges. Filter them, zoom in, or save a PNG")]
    FigureSize(usize),
    #[error(
        "no graphics adapter was found ({0}); install a Vulkan driver, such as Debian's mesa-vulkan-drivers, \
         which needs no GPU"
    )]
    NoAdapter(String),
    #[error("the graphics adapter could not be started: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    #[error("this graphics adapter cannot draw a picture of {} × {} pixels", .0[0], .0[1])]
    PictureSize([u32; 2]),
    #[error(
        "the graphics adapter has too little memory for this scene; close a layer or thin the cloud"
    )]
    OutOfMemory,
    #[error("the graphics adapter stopped answering: {0}")]
    Lost(String),
    #[error("a layer could not be drawn: {0}")]
    Panic(String),
}
