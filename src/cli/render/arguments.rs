//! The options of `nearwalk render`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::values::{Axis, Background, View, colour_map, factor, limits, numbers, picture_size};
use crate::scene::ColourMap;

/// Draw files to a PNG or SVG picture, with no window
///
/// Each file is a layer, and all share one frame of reference. A graph without positions is laid
/// out. A scene is drawn as it was saved, and options then apply to its active layer.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk render scan.ply -o scan.png\n  \
    nearwalk render scan.ply --select 4821 -k 16 --zoom 20 -o neighbours.png\n  \
    nearwalk render lesmis.gexf --names --background light -o figure.svg\n  \
    nearwalk render before.ply after.ply --view top --colour-by height --size 3840x2160 -o plan.png")]
pub struct Arguments {
    /// The clouds and graphs to draw, or one scene
    #[arg(value_name = "FILE", required = true)]
    pub(super) files: Vec<PathBuf>,
    /// The .png file to write, or .svg for a flat graph
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: PathBuf,
    /// Mark this row of the first file and its neighbours: the nearest points, or the nodes that it
    /// has edges to
    #[arg(long, value_name = "INDEX")]
    pub(super) select: Option<u32>,
    /// How many nearest neighbours each point has, for --select and --knn-graph
    #[arg(short, default_value_t = 16, value_parser = value_parser!(u32).range(1..))]
    pub(super) k: u32,
    /// Draw each cloud's graph of nearest neighbours
    #[arg(long)]
    pub(super) knn_graph: bool,
    /// Width and height, in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x1000", value_parser = picture_size)]
    pub(super) size: [u32; 2],
    /// A table of labels or other values for the first file, keyed by node name or by row
    #[arg(long, value_name = "FILE")]
    pub(super) attributes: Option<PathBuf>,
    /// The column of that table which names the rows, by its title or its number. `none` takes them
    /// in order
    #[arg(long, value_name = "COLUMN", requires = "attributes")]
    pub(super) key: Option<String>,
    /// rgb, height, degree or an attribute's name [default: what suits each file]
    #[arg(long, alias = "color-by", value_name = "NAME")]
    pub(super) colour_by: Option<String>,
    /// How values become colours [default: what suits the values]
    #[arg(long, value_parser = colour_map())]
    pub(super) map: Option<ColourMap>,
    /// The values at the two ends of the map [default: the usual ones]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = numbers::<2>)]
    pub(super) range: Option<[f64; 2]>,
    /// Draw only the points whose value lies between these
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = limits)]
    pub(super) filter: Option<[f64; 2]>,
    /// Draw only what lies in the box with these two corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, value_parser = numbers::<6>)]
    pub(super) clip: Option<[f64; 6]>,
    /// Draw a mesh as its vertices
    #[arg(long)]
    pub(super) no_faces: bool,
    /// Leave out the legend of the first file's colours
    #[arg(long)]
    pub(super) no_legend: bool,
    /// Write the names of a graph's nodes where they fit, the best connected first
    #[arg(long)]
    pub(super) names: bool,
    /// What to draw on
    #[arg(long, value_enum, default_value_t = Background::Dark)]
    pub(super) background: Background,
    /// Scale the points and nodes. At 1, points just close the gaps between them [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    pub(super) point_size: Option<f64>,
    /// degree or a numeric attribute's name, for the area of a graph's nodes [default: degree]
    #[arg(long, value_name = "NAME")]
    pub(super) size_by: Option<String>,
    /// Where to look from [default: at an angle, or from the top if all is flat]
    #[arg(long, value_enum)]
    pub(super) view: Option<View>,
    /// Draw without perspective
    #[arg(long)]
    pub(super) orthographic: bool,
    /// The axis that points up [default: z, or y for an object that stands on it]
    #[arg(long, value_enum)]
    pub(super) up: Option<Axis>,
    /// Move closer by this factor, towards the selected point if there is one
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    pub(super) zoom: Option<f64>,
}
