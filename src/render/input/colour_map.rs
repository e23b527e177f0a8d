//! The colour maps on offer.

/// How values become colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourMap {
    Viridis,
    Plasma,
    Inferno,
    Turbo,
    /// Bright from end to end, for small marks on a dark background.
    Cool,
    Greys,
    /// Blue below the middle of the range and red above it. For signed values that is zero.
    Diverging,
    /// A hue for each distinct value.
    Categories,
}

impl ColourMap {
    pub const ALL: [Self; 8] = [
        Self::Viridis,
        Self::Plasma,
        Self::Inferno,
        Self::Turbo,
        Self::Cool,
        Self::Greys,
        Self::Diverging,
        Self::Categories,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Viridis => "viridis",
            Self::Plasma => "plasma",
            Self::Inferno => "inferno",
            Self::Turbo => "turbo",
            Self::Cool => "cool",
            Self::Greys => "greys",
            Self::Diverging => "diverging",
            Self::Categories => "categories",
        }
    }
}
