//! `nearwalk render`.

mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, value_parser};
use serde_json::json;

use self::values::{Axis, Background, View, colour_map, factor, limits, numbers, picture_size};
use super::report::counted;
use super::{Context, Error, Result, input};
use crate::compute::search::{Index, Links, Metric, Queries};
use crate::compute::{self, layout::Layout};
use crate::data::Matrix;
use crate::io::{self, Output};
use crate::render::{Backdrop, Renderer, Viewport};
use crate::scene::region::{Clip, Filter};
use crate::scene::{self, ColourBy, ColourMap, Layer, Scene, Selection, Side, SizeBy, Up};

/// Lines and markers keep the size that they have in a window this many pixels high.
const WINDOW_HEIGHT: f32 = 900.0;

/// Draw files to a PNG picture, with no window
///
/// Each file is a layer, and all share one frame of reference. A graph without positions is laid
/// out. A scene is drawn as it was saved, and options then apply to its active layer.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk render scan.ply -o scan.png\n  \
    nearwalk render scan.ply --select 4821 -k 16 --zoom 20 -o neighbours.png\n  \
    nearwalk render before.ply after.ply --view top --colour-by height --size 3840x2160 -o plan.png")]
pub struct Arguments {
    /// The clouds and graphs to draw, or one scene
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The .png file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Mark this row of the first file and its neighbours: the nearest points, or the nodes that it
    /// has edges to
    #[arg(long, value_name = "INDEX")]
    select: Option<u32>,
    /// How many nearest neighbours each point has, for --select and --knn-graph
    #[arg(short, default_value_t = 16, value_parser = value_parser!(u32).range(1..))]
    k: u32,
    /// Draw each cloud's graph of nearest neighbours
    #[arg(long)]
    knn_graph: bool,
    /// Width and height, in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x1000", value_parser = picture_size)]
    size: [u32; 2],
    /// A table of labels or other values for the first file, keyed by node name or by row
    #[arg(long, value_name = "FILE")]
    attributes: Option<PathBuf>,
    /// The column of that table which names the rows, by its title or its number. `none` takes them
    /// in order
    #[arg(long, value_name = "COLUMN", requires = "attributes")]
    key: Option<String>,
    /// rgb, height, degree or an attribute's name [default: what suits each file]
    #[arg(long, alias = "color-by", value_name = "NAME")]
    colour_by: Option<String>,
    /// How values become colours [default: what suits the values]
    #[arg(long, value_parser = colour_map())]
    map: Option<ColourMap>,
    /// The values at the two ends of the map [default: the usual ones]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = numbers::<2>)]
    range: Option<[f64; 2]>,
    /// Draw only the points whose amount lies between these
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = limits)]
    filter: Option<[f64; 2]>,
    /// Draw only what lies in the box with these two corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, value_parser = numbers::<6>)]
    clip: Option<[f64; 6]>,
    /// Draw a mesh as its vertices
    #[arg(long)]
    no_faces: bool,
    /// What to draw on
    #[arg(long, value_enum, default_value_t = Background::Dark)]
    background: Background,
    /// Scale the points and nodes. At 1, points just close the gaps between them [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    point_size: Option<f64>,
    /// degree or a numeric attribute's name, for the area of a graph's nodes [default: degree]
    #[arg(long, value_name = "NAME")]
    size_by: Option<String>,
    /// Where to look from [default: at an angle, or from the top if all is flat]
    #[arg(long, value_enum)]
    view: Option<View>,
    /// Draw without perspective
    #[arg(long)]
    orthographic: bool,
    /// The axis that points up [default: z, or y for an object that stands on it]
    #[arg(long, value_enum)]
    up: Option<Axis>,
    /// Move closer by this factor, towards the selected point if there is one
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    zoom: Option<f64>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let Arguments {
        files,
        output,
        size,
        ..
    } = arguments;
    if !output
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    {
        return Err(Error::unsuitable(
            output,
            "pictures are written as PNG, so the name must end in .png",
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
    renderer.set_backdrop(match arguments.background {
        Background::Dark => Backdrop::Dark,
        Background::Light => Backdrop::Light,
    });

    let (mut scene, subject) = arguments.open(context)?;
    if let Some(row) = arguments.select {
        scene.selection = Some(arguments.selection(&scene.layers[subject], row, context)?);
        scene.pair = None;
    }
    if let Some(corners) = arguments.clip {
        scene.region.clip = Some(Clip {
            min: std::array::from_fn(|axis| corners[axis].min(corners[axis + 3])),
            max: std::array::from_fn(|axis| corners[axis].max(corners[axis + 3])),
        });
        if scene.clipped_corners().is_empty() {
            return Err(Error::Usage(
                "the box of --clip lies outside all of the files".to_owned(),
            ));
        }
    }
    arguments.aim(&mut scene, subject);

    let viewport = Viewport {
        size: *size,
        pixels_per_point: (size[0].min(size[1]) as f32 / WINDOW_HEIGHT).max(1.0),
    };
    let picture = renderer.picture(&scene.draw_data(), viewport)?;
    context
        .watch(|run| run.progress.check())
        .map_err(compute::Error::from)?;
    io::write_atomically(output, |file| picture.write_png(file))?;

    let frame = renderer.frame();
    let facts = json!({
        "output": output.display().to_string(), "width": size[0], "height": size[1],
        "points": frame.points_total, "edges": frame.edges_total, "edges_drawn": frame.edges_drawn,
    });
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
            "Drew {}{edges} to {}",
            counted(frame.points_total, "point"),
            output.display()
        ),
    )
}

impl Arguments {
    /// The scene, and the place of the layer that `--select` and `--attributes` speak of.
    fn open(&self, context: &Context) -> Result<(Scene, usize)> {
        let Some(path) = self.files.iter().find(|path| scene::is_scene(path)) else {
            let files: Vec<_> = self.files.iter().map(PathBuf::as_path).collect();
            let load = |path: &PathBuf| {
                let mut layer = Layer::new(
                    path.display().to_string(),
                    context.read_one_of(path, &files)?,
                );
                self.prepare(&mut layer, path, context)?;
                Ok(layer)
            };
            let layers = self.files.iter().map(load).collect::<Result<_>>()?;
            return Ok((
                Scene {
                    layers,
                    ..Scene::default()
                },
                0,
            ));
        };
        if self.files.len() > 1 {
            return Err(Error::Usage(
                "a scene is drawn by itself, with no other file".to_owned(),
            ));
        }
        let saved = input::from_scene(path, context, |run| scene::read_scene(path, run))?;
        Output::check_place(&self.output, saved.sources.iter().map(PathBuf::as_path))?;
        let (mut scene, active) = saved.content;
        let place = scene
            .layers
            .iter()
            .position(|layer| layer.id() == active)
            .expect("the active layer is there");
        self.prepare(&mut scene.layers[place], path, context)?;
        Ok((scene, place))
    }

    /// Gives a layer positions, and the look that the options ask for.
    fn prepare(&self, layer: &mut Layer, path: &Path, context: &Context) -> Result<()> {
        if let Some(table) = self.attributes.as_ref().filter(|_| path == self.files[0]) {
            let attributes = context.read_attributes(table, &layer.dataset, self.key.as_deref())?;
            layer.dataset.attributes.extend_from_slice(&attributes);
            layer
                .appearance
                .colour_by_one_of(&attributes, &layer.dataset);
        }
        match (layer.positions().cloned(), layer.graph.clone()) {
            (None, None) => {
                return Err(Error::unsuitable(
                    path,
                    "it holds features, which have no positions to draw",
                ));
            }
            (None, Some(graph)) => {
                let mut layout = Layout::new(graph, 2, 0);
                context.watch(|run| layout.run_to_rest(run))?;
                layer.set_positions(Arc::new(layout.positions()));
            }
            (Some(points), _) if self.knn_graph && !layer.is_graph() => {
                let links = Links::Nearest(self.k_among(&points));
                let index = Index::new(layer.dataset.searchable(points));
                let built = context.watch(|run| index.graph(links, Metric::L2, run))?;
                layer.graph = Some(Arc::new(built.value));
                layer.appearance.show_edges = true;
            }
            (Some(_), _) => {}
        }
        if layer.bounds().is_none() {
            return Err(Error::unsuitable(path, "it has no finite points to draw"));
        }
        if let Some(name) = &self.colour_by {
            layer
                .appearance
                .set_colour_by(colour_by(layer, name)?, &layer.dataset);
        }
        if let Some(name) = self.size_by.as_ref().filter(|_| layer.is_graph()) {
            layer.appearance.size_by = choose(
                layer,
                &SizeBy::choices(&layer.dataset),
                SizeBy::name,
                name,
                "size",
            )?;
        }
        layer.appearance.map = self.map.unwrap_or(layer.appearance.map);
        let look = &mut layer.appearance;
        look.point_size = self.point_size.map_or(look.point_size, |size| size as f32);
        look.show_faces &= !self.no_faces;
        look.range = self.range.or(look.range);
        if let Some(limits) = self.filter {
            look.filter = Some(Filter::Within(limits));
        }
        let field = layer.scalar_field(&layer.appearance.colour_by, Up::Z);
        if self.range.or(self.filter).is_some()
            && field.is_none_or(|field| field.is_categorical(layer.appearance.map))
        {
            return Err(Error::unsuitable(
                path,
                "--range and --filter need amounts; name some with --colour-by",
            ));
        }
        Ok(())
    }

    fn selection(&self, layer: &Layer, row: u32, context: &Context) -> Result<Selection> {
        let refuse = |cause: String| {
            Err(Error::unsuitable(
                &self.files[0],
                format!("cannot select row {row}: {cause}"),
            ))
        };
        let points = match layer.positions() {
            Some(points) if layer.position(row).is_some() => points,
            _ if (row as usize) < layer.dataset.len() => {
                return refuse("its coordinates are not finite".to_owned());
            }
            _ => {
                return refuse(format!(
                    "rows are numbered from 0 to {}",
                    layer.dataset.len() - 1
                ));
            }
        };
        let neighbours = match layer.graph.as_ref().filter(|_| layer.is_graph()) {
            Some(graph) => graph
                .neighbours(row)
                .iter()
                .map(|&node| (node, 1.0))
                .collect(),
            None => {
                let index = Index::new(layer.dataset.searchable(points.clone()));
                context
                    .watch(|run| index.knn(Queries::Rows(&[row]), self.k_among(points), run))?
                    .value
                    .of(0)
                    .collect()
            }
        };
        Ok(Selection {
            neighbours,
            ..Selection::new(layer.id(), row)
        })
    }

    /// Lists are padded to k, so one beyond the cloud's size would only take memory.
    fn k_among(&self, points: &Matrix) -> usize {
        (self.k as usize).min(points.len())
    }

    /// A saved scene keeps its camera, unless an option asks for another direction or a clip.
    fn aim(&self, scene: &mut Scene, subject: usize) {
        let aspect = f64::from(self.size[0]) / f64::from(self.size[1]);
        let is_saved = scene::is_scene(&self.files[0]);
        scene.camera.up = match self.up {
            Some(Axis::Y) => Up::Y,
            Some(Axis::Z) => Up::Z,
            None if is_saved => scene.camera.up,
            None => Up::suited_to(scene.layers[subject].outline()),
        };
        scene.camera.orthographic |= self.orthographic;
        if !is_saved {
            scene.reset_view(aspect);
        }
        if let Some(view) = self.view {
            scene.camera.look_from(match view {
                View::Top => Side::Top,
                View::Bottom => Side::Bottom,
                View::Front => Side::Front,
                View::Back => Side::Back,
                View::Left => Side::Left,
                View::Right => Side::Right,
                View::Isometric => Side::Isometric,
            });
        }
        if !is_saved || self.view.is_some() || self.up.is_some() || self.clip.is_some() {
            scene.camera = scene.fitted_to_clip(scene.camera, aspect);
        }
        if let Some(zoom) = self.zoom {
            let pivot = scene
                .selection
                .as_ref()
                .and_then(|selection| scene.layer(selection.layer)?.position(selection.row));
            scene.camera.set_pivot(pivot.unwrap_or(scene.camera.target));
            scene.camera.distance /= zoom;
        }
    }
}

fn colour_by(layer: &Layer, name: &str) -> Result<ColourBy> {
    let mut choices = ColourBy::choices(&layer.dataset, layer.graph.is_some());
    choices.retain(|choice| !matches!(choice, ColourBy::Uniform(_)));
    choose(layer, &choices, ColourBy::name, name, "colour")
}

fn choose<T: Clone>(
    layer: &Layer,
    choices: &[T],
    name_of: fn(&T) -> &str,
    name: &str,
    verb: &str,
) -> Result<T> {
    // A file's own attribute comes before the built-in choice of the same name.
    choices
        .iter()
        .rfind(|choice| name_of(choice).eq_ignore_ascii_case(name))
        .cloned()
        .ok_or_else(|| {
            let names = choices.iter().map(name_of).collect::<Vec<_>>().join(", ");
            Error::unsuitable(
                Path::new(&layer.name),
                format!("it has no `{name}` to {verb} by. It has {names}"),
            )
        })
}
