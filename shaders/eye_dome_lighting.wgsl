// Eye-dome lighting: shades the cloud from its depths alone. It also paints the background.
//
// Depth differences are measured as slopes, against the width of a pixel at that depth, so the look is the same at
// every scale and zoom. A ring of samples just wider than a splat gives the surface's tilt and its hollows; a
// tight ring outlines whatever stands in front.

@group(0) @binding(1) var surfaces: texture_2d<u32>;

const HOLLOW_STRENGTH = 1.1;
const OUTLINE_STRENGTH = 1.3;
// Steeper than this, two samples lie on different surfaces.
const STEEPEST = 4.0;

// How far the cloud at `pixel` stands in front of `depth`, in pixel widths; 0 where there is none.
fn rise_at(pixel: vec2f, depth: f32) -> f32 {
    let other = depth_of(textureLoad(surfaces, clamp(vec2i(pixel), vec2i(0), vec2i(view.size) - 1), 0).y);
    return select((depth - other) / spread_at(depth) * view.focal_length, 0.0, other == NO_DEPTH);
}

// The tilt along `direction`, and how much of a hollow the two opposite samples make.
fn probe(pixel: vec2f, depth: f32, direction: vec2f, extent: f32) -> vec3f {
    let slopes = vec2f(rise_at(pixel + direction * extent, depth), rise_at(pixel - direction * extent, depth)) / extent;
    let kept = select(slopes, -slopes.yx, abs(slopes) > vec2f(STEEPEST));
    let tilt = clamp((kept.x - kept.y) / 2.0, -STEEPEST, STEEPEST);
    let sines = slopes * inverseSqrt(1.0 + slopes * slopes);
    return vec3f(direction * tilt, max(sines.x + sines.y, 0.0));
}

fn outline(pixel: vec2f, surface: Surface) -> f32 {
    let step = max(round(view.pixels_per_point), 1.0);
    let rises = vec4f(
        rise_at(pixel + vec2f(step, 0.0), surface.depth),
        rise_at(pixel - vec2f(step, 0.0), surface.depth),
        rise_at(pixel + vec2f(0.0, step), surface.depth),
        rise_at(pixel - vec2f(0.0, step), surface.depth),
    );
    let steps = smoothstep(vec4f(STEEPEST), vec4f(6.0 * STEEPEST), rises / (step + surface.radius));
    return dot(steps, vec4f(0.25));
}

@fragment
fn eye_dome_lighting(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy;
    let surface = unpack_surface(textureLoad(surfaces, vec2u(pixel), 0).xy);
    if surface.depth == NO_DEPTH {
        return vec4f(background(pixel), 1.0);
    }
    let edge = OUTLINE_STRENGTH * outline(pixel, surface);
    if surface.radius == 0.0 {
        return vec4f(surface.colour * exp(-edge), 1.0);
    }
    let extent = 1.5 * view.pixels_per_point + 1.2 * surface.radius;
    let probed = probe(pixel, surface.depth, vec2f(1.0, 0.0), extent)
        + probe(pixel, surface.depth, vec2f(0.0, 1.0), extent)
        + probe(pixel, surface.depth, vec2f(0.7071, 0.7071), 1.5 * extent)
        + probe(pixel, surface.depth, vec2f(0.7071, -0.7071), 1.5 * extent);
    let normal = normalize(vec3f(-probed.x, probed.y, 2.0));
    return vec4f(lit(surface.colour, normal) * exp(-edge - HOLLOW_STRENGTH * probed.z / 8.0), 1.0);
}
