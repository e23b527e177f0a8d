// What every shader starts with, after the structs and constants that src/render/shaders.rs generates.
//
// View space has x to the right, y up and z ahead of the eye. Colours are sRGB throughout.

@group(0) @binding(0) var<uniform> view: View;

fn rotate_to_view(offset: vec3f) -> vec3f {
    return vec3f(dot(view.right, offset), dot(view.up, offset), dot(view.forward, offset));
}

fn pixel_of(position: vec3f) -> vec2f {
    return view.centre + vec2f(position.x, -position.y) * (view.focal_length / position.z);
}

fn index_of(pixel: vec2u) -> u32 {
    return pixel.y * view.size.x + pixel.x;
}

// The cloud at one pixel. A depth of 0 means that there is none.
struct Surface {
    colour: vec3f,
    // Of the splat that covers the pixel, in pixels.
    radius: f32,
    // Of that splat's centre.
    depth: f32,
}

fn pack_surface(surface: Surface) -> vec2u {
    return vec2u(pack4x8unorm(vec4f(surface.colour, surface.radius / LARGEST_RADIUS)), bitcast<u32>(surface.depth));
}

fn unpack_surface(texel: vec2u) -> Surface {
    let channels = unpack4x8unorm(texel.x);
    return Surface(channels.rgb, channels.a * LARGEST_RADIUS, bitcast<f32>(texel.y));
}

// One triangle that covers the view.
@vertex
fn whole_view(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
