
// A spotlight is a stroke that shows the layers as they were before they were dimmed.

// In the place of `surfaces`, which a spotlight does not read.
@group(0) @binding(3) var layers: texture_2d<f32>;

@fragment
fn spotlight_fragment(in: Fragment) -> @location(0) vec4f {
    let alpha = in.colour.a * smoothstep(0.0, 1.0, outer_coverage(in));
    return vec4f(textureLoad(layers, vec2u(in.position.xy), 0).rgb * alpha, alpha);
}
