// Where a point lands on screen. A point's id is its draw's number times CHUNK_POINTS, plus its place in the chunk.

@group(0) @binding(1) var<uniform> batch: PointBatch;
@group(0) @binding(2) var<storage, read> draws: array<Draw>;
@group(0) @binding(3) var<storage, read> points: array<Point>;

// The pixels beyond a node's radius that its smooth edge reaches.
const NODE_FRINGE = 0.5;

struct Splat {
    centre: vec2f,
    radius: f32,
    depth: f32,
}

fn splat_of(draw: Draw, place: u32) -> Splat {
    let point = points[draw.first_point + place];
    let position = draw.origin + rotate_to_view(point.offset);
    let radius = clamp(point.size * batch.scale / position.z, batch.least_radius, batch.most_radius);
    return Splat(pixel_of(position), radius, position.z);
}
