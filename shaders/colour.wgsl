// A point's colour, from its value in the colour buffer and whether it is selected.

// A bit for each point.
@group(0) @binding(5) var<storage, read> selected: array<u32>;
// The map's steps, and then the colour of a missing value.
@group(0) @binding(6) var<storage, read> ramp: array<u32>;

// Beyond the ends of the ramp, this many of its lengths count, so that infinities stay out of a face's blend.
const FAR_OFF_RAMP = 1e3;
// What is left of the other points' colours while some are selected.
const UNSELECTED_STRENGTH = 0.45;

// What decides a colour, in a form that can be blended across a face.
struct ColourInputs {
    colour: vec3f,
    // How much the ramp counts instead, and the place on it.
    ramp: vec2f,
    selection: f32,
}

fn place_on_ramp(value: f32) -> f32 {
    let range = batch.colour_params.range;
    if range.x == range.y {
        return 0.5 + 0.5 * sign(value - range.x);
    }
    return clamp((value - range.x) / (range.y - range.x), -FAR_OFF_RAMP, FAR_OFF_RAMP);
}

fn colour_inputs_of(slot: u32) -> ColourInputs {
    var selection = unpack4x8unorm(batch.colour_params.selection_colour).a;
    if selection > 0.0 {
        selection *= f32((selected[slot / 32u] >> (slot % 32u)) & 1u);
    }
    let encoded = colour_buffer[slot];
    if batch.colour_params.is_ramp == 0u {
        return ColourInputs(unpack4x8unorm(encoded).rgb, vec2f(0.0), selection);
    }
    if encoded == 0u {
        return ColourInputs(unpack4x8unorm(ramp[RAMP_STEPS]).rgb, vec2f(0.0), selection);
    }
    return ColourInputs(vec3f(0.0), vec2f(1.0, place_on_ramp(depth_of(~encoded))), selection);
}

fn colour_of(inputs: ColourInputs) -> vec3f {
    let step = u32(round(saturate(inputs.ramp.y / max(inputs.ramp.x, 1e-6)) * f32(RAMP_STEPS - 1u)));
    let own = inputs.colour + inputs.ramp.x * unpack4x8unorm(ramp[step]).rgb;
    let tint = unpack4x8unorm(batch.colour_params.selection_colour);
    let unselected = select(0.0, 1.0 - inputs.selection / tint.a, tint.a > 0.0);
    let strength = batch.strength * mix(1.0, UNSELECTED_STRENGTH, unselected);
    let faded = mix(vec3f(f32(view.is_light)), own, strength);
    return mix(faded, tint.rgb, inputs.selection);
}
