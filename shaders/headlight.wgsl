// A headlight: one directional light that moves with the camera.

// Towards the light: left, up and out of the screen.
const LIGHT_DIRECTION = vec3f(-0.36, 0.48, 0.8);
const AMBIENT = 0.48;
// Black surfaces take this much light, so that they have a shape and stand out from a dark backdrop.
const BLACK_LEVEL = 0.13;
// White ones lose this much on a light backdrop.
const WHITE_LEVEL = 0.2;

// A surface that faces the eye keeps its own colour.
fn lit(colour: vec3f, normal: vec3f) -> vec3f {
    let light = mix(max(dot(normal, LIGHT_DIRECTION), 0.0) / LIGHT_DIRECTION.z, 1.0, AMBIENT);
    let darkness = 1.0 - max(max(colour.r, colour.g), colour.b);
    let paleness = dot(colour, vec3f(0.3, 0.55, 0.15));
    let exposure = 1.0 - f32(view.is_light) * WHITE_LEVEL * paleness * paleness * paleness;
    return min((colour + BLACK_LEVEL * darkness * darkness * darkness) * light, vec3f(1.0)) * exposure;
}
