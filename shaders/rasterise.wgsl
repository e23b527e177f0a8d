// Draws one point a thread into the visibility buffer, where each pixel keeps its greatest (nearness, id).
// `keep` comes from keep_wide.wgsl or keep_narrow.wgsl.

// How far a splat's rim lies behind its centre, in radii. Overlapping splats then meet halfway between their
// centres, so each point keeps the pixels nearest to it, for colour and for picking.
const RIM_DEPTH = 1.0;
// Small nodes come before large ones at the same depth, by this share of the depth for each pixel of radius.
const NODE_SETBACK = 1e-5;

@compute @workgroup_size(WORKGROUP_POINTS)
fn rasterise(@builtin(global_invocation_id) thread: vec3u) {
    let draw_number = batch.first_draw + thread.y;
    let draw = draws[draw_number];
    if thread.x >= draw.count {
        return;
    }
    let splat = splat_of(draw, thread.x);
    let on_screen = all(abs(splat.centre - view.centre) < view.centre + splat.radius);
    if !(splat.depth > view.near && on_screen) {
        return;
    }
    let id = draw_number * CHUNK_POINTS + thread.x;

    var depth = splat.depth * (1.0 - batch.lift);
    var curvature = RIM_DEPTH * splat.depth / (view.focal_length * splat.radius);
    var reach = splat.radius;
    if batch.is_nodes != 0u {
        depth *= 1.0 + NODE_SETBACK * splat.radius;
        curvature = 0.0;
        reach += NODE_FRINGE;
    }

    // However small a splat is, it covers the pixel that holds its centre.
    let home = vec2i(floor(splat.centre));
    let last = vec2i(view.size) - 1;
    let top = max(min(i32(ceil(splat.centre.y - reach - 0.5)), home.y), 0);
    let bottom = min(max(i32(floor(splat.centre.y + reach - 0.5)), home.y), last.y);
    for (var y = top; y <= bottom; y++) {
        let down = f32(y) + 0.5 - splat.centre.y;
        let half_width = sqrt(max(reach * reach - down * down, 0.0));
        let left = max(min(i32(ceil(splat.centre.x - half_width - 0.5)), home.x), 0);
        let right = min(max(i32(floor(splat.centre.x + half_width - 0.5)), home.x), last.x);
        for (var x = left; x <= right; x++) {
            let across = f32(x) + 0.5 - splat.centre.x;
            // Positive floats order as their bits do, so the complement grows towards the eye and is never 0.
            let nearness = ~bitcast<u32>(depth + curvature * (across * across + down * down));
            keep(index_of(vec2u(vec2i(x, y))), nearness, id);
        }
    }
}
