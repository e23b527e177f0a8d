// Copies the layers' picture, faded towards the backdrop. It loses its colour faster than its shape.

@group(0) @binding(1) var<uniform> dimming: Dimming;
@group(0) @binding(2) var layers: texture_2d<f32>;

// The share of their saturation that the layers keep as they vanish.
const LEAST_SATURATION = 0.45;

@fragment
fn dim(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let backdrop = background(pixel.xy);
    let contrast = textureLoad(layers, vec2u(pixel.xy), 0).rgb - backdrop;
    let grey = vec3f(dot(contrast, vec3f(0.3, 0.55, 0.15)));
    let saturation = mix(LEAST_SATURATION, 1.0, dimming.strength);
    return vec4f(backdrop + dimming.strength * mix(grey, contrast, saturation), 1.0);
}
