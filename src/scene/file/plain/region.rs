//! The clipping box, the slice, the section, the selected points and the measurements.

use super::view::UpRecord;
use super::{AppearanceRecord, CameraRecord, IdRecord, PlainRecord};
use crate::scene::region::{
    Axis, Clip, Combine, Gesture, Outline, Region, RegionSelection, RowRuns, Ruler, SectionLine,
    Slice,
};

struct_record! {
    default RegionRecord for Region {
        "clip" => clip: Option<ClipRecord>,
        "slice" => slice: Option<SliceRecord>,
        "selection" => selection: Option<RegionSelectionRecord>,
        "rulers" => rulers: Vec<RulerRecord>,
        "section" => section: Option<SectionRecord>,
    }
}

struct_record! {
    SectionRecord for SectionLine {
        "corners" => corners: Vec<[f64; 3]>,
        "width" => width: f64,
        "up" => up: UpRecord,
    }
}

struct_record! {
    ClipRecord for Clip {
        "min" => min: [f64; 3],
        "max" => max: [f64; 3],
    }
}

struct_record! {
    SliceRecord for Slice {
        "axis" => axis: AxisRecord,
        "position" => position: f64,
        "thickness" => thickness: f64,
    }
}

enum_record! {
    AxisRecord for Axis {
        "x" => X,
        "y" => Y,
        "z" => Z,
    }
}

struct_record! {
    RegionSelectionRecord for RegionSelection {
        "layer" => layer: IdRecord,
        "count" => count: usize,
        "gestures" => gestures: Vec<GestureRecord>,
    }
    unsaved {
        rows: None,
    }
}

struct_record! {
    GestureRecord for Gesture {
        "combine" => combine: CombineRecord,
        "outline" => outline: Option<OutlineRecord>,
        "clip" => clip: Option<ClipRecord>,
        "appearance" => appearance: Option<AppearanceRecord>,
        "up" => up: UpRecord,
        "rows" => rows: Option<Vec<[u32; 2]>>,
    }
}

impl PlainRecord<RowRuns> for Vec<[u32; 2]> {
    fn of(runs: &RowRuns) -> Self {
        runs.0.to_vec()
    }

    fn to_model(&self) -> RowRuns {
        RowRuns(self.clone().into())
    }
}

enum_record! {
    CombineRecord for Combine {
        "replace" => Replace,
        "add" => Add,
        "subtract" => Subtract,
        "invert" => Invert,
    }
}

struct_record! {
    OutlineRecord for Outline {
        "camera" => camera: CameraRecord,
        "size" => size: [f32; 2],
        "corners" => corners: Vec<[f32; 2]>,
    }
}

struct_record! {
    RulerRecord for Ruler {
        "from" => from: [f64; 3],
        "to" => to: [f64; 3],
    }
}
