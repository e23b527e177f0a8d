//! Keeps the rows that lie in a box and meet a condition. This is a pass over the rows with no
//! search, so it has no CUDA half.

use serde_json::json;

use super::{Error, Result};
use crate::compute::{Run, Timed};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Bounds, Cancelled, Dataset, Expression, Matrix};
use crate::tools::support::work::Work;
use crate::tools::{
    Input, Outcome, Output, Param, Params, Product, Statistic, Statistics, StreamedInput,
    StreamedOutcome, StreamedProduct, Streaming, Tool, Unit,
};

const BOX: Param<Option<Vec<f64>>> = Param::corners("box", "Box").help(
    "Two opposite corners, in the file's own coordinates. Without their z, any height passes",
);
const WHERE: Param<Option<String>> = Param::expression("where", "Where").help(
    "A condition on x, y, z and the attributes, such as classification in (2, 9) and z < 120",
);

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "crop",
    label: "Crop",
    summary: "Keep the points that lie in a box and meet a condition",
    details: "They keep their order and their attributes. The box includes its faces. A class can go by its name, \
        text goes in quotes, and so does a column whose name has spaces.",
    examples: &[
        "crop tiles --box 500100,5400200,0,500300,5400400,900 -o site.laz",
        "crop survey.laz --where \"classification == ground and intensity > 200\" -o ground.laz",
        "crop network.gexf --where \"degree >= 5\" -o hubs.graphml",
    ],
    button: "Crop into a new layer",
    activity: "Cropping",
    filters_rows: true,
    params: &[BOX.spec, WHERE.spec],
    output: Output::Rows {
        layer_prefix: "Crop of",
    },
    statistics: &[
        Statistic::new("kept", Unit::Count, "The points that pass").shown_as("Points kept")
    ],
    uses_gpu: false,
    run,
    streaming: Some(Streaming {
        suits: |_| true,
        run: run_streamed,
    }),
    ..Tool::BLANK
};

fn tests_of(params: &Params) -> Result<(Option<Bounds>, Option<Expression>)> {
    let within = params.get(&BOX).map(|corners| box_between(&corners));
    let condition = params.get(&WHERE).map(|text| text.parse());
    Ok((within, condition.transpose()?))
}

fn run_streamed(input: &StreamedInput, run: &Run) -> Result<Timed<Option<StreamedOutcome>>> {
    let (within, condition) = tests_of(input.params)?;
    let extent = Some(input.cloud.extent()).filter(|extent| *extent != Bounds::EMPTY);
    let quiet = Run {
        device: run.device,
        progress: run.progress.part(),
    };
    let of = move |_, cloud: &Dataset| Ok(crop(cloud, within, condition.as_ref(), &quiet)?.value);
    let product = StreamedProduct::Rows {
        of: Box::new(of),
        within: within.map_or(Bounds::EVERYTHING, |it| rounded(it, input.cloud.is_f32())),
        when_empty: nothing_passes(within.and(extent)),
    };
    Work::new(run).finish(Some(StreamedOutcome {
        product,
        statistics: Statistics::default(),
    }))
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let cloud = input.cloud.dataset;
    let (within, condition) = tests_of(input.params)?;
    let kept = crop(cloud, within, condition.as_ref(), run)?;
    if kept.value.is_empty() {
        return Err(nothing_passes(
            within.and_then(|_| cloud.positions.as_ref()?.bounds()),
        ));
    }
    Ok(kept.map(|rows| {
        let statistics = json!({ "kept": rows.len() });
        Outcome::new(Product::Rows(rows), statistics)
    }))
}

/// The rows that lie in the box or on its faces, and meet the condition. They ascend.
pub fn crop(
    cloud: &Dataset,
    within: Option<Bounds>,
    condition: Option<&Expression>,
    run: &Run,
) -> Result<Timed<Vec<u32>>> {
    let meets = condition
        .map(|condition| condition.bind(cloud))
        .transpose()?;
    let is_inside = within.map(|within| box_test(cloud, within)).transpose()?;
    let passes = |&row: &u32| {
        is_inside.as_ref().is_none_or(|test| test(row as usize))
            && meets.as_ref().is_none_or(|test| test(row as usize))
    };
    let mut work = Work::new(run);
    run.progress.begin("Testing points", cloud.len() as u64);
    let kept = work.measure(|| {
        parallel::try_map(blocks(cloud.len(), BLOCK), |rows| {
            run.progress.advance(rows.len() as u64)?;
            Ok::<_, Cancelled>(Vec::from_iter(rows.map(|row| row as u32).filter(passes)))
        })
    })?;
    work.finish(kept.concat())
}

/// Of two corners in either order, end to end, with or without their heights.
pub fn box_between(corners: &[f64]) -> Bounds {
    let (first, second) = corners.split_at(corners.len() / 2);
    let ends = |axis: usize| match (first.get(axis), second.get(axis)) {
        (Some(&a), Some(&b)) => [a.min(b), a.max(b)],
        _ => [f64::MIN, f64::MAX],
    };
    Bounds {
        min: std::array::from_fn(|axis| ends(axis)[0]),
        max: std::array::from_fn(|axis| ends(axis)[1]),
    }
}

fn box_test(cloud: &Dataset, within: Bounds) -> Result<impl Fn(usize) -> bool + Sync> {
    if cloud.searched().is_none() {
        let cause = "a box needs coordinates, and the graph's nodes have none";
        return Err(Error::Params(cause.to_owned()));
    }
    let points = cloud.positions.as_deref().ok_or(Error::Dimensions {
        what: "the cloud",
        dim: cloud.features.as_ref().map_or(0, |features| features.dim()),
        needed: "2 or 3",
    })?;
    let Bounds { min, max } = rounded(within, matches!(points, Matrix::F32(_)));
    Ok(move |row| {
        let point = points.position(row);
        (0..points.dim()).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]))
    })
}

/// A 32-bit point at 0.1 lies on a face at 0.1.
fn rounded(within: Bounds, is_f32: bool) -> Bounds {
    let narrow = |end: f64| f64::from((end as f32).clamp(f32::MIN, f32::MAX));
    let [min, max] = [within.min, within.max].map(|it| if is_f32 { it.map(narrow) } else { it });
    Bounds { min, max }
}

/// A box that misses is most often in other coordinates, so this says where the points are.
fn nothing_passes(bounds: Option<Bounds>) -> Error {
    let corner = |corner: [f64; 3]| corner.map(|value| format!("{value:.3}")).join(",");
    let extent = bounds.map(|it| {
        format!(
            ". The points lie from {} to {}",
            corner(it.min),
            corner(it.max)
        )
    });
    Error::NothingPasses(extent.unwrap_or_default())
}
