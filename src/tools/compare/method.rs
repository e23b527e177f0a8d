//! Runs `compare` by the method that its parameters and its reference call for.

use serde_json::{Value, json};

use super::tool::{
    CYLINDER_RADIUS, K, MAX_DISTANCE, NORMAL_RADIUS, REGISTRATION_ERROR, SIGNED, TO, TOLERANCE,
    TOOL,
};
use super::{
    Axes, Comparison, DistanceStats, Scales, Sides, compare, m3c2, share_within, to_faces,
};
use crate::compute::{Run, Timed};
use crate::data::{Dataset, Lists, Values, faces_of, triangulate};
use crate::tools::normals::Normals;
use crate::tools::support::field::Totals;
use crate::tools::support::work::Work;
use crate::tools::{Error, Input, Outcome, ParamSpec, Params, Product, Result, Statistics};

/// The colours end at this many tolerances, so that what is within stays pale and what is beyond
/// stands out.
const TOLERANCES_SHOWN: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) enum Method<'a> {
    NearestPoint,
    Faces(&'a Lists),
    M3c2,
}

impl<'a> Method<'a> {
    pub fn of(params: &Params, reference: Option<&'a Dataset>) -> Self {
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

    pub fn uses(self, spec: &ParamSpec) -> bool {
        match spec.needs {
            None => true,
            Some(_) if spec.name == K.spec.name => matches!(self, Self::NearestPoint),
            Some(_) => matches!(self, Self::M3c2),
        }
    }

    /// Refuses core points, and notes the parameters, that it has no use for.
    pub fn check(self, params: &Params, has_core: bool, run: &Run) -> Result<()> {
        if has_core && !matches!(self, Self::M3c2) {
            return Err(Error::Params(
                "core points are only for M3C2, the signed distance to the surface of a cloud"
                    .to_owned(),
            ));
        }
        let is_unused = |spec: &&ParamSpec| params.applies(spec) && !self.uses(spec);
        for spec in TOOL.params.iter().filter(is_unused) {
            if *params.value(spec.name) != spec.default.value(|| 1.0) {
                run.progress.note(format!(
                    "{} has no effect, as the method is {}.",
                    spec.name,
                    self.name()
                ));
            }
        }
        Ok(())
    }
}

/// Whether these parameters measure against this reference by M3C2, which alone takes core points.
#[doc(hidden)]
pub fn is_m3c2(params: &Params, reference: Option<&Dataset>) -> bool {
    matches!(Method::of(params, reference), Method::M3c2)
}

pub(super) fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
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
    method.check(params, input.core.is_some(), run)?;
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
    let scales = scales(params, || {
        Ok(Scales::suited_to(scan.index, reference.index))
    })?;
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
            let measured = Totals::of(count, |row| changes.distances.get(row)).count;
            let changed = Totals::of(count, |row| changes.significant[row].into()).sum;
            let mut statistics = statistics(Method::M3c2, changes.stats, Some(normals));
            let counts = [count as f64, measured as f64, changed];
            add_change(&mut statistics, counts, scales, given.is_none());
            let columns = [
                changes.distances.0,
                changes.lod95.0,
                changes.significant.into(),
            ];
            Outcome::new(Product::attributes(columns), statistics)
        }),
    )
}

/// As the parameters give them, and otherwise as they suit the clouds.
pub(super) fn scales(params: &Params, suited: impl FnOnce() -> Result<Scales>) -> Result<Scales> {
    let given = [NORMAL_RADIUS, CYLINDER_RADIUS, MAX_DISTANCE].map(|it| params.get(&it));
    let suited = given.contains(&None).then(suited).transpose()?;
    let or = |given: Option<f64>, of: fn(Scales) -> f64| {
        given.or(suited.map(of)).expect("one of them is there")
    };
    Ok(Scales {
        normal_radius: or(given[0], |it| it.normal_radius),
        cylinder_radius: or(given[1], |it| it.cylinder_radius),
        max_distance: or(given[2], |it| it.max_distance),
        takes_nearest_surface: given[2].is_none(),
        registration_error: params.get(&REGISTRATION_ERROR),
    })
}

/// M3C2's own statistics, from the number of core points, of distances, and of significant ones.
pub(super) fn add_change(
    statistics: &mut Value,
    [count, measured, changed]: [f64; 3],
    scales: Scales,
    fits_normals: bool,
) {
    statistics["no_data"] = json!(1.0 - measured / count);
    statistics["changed"] = json!(changed / measured);
    statistics["normal_radius_used"] = json!(fits_normals.then_some(scales.normal_radius));
    statistics["cylinder_radius_used"] = json!(scales.cylinder_radius);
    statistics["max_distance_used"] = json!(scales.max_distance);
}

/// Those of every method, and null for the others.
pub(super) fn statistics(method: Method, stats: DistanceStats, normals: Option<&str>) -> Value {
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
