// Stretches a texture of sRGB values over the viewport.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Corner {
    let place = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u));
    return Corner(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0), place);
}

@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    return textureSampleLevel(picture, bilinear, corner.place, 0.0);
}

// For a target that encodes sRGB itself.
@fragment
fn decode(corner: Corner) -> @location(0) vec4f {
    let value = textureSampleLevel(picture, bilinear, corner.place, 0.0).rgb;
    return vec4f(select(pow((value + 0.055) / 1.055, vec3f(2.4)), value / 12.92, value < vec3f(0.04045)), 1.0);
}
