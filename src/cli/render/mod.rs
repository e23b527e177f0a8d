//! `nearwalk render`.

mod appearance;
mod arguments;
mod camera;
mod load;
mod streamed;
mod values;

use std::path::{Path, PathBuf};

pub use arguments::Arguments;
use serde_json::json;

use super::report::counted;
use super::{Context, Error, Result};
use crate::io::{self, Output};
use crate::render::{Frame, Legend, Renderer, Viewport};
use crate::scene::Layer;
use crate::{app, compute};

/// Lines and markers keep the size that they have in a window this many pixels high.
const WINDOW_HEIGHT: f32 = 900.0;

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let Arguments {
        files,
        output,
        size,
        ..
    } = arguments;
    let ends_in = |wanted| {
        output
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case(wanted))
    };
    let is_svg = ends_in("svg");
    if !is_svg && !ends_in("png") {
        return Err(Error::unsuitable(
            output,
            "pictures are written as PNG or SVG, so the name must end in .png or .svg",
        ));
    }
    Output::check_place(
        output,
        files
            .iter()
            .chain(&arguments.attributes)
            .map(PathBuf::as_path),
    )?;
    let mut renderer = Renderer::headless()?;
    renderer.set_backdrop(arguments.background.into());

    let (mut scene, subject, surveys) = load::scene(arguments, context)?;
    camera::aim(arguments, &mut scene, subject);

    let viewport = Viewport {
        size: *size,
        pixels_per_point: (size[0].min(size[1]) as f32 / WINDOW_HEIGHT).max(1.0),
    };
    let captions = app::Captions {
        scene: &scene,
        legend: (!arguments.no_legend).then(|| &scene.layers[subject]),
        names: arguments.names,
    };
    let check = || {
        context
            .watch(|run| run.progress.check())
            .map_err(compute::Error::from)
    };
    let streamed = scene.layers.iter().zip(&surveys);
    let streamed = Vec::from_iter(streamed.filter_map(|(layer, it)| Some((layer, it.as_ref()?))));
    let frame = if is_svg {
        if !streamed.is_empty() {
            let cause = "a cloud that is streamed has too many points for SVG. Write a .png";
            return Err(Error::unsuitable(output, cause));
        }
        if !scene.is_flat() {
            return Err(Error::unsuitable(
                output,
                app::NOT_FLAT.trim_end_matches('.'),
            ));
        }
        let svg = captions.svg(&mut renderer, viewport)?;
        check()?;
        io::write_atomically(output, |file| svg.write(&scene, file))?;
        Frame {
            edges_drawn: svg.figure.edge_count as u64,
            ..renderer.frame()
        }
    } else {
        let mut data = scene.draw_data();
        for (layer, survey) in &streamed {
            survey.hide(layer, &mut data);
        }
        let mut frame = renderer.render_whole(&data, viewport)?;
        for (layer, survey) in streamed {
            survey.draw((&scene, layer), &mut renderer, arguments, context)?;
            renderer.render_whole(&data, viewport)?;
            frame.points_total += survey.points;
            frame.points_total -= layer.positions().map_or(0, |it| it.finite_rows() as u64);
        }
        captions.paint(&renderer, viewport);
        let picture = renderer.picture(&data, viewport)?;
        check()?;
        io::write_atomically(output, |file| picture.write_png(file))?;
        frame
    };

    let key = colour_key(&renderer, &scene.layers[subject]);
    report(frame, &key, output, *size, context)
}

/// A layer's categories with their colours, for those who make a legend of their own.
fn colour_key(renderer: &Renderer, layer: &Layer) -> Vec<[String; 2]> {
    let Some(Legend::Categories { entries, .. }) = renderer.legend(layer.id()) else {
        return Vec::new();
    };
    let label = layer.category_labels();
    let entry = |(value, [red, green, blue]): &(String, [u8; 3])| {
        [label(value), format!("#{red:02x}{green:02x}{blue:02x}")]
    };
    entries.iter().map(entry).collect()
}

fn report(
    frame: Frame,
    key: &[[String; 2]],
    output: &Path,
    size: [u32; 2],
    context: &Context,
) -> Result<()> {
    let facts = json!({
        "output": output.display().to_string(), "width": size[0], "height": size[1],
        "points": frame.points_total, "edges": frame.edges_total, "edges_drawn": frame.edges_drawn,
        "legend": Vec::from_iter(key.iter().map(|[name, colour]| json!({ "name": name, "color": colour }))),
    });
    let key: String = key
        .iter()
        .map(|[name, colour]| format!("\n  {colour}  {name}"))
        .collect();
    let edges = match (frame.edges_drawn, frame.edges_total) {
        (_, 0) => String::new(),
        (drawn, total) if drawn == total => format!(" and {}", counted(total, "edge")),
        (drawn, total) => format!(
            " and {} of {}",
            indicatif::HumanCount(drawn),
            counted(total, "edge")
        ),
    };
    context.print(
        &facts,
        &format!(
            "Drew {}{edges} to {}{key}",
            counted(frame.points_total, "point"),
            output.display()
        ),
    )
}
