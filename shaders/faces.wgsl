// Draws a mesh's triangles as the first contents of the visibility buffer, so that points compete with them for
// each pixel. A pixel gets the id of its triangle's nearest corner, which is then what a click picks.

// Three slots of points for each.
@group(0) @binding(7) var<storage, read> triangles: array<u32>;

struct FaceFragment {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
    @location(1) ramp_and_selection: vec3f,
    // Of the corners; clipped ones weigh little.
    @location(2) weights: vec3f,
    // How far inside the clip's lower and upper faces the fragment is.
    @location(3) above_low: vec3f,
    @location(4) below_high: vec3f,
    @location(5) in_view: vec3f,
    @location(6) @interpolate(flat) slots: vec3u,
}

struct FacePixel {
    @location(0) surface: vec2u,
    @location(1) key: vec2u,
}

@vertex
fn face_vertex(@builtin(vertex_index) vertex: u32) -> FaceFragment {
    let corner = vertex % 3u;
    let first = vertex - corner;
    var out: FaceFragment;
    out.slots = vec3u(triangles[first], triangles[first + 1u], triangles[first + 2u]);
    if is_filtered_out(out.slots.x) || is_filtered_out(out.slots.y) || is_filtered_out(out.slots.z) {
        return out;
    }
    let slot = triangles[vertex];
    let draw = draws[batch.first_draw + slot / CHUNK_POINTS];
    let point = points[slot];
    let position = draw.origin + rotate_to_view(point.offset);
    // Nearer is greater, where floats are finest.
    let parallel_height = (0.5 - 0.5 * position.z / batch.max_depth) * view.distance;
    let height = select(view.near, parallel_height, view.is_orthographic != 0u);
    out.position = vec4f(position.xy * view.focal_length / view.centre, height, spread_at(position.z));
    let inputs = colour_inputs_of(slot);
    out.colour = inputs.colour;
    out.ramp_and_selection = vec3f(inputs.ramp, inputs.selection);
    out.weights = vec3f(vec3u(corner) == vec3u(0u, 1u, 2u)) * select(1.0, 1e-6, is_clipped(draw, point));
    out.above_low = point.offset - draw.low;
    out.below_high = draw.high - point.offset;
    out.in_view = position;
    return out;
}

@fragment
fn face_fragment(in: FaceFragment) -> FacePixel {
    // In units of the distance, so that the product below neither overflows nor vanishes.
    let scaled = in.in_view / view.distance * vec3f(1.0, 1.0, -1.0);
    let normal = normalize(cross(dpdy(scaled), dpdx(scaled)) + vec3f(0.0, 0.0, 1e-18));
    if any(min(in.above_low, in.below_high) < vec3f(0.0)) {
        discard;
    }
    let of_last_two = select(in.slots.z, in.slots.y, in.weights.y > in.weights.z);
    let slot = select(of_last_two, in.slots.x, in.weights.x > max(in.weights.y, in.weights.z));
    let key = vec2u(batch.first_draw * CHUNK_POINTS + slot, nearness_of(in.in_view.z));
    let colour = colour_of(ColourInputs(in.colour, in.ramp_and_selection.xy, in.ramp_and_selection.z));
    return FacePixel(pack_surface(Surface(lit(colour, normal), 0.0, in.in_view.z)), key);
}
