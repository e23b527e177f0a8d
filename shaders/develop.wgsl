// Turns the edges' summed ink into a colour and a coverage. Every further edge still brightens a pixel a little.

@group(0) @binding(1) var inks: texture_2d<f32>;

// The ink that covers half of a pixel.
const HALF_COVER = 0.55;
// The thickest ink is mixed with this much white, or black on a light backdrop.
const GLARE = 0.4;
// What is left of the inks' brightness on a light backdrop.
const INK_ON_LIGHT = 0.72;
// Sums overflow to infinity beyond it.
const MOST_INK = 65504.0;

@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ink = min(textureLoad(inks, min(vec2u(pixel.xy), view.size - 1u), 0), vec4f(MOST_INK));
    let coverage = ink.a / (ink.a + HALF_COVER);
    let is_light = f32(view.is_light);
    let own = ink.rgb / max(ink.a, 1e-6) * mix(1.0, INK_ON_LIGHT, is_light);
    let colour = mix(own, vec3f(1.0 - is_light), GLARE * smoothstep(0.7, 1.0, coverage));
    return vec4f(colour * coverage, coverage);
}
