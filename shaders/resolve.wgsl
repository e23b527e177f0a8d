// Turns the ids in the visibility buffer into colours, for the pixels that one batch of points won.

struct Key {
    id: u32,
    nearness: u32,
}

@group(0) @binding(7) var<storage, read> visibility: array<Key>;

const RIM_COLOUR = vec3f(0.05, 0.06, 0.08);

struct Winner {
    splat: Splat,
    colour: vec3f,
    is_in_a_face: bool,
}

fn is_won_by_batch(key: Key) -> bool {
    // An earlier batch's draw wraps round to a large number.
    return key.nearness != 0u && key.id / CHUNK_POINTS - batch.first_draw < batch.draw_count;
}

fn winner_of(key: Key) -> Winner {
    let draw = draws[key.id / CHUNK_POINTS];
    let slot = draw.first_point + key.id % CHUNK_POINTS;
    return Winner(splat_of(draw, points[slot]), colour_of(colour_inputs_of(slot)), is_in_a_face(points[slot]));
}

@fragment
fn resolve_cloud(@builtin(position) pixel: vec4f) -> @location(0) vec2u {
    let key = visibility[index_of(vec2u(pixel.xy))];
    if !is_won_by_batch(key) {
        discard;
    }
    let winner = winner_of(key);
    if winner.is_in_a_face {
        discard;
    }
    return pack_surface(Surface(winner.colour, max(winner.splat.radius, LARGEST_RADIUS / 255.0), winner.splat.depth));
}

// A node is a softly domed disc with a smooth edge, and a dark rim that parts it from whatever lies behind.
@fragment
fn resolve_nodes(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let key = visibility[index_of(vec2u(pixel.xy))];
    if !is_won_by_batch(key) {
        discard;
    }
    let node = winner_of(key);
    let offset = pixel.xy - node.splat.centre;
    let inside = node.splat.radius + NODE_FRINGE - length(offset);
    let rim_width = view.pixels_per_point * 1.2 * smoothstep(2.0, 6.0, node.splat.radius);

    let across = offset / node.splat.radius;
    let lit = node.colour * (0.97 - 0.1 * across.y - 0.1 * dot(across, across));
    let sheen = 0.16 * (1.0 - smoothstep(0.0, 0.9, distance(across, vec2f(-0.3, -0.4))));
    let face = mix(lit, vec3f(1.0), sheen);
    let coverage = saturate(inside);
    return vec4f(mix(RIM_COLOUR, face, saturate(inside - rim_width)) * coverage, coverage);
}
