//! The camera, and how a layer looks.

use super::PlainRecord;
use crate::scene::region::Filter;
use crate::scene::{Appearance, Camera, ColourBy, ColourMap, SizeBy, Up};

struct_record! {
    default CameraRecord for Camera {
        "target" => target: [f64; 3],
        "distance" => distance: f64,
        "yaw" => yaw: f64,
        "pitch" => pitch: f64,
        "up" => up: UpRecord,
        "field_of_view" => field_of_view: f64,
        "orthographic" => orthographic: bool,
    }
}

enum_record! {
    UpRecord for Up {
        "y" => Y,
        "z" => Z,
    }
}

struct_record! {
    default AppearanceRecord for Appearance {
        "colour_by" => colour_by: ColourByRecord,
        "map" => map: ColourMapRecord,
        "range" => range: Option<[f64; 2]>,
        "filter" => filter: Option<FilterRecord>,
        "conditions" => conditions: Vec<String>,
        "label_by" => label_by: Option<String>,
        "point_size" => point_size: f32,
        "size_by" => size_by: SizeByRecord,
        "show_edges" => show_edges: bool,
        "show_faces" => show_faces: bool,
    }
}

enum_record! {
    ColourByRecord for ColourBy {
        "rgb" => Rgb,
        "height" => Height,
        "degree" => Degree,
        "attribute" => Attribute(name: String),
        "uniform" => Uniform(colour: [u8; 3]),
    }
}

enum_record! {
    ColourMapRecord for ColourMap {
        "viridis" => Viridis,
        "plasma" => Plasma,
        "inferno" => Inferno,
        "turbo" => Turbo,
        "cool" => Cool,
        "greys" => Greys,
        "diverging" => Diverging,
        "categories" => Categories,
    }
}

enum_record! {
    FilterRecord for Filter {
        "within" => Within(range: [f64; 2]),
        "without" => Without(names: Vec<String>),
    }
}

enum_record! {
    SizeByRecord for SizeBy {
        "degree" => Degree,
        "attribute" => Attribute(name: String),
        "uniform" => Uniform,
    }
}
