// What every shader starts with, after the structs and constants that src/render/gpu/shaders.rs generates.
//
// View space has x to the right, y up and z ahead of the eye. Colours are sRGB throughout.

@group(0) @binding(0) var<uniform> view: View;

const SIGN_BIT = 0x80000000u;
// The depth of a pixel that shows nothing.
const NO_DEPTH = 1e38;

fn rotate_to_view(offset: vec3f) -> vec3f {
    return vec3f(dot(view.right, offset), dot(view.up, offset), dot(view.forward, offset));
}

// The length that spans a focal length of pixels at a depth.
fn spread_at(depth: f32) -> f32 {
    return select(depth, view.distance, view.is_orthographic != 0u);
}

fn pixel_of(position: vec3f) -> vec2f {
    return view.centre + vec2f(position.x, -position.y) * (view.focal_length / spread_at(position.z));
}

fn index_of(pixel: vec2u) -> u32 {
    return pixel.y * view.stride + pixel.x;
}

// Reversed depth as sortable bits: greater is nearer, also behind the eye. It is never 0.
fn nearness_of(depth: f32) -> u32 {
    let bits = bitcast<u32>(depth);
    return select(bits ^ ~SIGN_BIT, bits, bits >= SIGN_BIT);
}

fn depth_of(nearness: u32) -> f32 {
    return select(bitcast<f32>(select(nearness ^ ~SIGN_BIT, nearness, nearness >= SIGN_BIT)), NO_DEPTH, nearness == 0u);
}

// One pixel of the G-buffer.
struct Surface {
    colour: vec3f,
    // Of the splat that covers the pixel, in pixels. A face has 0, and comes lit.
    radius: f32,
    // Of that splat's centre.
    depth: f32,
}

fn pack_surface(surface: Surface) -> vec2u {
    return vec2u(pack4x8unorm(vec4f(surface.colour, surface.radius / LARGEST_RADIUS)), nearness_of(surface.depth));
}

fn unpack_surface(texel: vec2u) -> Surface {
    let channels = unpack4x8unorm(texel.x);
    return Surface(channels.rgb, channels.a * LARGEST_RADIUS, depth_of(texel.y));
}

// One triangle that covers the view.
@vertex
fn full_screen_vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
