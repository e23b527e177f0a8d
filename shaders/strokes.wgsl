// Lines, dots, rings and glows. Each is the set of pixels within a radius of a segment, drawn as a quad whose
// fragments measure their distance to it. Whatever lies behind the cloud is dimmed.

@group(0) @binding(1) var<uniform> batch: StrokeBatch;
@group(0) @binding(2) var<storage, read> strokes: array<Stroke>;
@group(0) @binding(3) var surfaces: texture_2d<u32>;

// A stroke that joins points of a surface dips below it by about this many splat radii, and is not hidden there.
const SURFACE_SLACK = 4.0;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) colour: vec4f,
    // Pixels along the segment and across it, and the flattened depth.
    @location(1) place: vec3f,
    // Length, radius, hole and blur, in pixels.
    @location(2) @interpolate(flat) shape: vec4f,
}

// The shares of the way from `start` to `end` between which a segment is within `margin` of the view.
fn visible_span(start: vec2f, end: vec2f, margin: f32) -> vec2f {
    let along = select(end - start, vec2f(1e-6), abs(end - start) < vec2f(1e-6));
    let low = (-margin - start) / along;
    let high = (vec2f(view.size) + margin - start) / along;
    let enters = min(low, high);
    let leaves = max(low, high);
    return vec2f(max(max(enters.x, enters.y), 0.0), min(min(leaves.x, leaves.y), 1.0));
}

fn clip_of(pixel: vec2f) -> vec4f {
    return vec4f((pixel / view.centre - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

// Turns a depth into something that is linear on screen, and back.
fn flattened(depth: f32) -> f32 {
    return select(1.0 / depth, depth, view.is_orthographic != 0u);
}

// How much shows, at a pixel, of a stroke with this radius.
fn occlusion_alpha(pixel: vec2f, flat_depth: f32, radius: f32) -> f32 {
    let surface = unpack_surface(textureLoad(surfaces, vec2u(pixel), 0).xy);
    let slack = SURFACE_SLACK * (surface.radius + radius + 1.0) / view.focal_length;
    let is_hidden = surface.depth + slack * spread_at(surface.depth) < flattened(flat_depth);
    return select(1.0, batch.hidden_alpha, is_hidden);
}

fn opacity_of(stroke: Stroke) -> f32 {
    let shortness = batch.fade_above / max(distance(stroke.start, stroke.end), batch.fade_above);
    let fade = select(1.0, max(shortness * shortness, FAINTEST_LONG_STROKE), batch.fade_above > 0.0);
    return min(batch.opacity * fade, 1.0);
}

@vertex
fn stroke_vertex(@builtin(vertex_index) vertex: u32) -> Fragment {
    let stroke = strokes[vertex / 6u];
    // Two triangles: bit i of each mask tells whether vertex i is at the far end, and on the left.
    let at_end = ((0x32u >> (vertex % 6u)) & 1u) != 0u;
    let side = f32((0x2cu >> (vertex % 6u)) & 1u) * 2.0 - 1.0;

    var out: Fragment;
    let alpha = unpack4x8unorm(stroke.end_colour).a * opacity_of(stroke);
    // Multiples of the golden ratio are spread evenly over any run of strokes.
    let threshold = f32((vertex / 6u * 0x9e3779b9u) >> 8u) / f32(1u << 24u);
    if alpha < threshold * batch.min_alpha {
        return out;
    }
    let whole_start = batch.origin + rotate_to_view(stroke.start);
    let whole_end = batch.origin + rotate_to_view(stroke.end);
    if max(whole_start.z, whole_end.z) <= view.near {
        return out;
    }
    let crossing = mix(whole_start, whole_end, (view.near - whole_start.z) / (whole_end.z - whole_start.z));
    let start = select(whole_start, vec3f(crossing.xy, view.near), whole_start.z < view.near);
    let end = select(whole_end, vec3f(crossing.xy, view.near), whole_end.z < view.near);

    let sizes = vec3f(stroke.radius, stroke.hole, stroke.blur) * view.pixels_per_point;
    let blur = max(sizes.z, 1.0);
    let margin = sizes.x + blur / 2.0;
    let start_pixel = pixel_of(start);
    let end_pixel = pixel_of(end);
    let span = visible_span(start_pixel, end_pixel, margin);
    if span.x > span.y {
        return out;
    }
    let whole_length = distance(start_pixel, end_pixel);
    let visible_length = whole_length * (span.y - span.x);
    let along = select(vec2f(1.0, 0.0), (end_pixel - start_pixel) / whole_length, whole_length > 1e-3);
    let share = select(span.x, span.y, at_end);
    let outwards = select(-margin, margin, at_end);
    let pixel = mix(start_pixel, end_pixel, share) + along * outwards + vec2f(-along.y, along.x) * side * margin;

    out.position = clip_of(pixel);
    out.colour = mix(unpack4x8unorm(stroke.start_colour), unpack4x8unorm(stroke.end_colour), share);
    out.colour.a = max(out.colour.a * opacity_of(stroke), batch.min_alpha);
    if batch.fade_below > 0.0 {
        out.colour.a *= clamp(whole_length / (batch.fade_below * view.pixels_per_point), 0.06, 1.0);
    }
    let flat_depth = mix(flattened(start.z), flattened(end.z), share);
    out.place = vec3f(select(0.0, visible_length, at_end) + outwards, side * margin, flat_depth);
    out.shape = vec4f(visible_length, sizes.xy, blur);
    return out;
}

fn distance_to_segment(in: Fragment) -> f32 {
    return length(vec2f(in.place.x - clamp(in.place.x, 0.0, in.shape.x), in.place.y));
}

fn outer_coverage(in: Fragment) -> f32 {
    return saturate((in.shape.y - distance_to_segment(in)) / in.shape.w + 0.5);
}

@fragment
fn stroke_fragment(in: Fragment) -> @location(0) vec4f {
    let outer = outer_coverage(in);
    let inner = select(1.0, saturate(distance_to_segment(in) - in.shape.z + 0.5), in.shape.z > 0.0);
    // A glow falls off as a square; a sharp edge must stay linear to look straight.
    let coverage = select(outer, outer * outer, in.shape.w > 1.0) * inner;
    let alpha = in.colour.a * coverage * occlusion_alpha(in.position.xy, in.place.z, in.shape.y);
    return vec4f(in.colour.rgb * alpha, alpha);
}
