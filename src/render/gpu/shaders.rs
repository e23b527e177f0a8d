//! The shaders' sources, and the structs and constants that they share with Rust.
//!
//! Each shared item is declared once, here, and its WGSL is generated, so the two sides cannot
//! drift apart.

use bytemuck::{Pod, Zeroable};

macro_rules! wgsl_type {
    ([f32; $count:literal]) => {
        concat!("vec", $count, "f")
    };
    ([u32; $count:literal]) => {
        concat!("vec", $count, "u")
    };
    ([u8; 4]) => {
        "u32"
    };
    ($scalar:ident) => {
        stringify!($scalar)
    };
}

macro_rules! shared {
    (
        $($(#[$constant_doc:meta])* const $constant:ident: $constant_type:ident = $value:literal;)*
        ---
        $($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:tt,)* })*
    ) => {
        $($(#[$constant_doc])* pub const $constant: $constant_type = $value;)*
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
        )*

        const DECLARATIONS: &str = concat!(
            $("const ", stringify!($constant), ": ", stringify!($constant_type), " = ", stringify!($value), ";\n",)*
            $("struct ", stringify!($name), " { ", $(stringify!($field), ": ", wgsl_type!($type), ", ",)* "}\n",)*
        );

        /// Each struct's name, size and field offsets on the Rust side.
        #[cfg(test)]
        const LAYOUTS: &[(&str, usize, &[usize])] =
            &[$((stringify!($name), size_of::<$name>(), &[$(std::mem::offset_of!($name, $field)),*])),*];
    };
}

shared! {
    /// Small enough to cull closely, and large enough that 100 million points make a short list.
    const CHUNK_POINTS: u32 = 4096;
    const WORKGROUP_POINTS: u32 = 128;
    /// In pixels. It bounds the work of one thread.
    const LARGEST_RADIUS: f32 = 64.0;
    /// The least that is left of a stroke that fades with its length.
    const FAINTEST_LONG_STROKE: f32 = 0.03;
    const RAMP_STEPS: u32 = 256;
    /// The categories that a legend lists and can hide: a bit each in a `ColourParams`.
    const LISTED_CATEGORIES: u32 = 128;
    /// In a colour buffer, for a row that fails its layer's conditions. As a scalar it is a NaN, and
    /// as a colour it is a first category in a hue that none has.
    const FILTERED_OUT: u32 = 1;
    ---
    struct View {
        right: [f32; 3],
        focal_length: f32,
        up: [f32; 3],
        near: f32,
        forward: [f32; 3],
        pixels_per_point: f32,
        size: [u32; 2],
        centre: [f32; 2],
        /// From the eye to the pivot.
        distance: f32,
        is_orthographic: u32,
        is_light: u32,
        /// Keys in a line of the visibility buffer.
        stride: u32,
    }

    struct Point {
        /// From the origin of its chunk.
        offset: [f32; 3],
        /// A splat's radius in the world, or a node's relative to the others. Negative for a face's
        /// corner.
        size: f32,
    }

    /// The first `count` points of one chunk.
    struct Draw {
        /// In view space, worked out in 64 bits, so that survey coordinates never reach a shader.
        origin: [f32; 3],
        first_point: u32,
        /// The clip, as offsets from the origin.
        low: [f32; 3],
        count: u32,
        high: [f32; 3],
        padding: u32,
    }

    /// How the values in a colour buffer become colours, and which of them are hidden.
    struct ColourParams {
        /// By rank of category.
        hidden: [u32; 4],
        /// The scalar values at the ends of the ramp.
        range: [f32; 2],
        /// The least and greatest encoded scalar that shows.
        limits: [u32; 2],
        is_ramp: u32,
        is_filtered: u32,
        /// Blended over selected points. Transparent if there are none.
        selection_colour: [u8; 4],
        padding: u32,
    }

    /// Consecutive draws from one buffer of points.
    struct PointBatch {
        colour_params: ColourParams,
        first_draw: u32,
        draw_count: u32,
        /// A point's radius in pixels is its size times this, over its depth.
        scale: f32,
        min_radius: f32,
        max_radius: f32,
        /// No point's size counts for more.
        max_size: f32,
        /// Below 1, the colours fade towards the backdrop.
        strength: f32,
        /// The share of their depth by which the points come forward when they compete for a pixel.
        lift: f32,
        is_nodes: u32,
        /// Which pass over the points this is, where it takes two.
        sweep: u32,
        has_faces: u32,
        /// No face of any layer is farther than this from the eye, ahead or behind.
        max_depth: f32,
    }

    struct Dimming {
        /// The share of their contrast with the backdrop that the layers keep.
        strength: f32,
    }

    /// Everything within `radius` of a segment. Sizes are in points, which are pixels on an
    /// ordinary screen.
    struct Stroke {
        start: [f32; 3],
        start_colour: [u8; 4],
        end: [f32; 3],
        end_colour: [u8; 4],
        radius: f32,
        /// The radius left open in the middle, which makes a dot a ring.
        hole: f32,
        /// The width of the edge's fade, which makes a dot a glow.
        blur: f32,
        /// The size of the node at its end, where an arrow stops.
        end_size: f32,
    }

    struct StrokeBatch {
        /// In view space; the strokes' ends are offsets from it.
        origin: [f32; 3],
        /// How much of a stroke shows through the cloud.
        hidden_alpha: f32,
        /// Strokes shorter than this on screen fade, so that a mass of them does not blot out the
        /// cloud.
        fade_below: f32,
        opacity: f32,
        /// The least and greatest radius of a node, and its scale, as in a `PointBatch`.
        node_radii: [f32; 2],
        node_scale: f32,
        /// If above 0, strokes longer than this in the world fade as the square of their length.
        fade_above: f32,
        /// Strokes fainter than this are drawn at this strength, but only by a chance that makes up
        /// for it.
        min_alpha: f32,
        padding: u32,
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Shader {
    Rasterise64,
    Rasterise32,
    Faces,
    Resolve,
    EyeDomeLighting,
    Strokes,
    ToneMap,
    Dim,
}

impl Shader {
    pub fn source(self) -> String {
        macro_rules! joined {
            ($($file:literal),+) => {
                concat!($(include_str!(concat!("../../../shaders/", $file, ".wgsl"))),+)
            };
        }
        let body = match self {
            Self::Rasterise64 => joined!("splat", "depth_test_64", "rasterise"),
            Self::Rasterise32 => joined!("splat", "depth_test_32", "rasterise"),
            Self::Faces => joined!("splat", "colour", "headlight", "faces"),
            Self::Resolve => joined!("splat", "colour", "resolve"),
            Self::EyeDomeLighting => joined!("backdrop", "headlight", "eye_dome_lighting"),
            Self::Strokes => joined!("strokes", "arrows", "spotlights"),
            Self::Dim => joined!("backdrop", "dim"),
            Self::ToneMap => joined!("tone_map"),
        };
        [DECLARATIONS, joined!("common"), body].concat()
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    use wgpu::naga::{TypeInner, front::wgsl};

    use super::*;

    #[test]
    fn every_shader_is_valid_and_only_one_needs_64_bit_atomics() {
        let plain = Capabilities::default();
        let with_64_bits =
            plain | Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS;
        let others = [
            Shader::Rasterise32,
            Shader::Faces,
            Shader::Resolve,
            Shader::EyeDomeLighting,
            Shader::Strokes,
            Shader::ToneMap,
            Shader::Dim,
        ];
        for (shader, capabilities) in others
            .map(|shader| (shader, plain))
            .into_iter()
            .chain([(Shader::Rasterise64, with_64_bits)])
        {
            let source = shader.source();
            let module = wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            if let Err(error) =
                Validator::new(ValidationFlags::all(), capabilities).validate(&module)
            {
                panic!("{shader:?}: {}", error.emit_to_string(&source));
            }
        }
    }

    #[test]
    fn shared_structs_have_one_layout_in_both_languages() {
        let module = wgsl::parse_str(DECLARATIONS).unwrap();
        for &(name, size, offsets) in LAYOUTS {
            let (_, declared) = module
                .types
                .iter()
                .find(|(_, declared)| declared.name.as_deref() == Some(name))
                .unwrap();
            let TypeInner::Struct { members, span } = &declared.inner else {
                panic!("{name} is no struct")
            };
            let declared_offsets: Vec<_> = members
                .iter()
                .map(|member| member.offset as usize)
                .collect();
            assert_eq!(
                (*span as usize, &declared_offsets[..]),
                (size, offsets),
                "{name}"
            );
        }
    }
}
