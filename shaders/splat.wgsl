// Whether a point shows, and where. Its id is its draw's number times CHUNK_POINTS, plus its place in the chunk.

@group(0) @binding(1) var<uniform> batch: PointBatch;
@group(0) @binding(2) var<storage, read> draws: array<Draw>;
@group(0) @binding(3) var<storage, read> points: array<Point>;
// See src/render/colour/buffer.rs.
@group(0) @binding(4) var<storage, read> colour_buffer: array<u32>;

// The pixels beyond a node's radius that its smooth edge reaches.
const NODE_FRINGE = 0.5;

struct Splat {
    centre: vec2f,
    radius: f32,
    depth: f32,
}

fn splat_of(draw: Draw, point: Point) -> Splat {
    let position = draw.origin + rotate_to_view(point.offset);
    let size = min(abs(point.size), batch.max_size);
    let radius = clamp(size * batch.scale / spread_at(position.z), batch.min_radius, batch.max_radius);
    return Splat(pixel_of(position), radius, position.z);
}

fn is_clipped(draw: Draw, point: Point) -> bool {
    return any(point.offset < draw.low) || any(point.offset > draw.high);
}

// Whether faces are drawn in place of the point.
fn is_in_a_face(point: Point) -> bool {
    return batch.has_faces != 0u && bitcast<u32>(point.size) >= SIGN_BIT;
}

fn is_filtered_out(slot: u32) -> bool {
    if batch.colour_params.is_filtered == 0u {
        return false;
    }
    let encoded = colour_buffer[slot];
    if encoded == FILTERED_OUT {
        return true;
    }
    if batch.colour_params.is_ramp != 0u {
        return encoded < batch.colour_params.limits.x || encoded > batch.colour_params.limits.y;
    }
    let rank = encoded >> 24u;
    return rank < LISTED_CATEGORIES && ((batch.colour_params.hidden[rank / 32u] >> (rank % 32u)) & 1u) != 0u;
}
