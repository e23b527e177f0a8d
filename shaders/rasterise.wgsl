// A compute rasteriser, after Schütz, Kerbl and Wimmer. Each thread draws one point into the visibility buffer, where
// each pixel keeps its greatest (nearness, id). `depth_test` comes from depth_test_64.wgsl or depth_test_32.wgsl.

// How far a splat's rim lies behind its centre, in radii. Overlapping splats then meet halfway between their
// centres, so each point keeps the pixels nearest to it, for colour and for picking.
const RIM_DEPTH = 1.0;
// Small nodes come before large ones at the same depth, by this share of the depth for each pixel of radius.
const NODE_SETBACK = 1e-5;

// Workgroups that run together take different chunks. Those of one chunk would all find the same few pixels empty
// and contend for them; coming later, most of their points see that they have lost without writing.
@compute @workgroup_size(WORKGROUP_POINTS)
fn rasterise(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let draw_number = batch.first_draw + group.x;
    let draw = draws[draw_number];
    let place = group.y * WORKGROUP_POINTS + thread;
    if place >= draw.count {
        return;
    }
    let point = points[draw.first_point + place];
    let splat = splat_of(draw, point);
    let on_screen = all(abs(splat.centre - view.centre) < view.centre + splat.radius);
    let is_in_sight = splat.depth > view.near && on_screen && !is_clipped(draw, point);
    if !is_in_sight || is_in_a_face(point) || is_filtered_out(draw.first_point + place) {
        return;
    }
    let id = draw_number * CHUNK_POINTS + place;

    let spread = spread_at(splat.depth);
    var depth = splat.depth - batch.lift * spread;
    var curvature = RIM_DEPTH * spread / (view.focal_length * splat.radius);
    var extent = splat.radius;
    if batch.is_nodes != 0u {
        depth += NODE_SETBACK * splat.radius * spread;
        curvature = 0.0;
        extent += NODE_FRINGE;
    }

    // However small a splat is, it covers the pixel that holds its centre.
    let home = vec2i(floor(splat.centre));
    let last = vec2i(view.size) - 1;
    if extent < 0.5 {
        let off_centre = splat.centre - vec2f(home) - 0.5;
        if all(home >= vec2i(0)) && all(home <= last) {
            depth_test(index_of(vec2u(home)), nearness_of(depth + curvature * dot(off_centre, off_centre)), id);
        }
        return;
    }
    let top = max(min(i32(ceil(splat.centre.y - extent - 0.5)), home.y), 0);
    let bottom = min(max(i32(floor(splat.centre.y + extent - 0.5)), home.y), last.y);
    for (var y = top; y <= bottom; y++) {
        let down = f32(y) + 0.5 - splat.centre.y;
        let half_width = sqrt(max(extent * extent - down * down, 0.0));
        let left = max(min(i32(ceil(splat.centre.x - half_width - 0.5)), home.x), 0);
        let right = min(max(i32(floor(splat.centre.x + half_width - 0.5)), home.x), last.x);
        for (var x = left; x <= right; x++) {
            let across = f32(x) + 0.5 - splat.centre.x;
            let nearness = nearness_of(depth + curvature * (across * across + down * down));
            depth_test(index_of(vec2u(vec2i(x, y))), nearness, id);
        }
    }
}
