// Turns the edges' summed ink into a colour and a coverage. Every further edge still brightens a pixel a little.

@group(0) @binding(1) var inks: texture_2d<f32>;

// The ink that covers half of a pixel.
const HALF_COVER = 0.55;
// The thickest ink is mixed with this much white.
const GLARE = 0.4;
// Sums overflow to infinity beyond it.
const MOST_INK = 65504.0;

@fragment
fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ink = min(textureLoad(inks, min(vec2u(pixel.xy), view.size - 1u), 0), vec4f(MOST_INK));
    let coverage = ink.a / (ink.a + HALF_COVER);
    let colour = mix(ink.rgb / max(ink.a, 1e-6), vec3f(1.0), GLARE * smoothstep(0.7, 1.0, coverage));
    return vec4f(colour * coverage, coverage);
}
