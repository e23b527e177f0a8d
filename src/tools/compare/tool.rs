//! The description of `compare`.

use super::method::{Method, run};
use crate::tools::{Array, ArrayKind, Inputs, Output, Param, Sign, Statistic, Tool, Unit, normals};

pub(super) const SIGNED: Param<bool> = Param::flag("signed", "Distance", ["Plain", "Signed"])
    .help("Make a distance negative behind the reference. Between two clouds, this is M3C2");
pub(super) const TO: Param<String> = Param::choice(
    "to",
    "To",
    &[["surface", "Surface"], ["vertices", "Vertices"]],
)
.help("Whether to measure to the reference's surface, or always to the nearest of its points");
pub(super) const K: Param<usize> = normals::K.needs(&SIGNED).help(
    "How many neighbours a vertex's estimated normal is fitted to, when measuring to vertices",
);
pub(super) const NORMAL_RADIUS: Param<Option<f64>> = Param::length(
    "normal_radius",
    "Normals",
    2.0,
    [0.5, 10.0],
)
.optional()
.needs(&SIGNED)
.help("M3C2 fits each normal to the scan's points within this. Without it, the spacing decides");
pub(super) const CYLINDER_RADIUS: Param<Option<f64>> =
    Param::length("cylinder_radius", "Cylinder", 1.0, [0.25, 10.0])
        .optional()
        .needs(&SIGNED)
        .help("The radius of M3C2's cylinder. Without it, the sparser cloud's spacing");
pub(super) const MAX_DISTANCE: Param<Option<f64>> = Param::length(
    "max_distance",
    "Reach",
    10.0,
    [1.0, 100.0],
)
.optional()
.needs(&SIGNED)
.help("Half the length of M3C2's cylinder. Without it, each cloud's nearest surface is measured");
pub(super) const REGISTRATION_ERROR: Param<f64> =
    Param::length("registration_error", "Reg. error", 0.0, [0.001, 1.0])
        .sign(Sign::NotNegative)
        .by_default(0.0)
        .needs(&SIGNED)
        .help("The error of the clouds' alignment, which adds to M3C2's level of detection");
pub(super) const TOLERANCE: Param<f64> = Param::length("tolerance", "Tolerance", 0.5, [0.01, 20.0])
    .sign(Sign::NotNegative)
    .threshold()
    .help("The largest distance that counts as no change");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "compare",
    label: "Compare",
    summary: "Measure the distance from each point of a scan to a reference cloud or mesh",
    details: "A mesh is measured to its faces. A cloud is measured to its nearest point, or if signed by M3C2, which \
        gives NaN where either cloud has no data. The two must overlap. The colour scale ends at three times the tolerance.",
    examples: &[
        "compare after.laz before.laz --tolerance 0.05",
        "compare after.laz before.laz --signed -o change.laz",
        "compare built.laz design.obj --signed -o deviation.laz",
    ],
    button: "Measure the distances",
    activity: "Comparing",
    inputs: Inputs::TwoClouds,
    takes_faces: true,
    takes_core: true,
    params: &[
        SIGNED.spec,
        TO.spec,
        K.spec,
        NORMAL_RADIUS.spec,
        CYLINDER_RADIUS.spec,
        MAX_DISTANCE.spec,
        REGISTRATION_ERROR.spec,
        TOLERANCE.spec,
    ],
    uses_param: |spec, params, reference| Method::of(params, reference).uses(spec),
    output: Output::Attributes(&[
        Array::new(
            "distances",
            ArrayKind::Floats,
            "Each point's distance to the reference",
        )
        .as_attributes(&["reference_distance"])
        .colours("Distance"),
        Array::new(
            "lod95",
            ArrayKind::Floats,
            "From M3C2: the level of detection, at 95% confidence",
        )
        .optional(),
        Array::new(
            "significant",
            ArrayKind::Flags,
            "From M3C2: whether the distance exceeds the level of detection",
        )
        .colours("Changed")
        .optional(),
    ]),
    statistics: &[
        Statistic::new("method", Unit::Text, "nearest point, faces or M3C2").shown_as("Method"),
        Statistic::new(
            "no_data",
            Unit::Share,
            "From M3C2: the share of the points that have no distance",
        )
        .shown_as("No data"),
        Statistic::new(
            "changed",
            Unit::Share,
            "From M3C2: the share of the distances that are significant",
        )
        .shown_as("Significant change"),
        Statistic::new(
            "within",
            Unit::Share,
            "The share of the distances that are within the tolerance",
        )
        .shown_as("Within tolerance"),
        Statistic::new(
            "mean",
            Unit::Length,
            "From the scan to the reference, without signs",
        )
        .shown_as("Mean"),
        Statistic::new(
            "signed_mean",
            Unit::Length,
            "Above 0 if the scan lies mostly in front of the reference",
        )
        .shown_as("Signed mean"),
        Statistic::new("rms", Unit::Length, "The root of the mean squared distance")
            .shown_as("RMS"),
        Statistic::new(
            "max",
            Unit::Length,
            "The greatest distance from the scan to the reference",
        )
        .shown_as("Greatest"),
        Statistic::new(
            "hausdorff",
            Unit::Length,
            "The greatest distance in either direction",
        )
        .shown_as("Hausdorff"),
        Statistic::new(
            "chamfer",
            Unit::Length,
            "The means in the two directions, added",
        )
        .shown_as("Chamfer"),
        Statistic::new(
            "normals",
            Unit::Text,
            "Where the signs came from: the file's normals, or estimated ones",
        )
        .shown_as("Normals"),
        Statistic::new(
            "normal_radius_used",
            Unit::Length,
            "From M3C2: as given, or as chosen",
        )
        .shown_as("Normal radius"),
        Statistic::new(
            "cylinder_radius_used",
            Unit::Length,
            "From M3C2: as given, or as chosen",
        )
        .shown_as("Cylinder radius"),
        Statistic::new(
            "max_distance_used",
            Unit::Length,
            "From M3C2: as given, or as chosen",
        )
        .shown_as("Reach"),
    ],
    run,
    streaming: Some(super::streamed::STREAMING),
    ..Tool::BLANK
};
