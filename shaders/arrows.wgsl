
// The head of a directed edge: a triangle whose tip touches the disc of the node that the edge leads to.

// In points, on an edge of no width.
const ARROW_LENGTH = 8.0;
// Half its width, against its length.
const ARROW_SLOPE = 0.38;
// A head is smaller than its edge, and needs more opacity to show as clearly.
const ARROW_OPACITY = 4.0;

struct ArrowFragment {
    @builtin(position) position: vec4f,
    @location(0) colour: vec4f,
    // Pixels back from the tip and across the edge, and the flattened depth.
    @location(1) place: vec3f,
}

@vertex
fn arrow_vertex(@builtin(vertex_index) vertex: u32) -> ArrowFragment {
    let stroke = strokes[vertex / 3u];
    let start = batch.origin + rotate_to_view(stroke.start);
    let end = batch.origin + rotate_to_view(stroke.end);
    var out: ArrowFragment;
    if min(start.z, end.z) <= view.near {
        return out;
    }
    let backwards = pixel_of(start) - pixel_of(end);
    let disc = clamp(stroke.end_size * batch.node_scale / spread_at(end.z), batch.node_radii.x, batch.node_radii.y);
    // On a short edge the head shrinks, which leaves room for one that points the other way.
    let size = min((ARROW_LENGTH + 3.0 * stroke.radius) * view.pixels_per_point, 0.4 * (length(backwards) - disc));
    if size < 2.0 {
        return out;
    }
    let back = normalize(backwards);
    let side = f32(vertex % 3u) - 1.0;
    let place = vec2f(abs(side), side * ARROW_SLOPE) * size;
    let pixel = pixel_of(end) + back * (disc + place.x - 1.0) + vec2f(-back.y, back.x) * place.y;
    out.position = clip_of(pixel);
    out.colour = unpack4x8unorm(stroke.end_colour) * vec4f(1.0, 1.0, 1.0, ARROW_OPACITY * opacity_of(stroke));
    out.place = vec3f(place, flattened(end.z));
    return out;
}

@fragment
fn arrow_fragment(in: ArrowFragment) -> @location(0) vec4f {
    let coverage = saturate(in.place.x * ARROW_SLOPE - abs(in.place.y));
    let alpha = in.colour.a * coverage * coverage * occlusion_alpha(in.position.xy, in.place.z, 0.0);
    return vec4f(in.colour.rgb * alpha, alpha);
}
