// A point's colour, from its shade and whether it is chosen.

@group(0) @binding(5) var<storage, read> chosen: array<u32>;
// The map's steps, and then the colour of a missing value.
@group(0) @binding(6) var<storage, read> ramp: array<u32>;

// Beyond the ends of the ramp, this many of its lengths count, so that infinities stay out of a face's blend.
const FAR_OFF_RAMP = 1e3;

// What decides a colour, in a form that can be blended across a face.
struct Pigment {
    colour: vec3f,
    // How much the ramp counts instead, and the place on it.
    ramp: vec2f,
    mark: f32,
}

fn place_on_ramp(amount: f32) -> f32 {
    let range = batch.tint.range;
    if range.x == range.y {
        return 0.5 + 0.5 * sign(amount - range.x);
    }
    return clamp((amount - range.x) / (range.y - range.x), -FAR_OFF_RAMP, FAR_OFF_RAMP);
}

fn pigment_of(slot: u32) -> Pigment {
    var mark = unpack4x8unorm(batch.tint.mark).a;
    if mark > 0.0 {
        mark *= f32((chosen[slot / 32u] >> (slot % 32u)) & 1u);
    }
    let shade = shades[slot];
    if batch.tint.is_ramp == 0u {
        return Pigment(unpack4x8unorm(shade).rgb, vec2f(0.0), mark);
    }
    if shade == 0u {
        return Pigment(unpack4x8unorm(ramp[RAMP_STEPS]).rgb, vec2f(0.0), mark);
    }
    return Pigment(vec3f(0.0), vec2f(1.0, place_on_ramp(depth_of(~shade))), mark);
}

fn colour_of(pigment: Pigment) -> vec3f {
    let step = u32(round(saturate(pigment.ramp.y / max(pigment.ramp.x, 1e-6)) * f32(RAMP_STEPS - 1u)));
    let own = pigment.colour + pigment.ramp.x * unpack4x8unorm(ramp[step]).rgb;
    let faded = mix(vec3f(f32(view.is_light)), own, batch.strength);
    return mix(faded, unpack4x8unorm(batch.tint.mark).rgb, pigment.mark);
}
