// Whether a point shows, and where. Its id is its draw's number times CHUNK_POINTS, plus its place in the chunk.

@group(0) @binding(1) var<uniform> batch: PointBatch;
@group(0) @binding(2) var<storage, read> draws: array<Draw>;
@group(0) @binding(3) var<storage, read> points: array<Point>;
// See src/render/shades.rs.
@group(0) @binding(4) var<storage, read> shades: array<u32>;

// The pixels beyond a node's radius that its smooth edge reaches.
const NODE_FRINGE = 0.5;

struct Splat {
    centre: vec2f,
    radius: f32,
    depth: f32,
}

fn splat_of(draw: Draw, point: Point) -> Splat {
    let position = draw.origin + rotate_to_view(point.offset);
    let size = min(abs(point.size), batch.widest);
    let radius = clamp(size * batch.scale / spread_at(position.z), batch.least_radius, batch.most_radius);
    return Splat(pixel_of(position), radius, position.z);
}

fn is_clipped(draw: Draw, point: Point) -> bool {
    return any(point.offset < draw.low) || any(point.offset > draw.high);
}

// Whether faces are drawn in the point's stead.
fn is_in_a_face(point: Point) -> bool {
    return batch.has_faces != 0u && bitcast<u32>(point.size) >= SIGN_BIT;
}

fn is_filtered_out(slot: u32) -> bool {
    if batch.tint.is_filtered == 0u {
        return false;
    }
    let shade = shades[slot];
    if batch.tint.is_ramp != 0u {
        return shade < batch.tint.limits.x || shade > batch.tint.limits.y;
    }
    let rank = shade >> 24u;
    return rank < LISTED_CATEGORIES && ((batch.tint.hidden[rank / 32u] >> (rank % 32u)) & 1u) != 0u;
}
