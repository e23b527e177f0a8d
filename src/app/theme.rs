//! Colours, type and spacing. Greys and one accent, so that the data is the brightest thing in the
//! window.

use std::cell::Cell;

use eframe::egui::epaint::text::{FontData, FontDefinitions};
use eframe::egui::style::{HandleShape, ScrollStyle};
use eframe::egui::{
    Color32, Context, FontFamily, FontId, Frame, Margin, Rgba, Shadow, Stroke, Style, TextStyle,
    Theme, vec2,
};

pub struct Colours {
    pub is_light: bool,
    /// Behind menus, the status line and inset views.
    pub deep: Color32,
    pub panel: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub bright: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    /// The accent as a background for text.
    pub accent_fill: Color32,
    pub error: Color32,
}

const DARK: Colours = Colours {
    is_light: false,
    deep: Color32::from_rgb(17, 19, 23),
    panel: Color32::from_rgb(25, 27, 32),
    control: Color32::from_rgb(39, 42, 50),
    hover: Color32::from_rgb(53, 57, 67),
    line: Color32::from_rgb(43, 46, 54),
    bright: Color32::from_rgb(238, 240, 244),
    text: Color32::from_rgb(205, 209, 217),
    muted: Color32::from_rgb(143, 149, 162),
    accent: Color32::from_rgb(88, 166, 255),
    accent_fill: Color32::from_rgb(36, 66, 107),
    error: Color32::from_rgb(255, 123, 114),
};

const LIGHT: Colours = Colours {
    is_light: true,
    deep: Color32::from_rgb(238, 240, 244),
    panel: Color32::from_rgb(250, 251, 252),
    control: Color32::from_rgb(226, 230, 236),
    hover: Color32::from_rgb(207, 213, 223),
    line: Color32::from_rgb(217, 221, 228),
    bright: Color32::from_rgb(16, 19, 26),
    text: Color32::from_rgb(40, 45, 56),
    muted: Color32::from_rgb(91, 99, 114),
    accent: Color32::from_rgb(14, 104, 214),
    accent_fill: Color32::from_rgb(197, 220, 250),
    error: Color32::from_rgb(196, 38, 46),
};

/// The most luminance that a colour may have and still be read on a light panel, at a contrast of
/// 4.5 to 1.
const LIGHTEST_INK: f32 = 0.175;

thread_local! {
    /// A frame is laid out on one thread from start to end, so windows with different themes do not
    /// meet here.
    static IN_USE: Cell<&'static Colours> = const { Cell::new(&DARK) };
}

pub const ROW_HEIGHT: f32 = 22.0;
pub const RADIUS: u8 = 4;
/// Between a panel's edge and its contents.
pub const PADDING: i8 = 12;

const SEMIBOLD: &str = "Inter SemiBold";

pub fn colours() -> &'static Colours {
    IN_USE.get()
}

/// Makes [`colours`] those of this window, for the frame that is starting.
pub fn follow(context: &Context) {
    IN_USE.set(if context.theme() == Theme::Light {
        &LIGHT
    } else {
        &DARK
    });
}

/// Paints in the light or the dark colours, whatever the window's are.
pub fn with<R>(is_light: bool, paint: impl FnOnce() -> R) -> R {
    let before = IN_USE.replace(if is_light { &LIGHT } else { &DARK });
    let painted = paint();
    IN_USE.set(before);
    painted
}

/// One of the renderer's colours, as text or a thin line on a panel: darker if the panel is light.
pub fn ink(colour: [u8; 3]) -> Color32 {
    let linear = Rgba::from(srgb(colour));
    let luminance = 0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b();
    let share = if colours().is_light {
        (LIGHTEST_INK / luminance).min(1.0)
    } else {
        1.0
    };
    Rgba::from_rgb(linear.r() * share, linear.g() * share, linear.b() * share).into()
}

/// One of the renderer's colours.
pub fn srgb([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn body() -> FontId {
    FontId::proportional(12.5)
}

pub fn small() -> FontId {
    FontId::proportional(11.0)
}

pub fn strong() -> FontId {
    FontId::new(12.5, FontFamily::Name(SEMIBOLD.into()))
}

/// It has no fill, since all of the window has its colour from the start.
pub fn panel() -> Frame {
    Frame::new().inner_margin(Margin::symmetric(PADDING, 8))
}

/// The menu and status lines.
pub fn bar() -> Frame {
    Frame::new()
        .fill(colours().deep)
        .inner_margin(Margin::symmetric(PADDING, 3))
}

/// Something that floats over the view.
pub fn floating() -> Frame {
    Frame::new()
        .fill(colours().panel)
        .stroke(Stroke::new(1.0, colours().line))
        .corner_radius(6)
        .inner_margin(10)
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    for (theme, colours) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        context.style_mut_of(theme, |style| {
            set_metrics(style);
            set_colours(style, colours);
        });
    }
}

/// Inter with tabular digits, so that numbers line up and hold still as they change.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let faces: [(_, _, &[u8]); 2] = [
        (
            "Inter",
            FontFamily::Proportional,
            include_bytes!("../../assets/fonts/Inter-Regular.otf"),
        ),
        (
            SEMIBOLD,
            strong().family,
            include_bytes!("../../assets/fonts/Inter-SemiBold.otf"),
        ),
    ];
    for (name, family, bytes) in faces {
        fonts
            .font_data
            .insert(name.to_owned(), FontData::from_static(bytes).into());
        fonts
            .families
            .insert(family, [&[name.to_owned()], &fallbacks[..]].concat());
    }
    fonts
}

fn set_metrics(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Small, small()),
        (TextStyle::Heading, strong()),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 5.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(ROW_HEIGHT, ROW_HEIGHT);
    spacing.slider_rail_height = 3.0;
    spacing.tooltip_width = 320.0;
    spacing.combo_height = 400.0;
    spacing.scroll = ScrollStyle {
        bar_width: 6.0,
        floating_allocated_width: 0.0,
        ..ScrollStyle::thin()
    };
}

fn set_colours(style: &mut Style, colours: &Colours) {
    let visuals = &mut style.visuals;
    let line = Stroke::new(1.0, colours.line);
    let shadow = if colours.is_light { 40 } else { 110 };
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.window_stroke = Stroke::new(1.0, colours.hover);
    visuals.extreme_bg_color = colours.deep;
    visuals.weak_text_color = Some(colours.muted);
    visuals.selection.bg_fill = colours.accent_fill;
    visuals.selection.stroke = Stroke::new(1.0, colours.bright);
    visuals.popup_shadow = Shadow {
        offset: [0, 4],
        blur: 14,
        spread: 0,
        color: Color32::from_black_alpha(shadow),
    };
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = HandleShape::Circle;
    // A blinking cursor would redraw an idle window.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = colours.accent;
    let widgets = &mut visuals.widgets;
    for (state, fill, text, border) in [
        (
            &mut widgets.noninteractive,
            colours.panel,
            colours.text,
            line,
        ),
        (
            &mut widgets.inactive,
            colours.control,
            colours.text,
            Stroke::NONE,
        ),
        (
            &mut widgets.hovered,
            colours.hover,
            colours.bright,
            Stroke::NONE,
        ),
        (
            &mut widgets.active,
            colours.hover,
            colours.bright,
            Stroke::NONE,
        ),
        (
            &mut widgets.open,
            colours.hover,
            colours.bright,
            Stroke::NONE,
        ),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = border;
        state.fg_stroke = Stroke::new(1.0, text);
        state.corner_radius = RADIUS.into();
        state.expansion = 0.0;
    }
}
