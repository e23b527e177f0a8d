//! Applies the options that colour, size and filter a layer.

use std::path::Path;

use super::Arguments;
use crate::cli::{Error, Result};
use crate::scene::region::Filter;
use crate::scene::{ColourBy, Layer, SizeBy, Up};

pub fn apply(arguments: &Arguments, layer: &mut Layer, path: &Path) -> Result<()> {
    if let Some(name) = &arguments.colour_by {
        layer
            .appearance
            .set_colour_by(colour_by(layer, name)?, &layer.dataset);
    }
    if let Some(name) = arguments.size_by.as_ref().filter(|_| layer.is_graph()) {
        layer.appearance.size_by = find_by_name(
            layer,
            &SizeBy::choices(&layer.dataset),
            SizeBy::name,
            name,
            "size",
        )?;
    }
    let appearance = &mut layer.appearance;
    appearance.map = arguments.map.unwrap_or(appearance.map);
    appearance.point_size = arguments
        .point_size
        .map_or(appearance.point_size, |size| size as f32);
    appearance.show_faces &= !arguments.no_faces;
    appearance.range = arguments.range.or(appearance.range);
    if let Some(limits) = arguments.filter {
        appearance.filter = Some(Filter::Within(limits));
    }
    let field = layer.scalar_field(&layer.appearance.colour_by, Up::Z);
    if arguments.range.or(arguments.filter).is_some()
        && field.is_none_or(|field| field.is_categorical(layer.appearance.map))
    {
        return Err(Error::unsuitable(
            path,
            "--range and --filter need numeric values; name some with --colour-by",
        ));
    }
    Ok(())
}

fn colour_by(layer: &Layer, name: &str) -> Result<ColourBy> {
    let mut choices = ColourBy::choices(&layer.dataset, layer.graph.is_some());
    choices.retain(|choice| !matches!(choice, ColourBy::Uniform(_)));
    find_by_name(layer, &choices, ColourBy::name, name, "colour")
}

fn find_by_name<T: Clone>(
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
