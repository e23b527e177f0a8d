// A point's colour, from its shade and whether it is chosen.

@group(0) @binding(5) var<storage, read> chosen: array<u32>;
// The map's steps, and then the colour of a missing value.
@group(0) @binding(6) var<storage, read> ramp: array<u32>;

fn own_colour(shade: u32) -> u32 {
    if batch.tint.is_ramp == 0u {
        return shade;
    }
    if shade == 0u {
        return ramp[RAMP_STEPS];
    }
    let range = batch.tint.range;
    let amount = clamp(depth_of(~shade), min(range.x, range.y), max(range.x, range.y));
    let beside_one_value = 0.5 + 0.5 * sign(depth_of(~shade) - range.x);
    let share = select((amount - range.x) / (range.y - range.x), beside_one_value, range.x == range.y);
    return ramp[u32(round(saturate(share) * f32(RAMP_STEPS - 1u)))];
}

fn colour_of(slot: u32) -> vec3f {
    let own = unpack4x8unorm(own_colour(shades[slot])).rgb * batch.brightness;
    let mark = unpack4x8unorm(batch.tint.mark);
    if mark.a > 0.0 && ((chosen[slot / 32u] >> (slot % 32u)) & 1u) != 0u {
        return mix(own, mark.rgb, mark.a);
    }
    return own;
}
