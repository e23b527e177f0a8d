// Tone maps the edges' summed density into a colour and a coverage. Every further edge still brightens a pixel a little.

@group(0) @binding(1) var densities: texture_2d<f32>;

// The density that covers half of a pixel.
const HALF_COVER = 0.55;
// The densest pixels are mixed with this much white, or black on a light backdrop.
const GLARE = 0.4;
// What is left of the edges' brightness on a light backdrop.
const BRIGHTNESS_ON_LIGHT = 0.72;
// Sums overflow to infinity beyond it.
const MAX_DENSITY = 65504.0;

@fragment
fn tone_map(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let density = min(textureLoad(densities, min(vec2u(pixel.xy), view.size - 1u), 0), vec4f(MAX_DENSITY));
    let coverage = density.a / (density.a + HALF_COVER);
    let is_light = f32(view.is_light);
    let own = density.rgb / max(density.a, 1e-6) * mix(1.0, BRIGHTNESS_ON_LIGHT, is_light);
    let colour = mix(own, vec3f(1.0 - is_light), GLARE * smoothstep(0.7, 1.0, coverage));
    return vec4f(colour * coverage, coverage);
}
