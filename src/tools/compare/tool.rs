//! The description of `compare`, and its choice of method.

use serde_json::{Value, json};

use super::{
    Axes, Comparison, DistanceStats, Scales, Sides, compare, m3c2, share_within, to_faces,
};
use crate::compute::{Run, Timed};
use crate::data::{Dataset, Lists, Values, faces_of, triangulate};
use crate::tools::normals::{self, Normals};
use crate::tools::support::field::Totals;
use crate::tools::support::work::Work;
use crate::tools::{
    Array, ArrayKind, Error, Input, Inputs, Outcome, Output, Param, ParamSpec, Params, Product,
    Result, Sign, Statistic, Statistics, Tool, Unit,
};

const SIGNED: Param<bool> = Param::flag("signed", "Distance", ["Plain", "Signed"])
    .help("Make a distance negative behind the reference. Between two clouds, this is M3C2");
const TO: Param<String> = Param::choice(
    "to",
    "To",
    &[["surface", "Surface"], ["vertices", "Vertices"]],
)
.help("Whether to measure to the reference's surface, or always to the nearest of its points");
const K: Param<usize> = normals::K.needs(&SIGNED).help(
    "How many neighbours a vertex's estimated normal is fitted to, when measuring to vertices",
);
const NORMAL_RADIUS: Param<Option<f64>> = Param::length(
    "normal_radius",
    "Normal radius",
    2.0,
    [0.5, 10.0],
)
.optional()
.needs(&SIGNED)
.help("M3C2 fits each normal to the scan's points within this. Without it, the spacing decides");
const CYLINDER_RADIUS: Param<Option<f64>> =
    Param::length("cylinder_radius", "Cylinder", 1.0, [0.25, 10.0])
        .optional()
        .needs(&SIGNED)
        .help("The radius of M3C2's cylinder. Without it, the sparser cloud's spacing");
const MAX_DISTANCE: Param<Option<f64>> = Param::length(
    "max_distance",
    "Max distance",
    10.0,
    [1.0, 100.0],
)
.optional()
.needs(&SIGNED)
.help("Half the length of M3C2's cylinder. Without it, each cloud's nearest surface is measured");
const REGISTRATION_ERROR: Param<f64> =
    Param::length("registration_error", "Alignment error", 0.0, [0.001, 1.0])
        .sign(Sign::NotNegative)
        .by_default(0.0)
        .needs(&SIGNED)
        .help("The error of the clouds' alignment, which adds to M3C2's level of detection");
const TOLERANCE: Param<f64> = Param::length("tolerance", "Tolerance", 0.5, [0.01, 20.0])
    .sign(Sign::NotNegative)
    .threshold()
    .help("The largest distance that counts as no change");

/// The colours end at this many tolerances, so that what is within stays pale and what is beyond
/// stands out.
const TOLERANCES_SHOWN: f64 = 3.0;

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
        .colours("LoD95")
        .optional(),
        Array::new(
            "significant",
            ArrayKind::Flags,
            "From M3C2: whether the distance exceeds the level of detection",
        )
        .colours("Significant")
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
        .shown_as("Max distance"),
    ],
    run,
    ..Tool::BLANK
};

#[derive(Clone, Copy)]
enum Method<'a> {
    NearestPoint,
    Faces(&'a Lists),
    M3c2,
}

impl<'a> Method<'a> {
    fn of(params: &Params, reference: Option<&'a Dataset>) -> Self {
        match reference.and_then(faces_of).map(|faces| &*faces.values) {
            _ if params.get(&TO) == "vertices" => Self::NearestPoint,
            Some(Values::List(faces)) => Self::Faces(faces),
            _ if params.get(&SIGNED) => Self::M3c2,
            _ => Self::NearestPoint,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::NearestPoint => "nearest point",
            Self::Faces(_) => "faces",
            Self::M3c2 => "M3C2",
        }
    }

    fn uses(self, spec: &ParamSpec) -> bool {
        match spec.needs {
            None => true,
            Some(_) if spec.name == K.spec.name => matches!(self, Self::NearestPoint),
            Some(_) => matches!(self, Self::M3c2),
        }
    }
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let mut outcome = match input.previous {
        Some(previous) => Work::new(run).finish(previous.clone())?,
        None => measure(input, run)?,
    };
    let tolerance = input.params.get(&TOLERANCE);
    let within = share_within(&outcome.value.columns()[0], tolerance);
    outcome
        .value
        .statistics
        .0
        .insert("within".to_owned(), json!(within));
    let end = TOLERANCES_SHOWN * tolerance;
    let start = if input.params.get(&SIGNED) { -end } else { 0.0 };
    outcome.value.colour_range = Some([start, end]).filter(|_| end > 0.0);
    Ok(outcome)
}

/// All but what depends on the tolerance.
fn measure(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let (scan, reference, params) = (input.cloud, input.reference(), input.params);
    let method = Method::of(params, Some(reference.dataset));
    if input.core.is_some() && !matches!(method, Method::M3c2) {
        return Err(Error::Params(
            "core points are only for M3C2, the signed distance to the surface of a cloud"
                .to_owned(),
        ));
    }
    for spec in TOOL
        .params
        .iter()
        .filter(|spec| params.applies(spec) && !method.uses(spec))
    {
        if *params.value(spec.name) != spec.default.value(|| 1.0) {
            run.progress.note(format!(
                "{} has no effect, as the method is {}.",
                spec.name,
                method.name()
            ));
        }
    }
    let is_signed = params.get(&SIGNED);
    let (found, normals) = match method {
        Method::M3c2 => return measure_change(input, run),
        Method::Faces(faces) => {
            let vertices = reference.index.points();
            let triangles = triangulate(faces, vertices);
            (
                to_faces(scan.index, vertices, &triangles, is_signed, run)?,
                None,
            )
        }
        Method::NearestPoint => {
            let (sides, normals) = match is_signed.then(|| Normals::of(reference.dataset)) {
                None => (Sides::None, None),
                Some(Some(normals)) => (Sides::Given(normals), Some("file")),
                Some(None) => (Sides::Estimated(params.get(&K)), Some("estimated")),
            };
            (compare(scan.index, reference.index, sides, run)?, normals)
        }
    };
    Ok(found.map(|Comparison { distances, stats }| {
        Outcome::new(
            Product::attributes([distances.0]),
            statistics(method, stats, normals),
        )
    }))
}

fn measure_change(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let (scan, reference, params) = (input.cloud, input.reference(), input.params);
    let suited = Scales::suited_to(scan.index, reference.index);
    let scales = Scales {
        normal_radius: params.get(&NORMAL_RADIUS).unwrap_or(suited.normal_radius),
        cylinder_radius: params
            .get(&CYLINDER_RADIUS)
            .unwrap_or(suited.cylinder_radius),
        max_distance: params.get(&MAX_DISTANCE).unwrap_or(suited.max_distance),
        takes_nearest_surface: params.get(&MAX_DISTANCE).is_none(),
        registration_error: params.get(&REGISTRATION_ERROR),
    };
    let given = input.core.and_then(|core| Normals::of(core.dataset));
    let guided = || {
        [reference, scan]
            .into_iter()
            .find_map(|cloud| Some(Axes::FittedLike(cloud.index, Normals::of(cloud.dataset)?)))
    };
    let axes = given.map(Axes::Given).or_else(guided);
    let normals = if axes.is_some() { "file" } else { "estimated" };
    let core = input.core.unwrap_or(scan).index;
    let axes = axes.unwrap_or(Axes::Fitted);
    Ok(
        m3c2(scan.index, reference.index, core, axes, scales, run)?.map(|changes| {
            let count = changes.significant.len();
            let measured = Totals::of(count, |row| changes.distances.get(row)).count as f64;
            let changed = Totals::of(count, |row| changes.significant[row].into()).sum;
            let mut statistics = statistics(Method::M3c2, changes.stats, Some(normals));
            statistics["no_data"] = json!(1.0 - measured / count as f64);
            statistics["changed"] = json!(changed / measured);
            statistics["normal_radius_used"] =
                json!(given.is_none().then_some(scales.normal_radius));
            statistics["cylinder_radius_used"] = json!(scales.cylinder_radius);
            statistics["max_distance_used"] = json!(scales.max_distance);
            let columns = [
                changes.distances.0,
                changes.lod95.0,
                changes.significant.into(),
            ];
            Outcome::new(Product::attributes(columns), statistics)
        }),
    )
}

/// Those of every method, and null for the others.
fn statistics(method: Method, stats: DistanceStats, normals: Option<&str>) -> Value {
    let mut statistics = json!({
        "method": method.name(),
        "mean": stats.mean,
        "signed_mean": stats.signed_mean,
        "rms": stats.rms,
        "max": stats.max,
        "hausdorff": stats.hausdorff,
        "chamfer": stats.chamfer,
        "normals": normals,
    });
    for statistic in TOOL.statistics {
        if statistics.get(statistic.name).is_none() {
            statistics[statistic.name] = Value::Null;
        }
    }
    statistics
}

/// The scales behind a result, if it is M3C2's along fitted normals.
pub fn scales_used(params: &Params, statistics: &Statistics) -> Option<Scales> {
    let length = |name| statistics.value(name).as_f64();
    Some(Scales {
        normal_radius: length("normal_radius_used")?,
        cylinder_radius: length("cylinder_radius_used")?,
        max_distance: length("max_distance_used")?,
        takes_nearest_surface: params.get(&MAX_DISTANCE).is_none(),
        registration_error: params.get(&REGISTRATION_ERROR),
    })
}
