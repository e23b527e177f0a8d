//! The controls for how a file is read.

use eframe::egui::Ui;

use crate::app::widgets::{self, Choice};
use crate::data::Kind;
use crate::io::{
    DecimalMark, Encoding, FORMATS, Format, Grid, MATRIX_FORMAT, ReadOptions, Role, Separator,
};

/// The encodings in which programs commonly save tables, by their labels.
const ENCODINGS: [(&str, &str); 12] = [
    ("windows-1252", "Western (Windows-1252)"),
    ("macintosh", "Western (Mac)"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1256", "Arabic"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "UTF-16"),
];

#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Of(Kind),
    Matrix,
}

/// Two columns of labelled controls.
fn side_by_side(ui: &mut Ui, add: impl FnOnce(&mut Ui, &mut Ui)) {
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns_const(|[left, right]| {
        left.spacing_mut().item_spacing.x = 4.0;
        right.spacing_mut().item_spacing.x = 4.0;
        add(left, right);
    });
    ui.spacing_mut().item_spacing.x = 6.0;
}

pub fn file(ui: &mut Ui, options: &mut ReadOptions) {
    let mut formats = vec![(None, "By the file's name")];
    formats.extend(FORMATS.iter().map(|format| (Some(format), format.name)));
    let mut encodings = vec![(None, "UTF-8")];
    encodings.extend(ENCODINGS.map(|(label, name)| (Encoding::named(label).ok(), name)));
    // One that a command's option chose.
    if let Some(other) = options
        .encoding
        .filter(|&own| encodings.iter().all(|known| known.0 != Some(own)))
    {
        encodings.push((Some(other), other.name()));
    }
    side_by_side(ui, |left, right| {
        if let Some(format) = widgets::pick(
            left,
            "Format",
            "Which reader takes the file",
            options.format,
            &formats,
        ) {
            options.format = format;
            options.kind = None;
            options.columns.clear();
        }
        let chosen = widgets::pick(
            right,
            "Encoding",
            "How the text is stored",
            options.encoding,
            &encodings,
        );
        options.encoding = chosen.unwrap_or(options.encoding);
    });
}

/// Roles belong to one kind and one way of splitting, so a change of either drops those that were
/// chosen.
pub fn table(ui: &mut Ui, preview: &Grid, may_be_matrix: bool, options: &mut ReadOptions) {
    let kinds = [
        Choice::new(Some(Rows::Of(Kind::Cloud)), "Points", "Each row is a point"),
        Choice::new(
            Some(Rows::Of(Kind::Graph)),
            "Edges",
            "Each row joins two nodes",
        ),
        Choice::new(
            Some(Rows::Matrix),
            "Matrix",
            "Each row and column is a node, and each cell a weight",
        ),
        Choice::new(
            Some(Rows::Of(Kind::Features)),
            "Features",
            "Each row is a vector of any length",
        ),
    ];
    let tops = [
        Choice::new(Some(true), "Header", "It names the columns"),
        Choice::new(Some(false), "Data", "It is a row like the others"),
    ];
    let separators = [
        Choice::new(Separator::Comma, "Comma", "a,b"),
        Choice::new(Separator::Semicolon, "Semicolon", "a;b"),
        Choice::new(Separator::Tab, "Tab", "One tab"),
        Choice::new(Separator::Blanks, "Space", "Any run of spaces and tabs"),
        Choice::new(Separator::Bar, "Bar", "a|b"),
    ];
    let marks = [
        Choice::new(
            Some(DecimalMark::Point),
            "Point: 1.5",
            "Commas group thousands",
        ),
        Choice::new(
            Some(DecimalMark::Comma),
            "Comma: 1,5",
            "Points group thousands",
        ),
    ];
    let directions = [
        Choice::new(
            None,
            "As declared",
            "Both ways, unless the file says otherwise",
        ),
        Choice::new(Some(true), "One way", "From the source to the target"),
        Choice::new(Some(false), "Both ways", "Whatever the file says"),
    ];
    side_by_side(ui, |left, right| {
        let rows = if preview.is_matrix {
            Some(Rows::Matrix)
        } else {
            preview.kind.map(Rows::Of)
        };
        let chosen = widgets::row(left, "Rows are", "What the table holds", |ui| {
            widgets::segmented(ui, rows, &kinds)
        });
        if let Some(chosen) = chosen.flatten() {
            choose_rows(chosen, may_be_matrix || preview.is_matrix, options);
        }
        let chosen = widgets::row(left, "First row", "Whether it names the columns", |ui| {
            widgets::segmented(ui, preview.has_header, &tops)
        });
        options.header = chosen.unwrap_or(options.header);
        if preview.kind == Some(Kind::Graph) {
            let chosen = widgets::row(left, "Direction", "Which way the edges go", |ui| {
                widgets::segmented(ui, options.directed, &directions)
            });
            options.directed = chosen.unwrap_or(options.directed);
        }
        let chosen = widgets::row(right, "Separator", "What stands between columns", |ui| {
            widgets::segmented(ui, preview.separator, &separators)
        });
        if chosen.is_some() {
            options.separator = chosen;
            options.columns.clear();
        }
        let chosen = widgets::row(right, "Decimal", "The mark before a fraction", |ui| {
            widgets::segmented(ui, preview.decimal, &marks)
        });
        options.decimal = chosen.unwrap_or(options.decimal);
    });
}

/// The layouts in which scans are commonly stored as bare floats.
pub fn floats(ui: &mut Ui, options: &mut ReadOptions) {
    use Role::{Attribute, Blue, Green, Nx, Ny, Nz, Red, X, Y, Z};
    let layouts: [(&[Role], &str); 10] = [
        (&[], "As the format has them"),
        (&[X, Y, Z], "3: x y z"),
        (&[X, Y, Z, Attribute], "4: x y z and one more"),
        (&[X, Y, Z, Attribute, Attribute], "5: x y z and two more"),
        (&[X, Y, Z, Red, Green, Blue], "6: x y z and a colour"),
        (&[X, Y, Z, Nx, Ny, Nz], "6: x y z and a normal"),
        (
            &[X, Y, Z, Attribute, Attribute, Attribute],
            "6: x y z and three more",
        ),
        (
            &[X, Y, Z, Attribute, Attribute, Attribute, Attribute],
            "7: x y z and four more",
        ),
        (
            &[
                X, Y, Z, Attribute, Attribute, Attribute, Attribute, Attribute,
            ],
            "8: x y z and five more",
        ),
        (
            &[X, Y, Z, Red, Green, Blue, Nx, Ny, Nz],
            "9: x y z, a colour and a normal",
        ),
    ];
    let chosen = widgets::pick(
        ui,
        "Floats",
        "What each point consists of",
        &options.columns[..],
        &layouts,
    );
    if let Some(roles) = chosen.map(<[Role]>::to_vec) {
        options.columns = roles;
    }
}

/// Only roles make edges of a table that could be a matrix.
fn choose_rows(rows: Rows, may_be_matrix: bool, options: &mut ReadOptions) {
    options.format.take_if(|format| format.id == MATRIX_FORMAT);
    options.kind = None;
    options.columns.clear();
    match rows {
        Rows::Matrix => options.format = Format::named(MATRIX_FORMAT).ok(),
        Rows::Of(Kind::Graph) if may_be_matrix => {
            options.columns = vec![Role::Source, Role::Target, Role::Weight]
        }
        Rows::Of(kind) => options.kind = Some(kind),
    }
}
