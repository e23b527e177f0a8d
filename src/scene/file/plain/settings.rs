//! What the searches, graphs, walks and projections are set to.

use super::PlainRecord;
use crate::compute::distance::Op;
use crate::compute::layout::LayoutSettings;
use crate::compute::search::Metric;
use crate::scene::{GraphKind, PlotAxis, Projection, Settings, Space, WalkSettings};

struct_record! {
    default SettingsRecord for Settings {
        "by_radius" => by_radius: bool,
        "k" => k: usize,
        "cap" => cap: usize,
        "is_capped" => is_capped: bool,
        "metric" => metric: MetricRecord,
        "feature_metric" => feature_metric: MetricRecord,
        "colours_by_distance" => colours_by_distance: bool,
        "gradient_of" => gradient_of: OpRecord,
        "graph_kind" => graph_kind: GraphKindRecord,
        "graph_k" => graph_k: usize,
        "sample_size" => sample_size: usize,
        "walks" => walks: WalksRecord,
    }
    unsaved {
        devices: Settings::default().devices,
        read: Settings::default().read,
    }
}

struct_record! {
    default WalksRecord for WalkSettings {
        "p" => p: f64,
        "q" => q: f64,
        "length" => length: usize,
        "count" => count: u64,
        "seed" => seed: u64,
    }
}

struct_record! {
    default ForcesRecord for LayoutSettings {
        "gravity" => gravity: f32,
        "spacing" => spacing: f32,
        "linlog" => lin_log: Option<bool>,
        "weights" => uses_weights: bool,
        "seed" => seed: u64,
    }
}

struct_record! {
    PlotAxisRecord for PlotAxis {
        "column" => column: String,
        "log" => is_log: bool,
    }
}

enum_record! {
    MetricRecord for Metric {
        "l2" => L2,
        "l1" => L1,
        "cosine" => Cosine,
        "dot" => Dot,
    }
}

enum_record! {
    OpRecord for Op {
        "half_squared_l2" => HalfSquaredL2,
        "l1" => L1,
        "dot" => Dot,
        "cosine_similarity" => CosineSimilarity,
    }
}

enum_record! {
    GraphKindRecord for GraphKind {
        "nearest" => Nearest,
        "mutual" => Mutual,
        "radius" => Radius,
    }
}

enum_record! {
    SpaceRecord for Space {
        "positions" => Positions,
        "features" => Features,
        "both" => Both,
    }
}

enum_record! {
    ProjectionRecord for Projection {
        "pca" => Pca,
        "umap" => Umap,
    }
}
