//! The walks from start to end, as a GIF or an animated PNG. A frame holds only the part that
//! changed.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use super::OffscreenRenderer;
use crate::data::Progress;
use crate::render::Picture;
use crate::scene::JobError;

/// GIF counts in hundredths of a second.
const FRAME_HUNDREDTHS: u16 = 5;
/// The finished walks stay this long before the animation starts again.
const LAST_FRAME_HUNDREDTHS: u16 = 150;
/// The size of the image that a GIF's colour quantiser (NeuQuant) is trained on. A smaller one
/// would end the training too soon.
const TRAINING_WIDTH: usize = 1024;
const FEWEST_TRAINING_ROWS: usize = 16;

/// The box around what differs from the frame before.
struct Patch {
    corner: [u32; 2],
    size: [u32; 2],
    /// What stayed the same is transparent.
    rgba: Vec<u8>,
    hundredths: u16,
}

pub fn write(
    renderer: &mut OffscreenRenderer,
    seconds: u32,
    is_gif: bool,
    out: impl Write,
    progress: &Progress,
) -> Result<(), JobError> {
    let count = seconds * 100 / u32::from(FRAME_HUNDREDTHS) + 1;
    let [width, height] = renderer.size();
    let playback = renderer
        .workspace
        .scene
        .playback
        .as_mut()
        .ok_or("There are no walks to play.")?;
    let length = playback.walks.length as f64;
    playback.step = 0.0;
    playback.playing = true;
    playback.transitions = None;
    playback.speed = length / f64::from(seconds);
    progress.begin("Drawing frames", count.into());
    let mut before = None;
    let mut patches = (1..=count).map(|number| -> Result<Patch, JobError> {
        let picture = renderer.picture()?;
        renderer
            .workspace
            .advance_playback(f64::from(FRAME_HUNDREDTHS) / 100.0);
        let hundredths = if number == count {
            LAST_FRAME_HUNDREDTHS
        } else {
            FRAME_HUNDREDTHS
        };
        let patch = Patch::between(before.as_ref(), &picture, hundredths);
        before = Some(picture);
        progress.advance(1)?;
        Ok(patch)
    });
    if is_gif {
        let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        patches.try_for_each(|patch| -> Result<(), JobError> {
            Ok(encoder.write_frame(&patch?.into_gif())?)
        })?;
        return Ok(encoder.into_inner().map(drop)?);
    }
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(count, 0)?;
    encoder.set_blend_op(png::BlendOp::Over)?;
    let mut writer = encoder.write_header()?;
    for patch in patches {
        let Patch {
            corner,
            size,
            rgba,
            hundredths,
        } = patch?;
        writer.reset_frame_position()?;
        writer.set_frame_dimension(size[0], size[1])?;
        writer.set_frame_position(corner[0], corner[1])?;
        writer.set_frame_delay(hundredths, 100)?;
        writer.write_image_data(&rgba)?;
    }
    Ok(writer.finish()?)
}

impl Patch {
    fn between(before: Option<&Picture>, after: &Picture, hundredths: u16) -> Self {
        let Some(before) = before else {
            return Self {
                corner: [0; 2],
                size: after.size,
                rgba: after.rgba.clone(),
                hundredths,
            };
        };
        let width = after.size[0];
        let [old, new] = [before, after].map(|picture| picture.rgba.as_chunks::<4>().0);
        let changed = (0..)
            .zip(old.iter().zip(new))
            .filter(|(_, (old, new))| old != new);
        let boxes = changed.map(|(place, _): (u32, _)| [[place % width, place / width]; 2]);
        let union = |[low, high]: [[u32; 2]; 2], [at, _]: [[u32; 2]; 2]| {
            [[low[0].min(at[0]), low[1]], [high[0].max(at[0]), at[1]]]
        };
        let [corner, last] = boxes.reduce(union).unwrap_or_default();
        let places = (corner[1]..=last[1])
            .flat_map(|y| (corner[0]..=last[0]).map(move |x| (y * width + x) as usize));
        let rgba = places
            .flat_map(|place| {
                if old[place] == new[place] {
                    [0; 4]
                } else {
                    new[place]
                }
            })
            .collect();
        Self {
            corner,
            size: [0, 1].map(|axis| last[axis] - corner[axis] + 1),
            rgba,
            hundredths,
        }
    }

    fn into_gif(self) -> gif::Frame<'static> {
        let [[left, top], [width, height]] =
            [self.corner, self.size].map(|pair| pair.map(|pixels| pixels as u16));
        let pixels = self.rgba.as_chunks::<4>().0;
        let mut seen = HashSet::new();
        let colours: Vec<_> = pixels
            .iter()
            .copied()
            .filter(|&colour| seen.insert(colour))
            .collect();
        // Trained on the pixels alone, the palette would be spent on the backdrop, and a legend
        // would get wrong colours. So the training image has every colour that occurs, and half as
        // many samples of the pixels.
        let rows = colours
            .len()
            .div_ceil(TRAINING_WIDTH)
            .max(FEWEST_TRAINING_ROWS);
        let mut training: Vec<_> = colours
            .iter()
            .copied()
            .cycle()
            .take(rows * TRAINING_WIDTH)
            .collect();
        let samples = training.len() / 2;
        training.extend((0..samples).map(|sample| pixels[sample * pixels.len() / samples]));
        // The rest makes sure that one entry is transparent.
        training.resize(rows * 13 / 8 * TRAINING_WIDTH, [0; 4]);
        let size = [TRAINING_WIDTH, training.len() / TRAINING_WIDTH];
        let sampling = (rows / FEWEST_TRAINING_ROWS).min(30);
        let quantised = gif::Frame::from_rgba_speed(
            size[0] as u16,
            size[1] as u16,
            training.as_flattened_mut(),
            sampling as i32,
        );
        let places: HashMap<_, _> = colours
            .iter()
            .zip(quantised.buffer.iter().copied())
            .collect();
        let buffer = pixels.iter().map(|colour| places[colour]).collect();
        gif::Frame {
            left,
            top,
            width,
            height,
            buffer,
            delay: self.hundredths,
            dispose: gif::DisposalMethod::Keep,
            ..quantised
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_legend_keeps_its_colours_in_a_gif() {
        let mut pixels =
            Vec::from_iter((0..500_000_u32).map(|place| [(place / 20_000) as u8, 20, 30, 255]));
        let legend = (0..=255).flat_map(|level| {
            [
                [level, 255 - level, 90, 255],
                [250, level, 255 - level, 255],
            ]
        });
        pixels.splice(..513, legend.chain([[0; 4]]));
        let frame = Patch {
            corner: [0; 2],
            size: [1000, 500],
            rgba: pixels.concat(),
            hundredths: 5,
        }
        .into_gif();
        let palette = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
        for (pixel, &place) in pixels.iter().zip(frame.buffer.iter()) {
            assert_eq!(Some(place) == frame.transparent, pixel[3] == 0);
            assert!((0..3).all(|channel| {
                palette[usize::from(place)][channel].abs_diff(pixel[channel]) <= 12
            }));
        }
    }
}
