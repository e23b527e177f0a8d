// What lies behind the layers.

const DARK_TOP = vec3f(0.105, 0.12, 0.15);
const DARK_BOTTOM = vec3f(0.05, 0.056, 0.072);
// Plain white, so that a picture merges with the page that it is put on.
const LIGHT = vec3f(1.0);

fn background(pixel: vec2f) -> vec3f {
    if view.is_light != 0u {
        return LIGHT;
    }
    // Noise of one grey level hides the bands of so slight a gradient.
    let dither = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)))) - 0.5;
    return mix(DARK_TOP, DARK_BOTTOM, pixel.y / f32(view.size.y)) + dither / 255.0;
}
