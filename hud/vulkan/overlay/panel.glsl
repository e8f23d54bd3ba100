// Reads the panel and converts it to the swapchain's encoding. The panel is premultiplied and
// sRGB-encoded, and is meant to be blended in that encoding.
layout(push_constant) uniform Constants { // struct gg_push_constants
    uvec2 shown;
    uint panel_width;
    float white_nits;
    uint pushed_transfer, pushed_primaries;
    uint pixel_format;
};
layout(binding = 0) readonly buffer Panel { uint texels[]; };

const uint PUSHED = 255; // GG_ENCODING_PUSHED
layout(constant_id = 0) const uint fixed_transfer = PUSHED;
layout(constant_id = 1) const uint fixed_primaries = PUSHED;
const uint SRGB = 0, LINEAR = 1, SCRGB = 2, PQ = 3; // enum gg_transfer
const uint BT709 = 0, P3 = 1, BT2020 = 2;           // enum gg_primaries

vec4 decode_srgb(vec4 v)
{
    return mix(pow((v + 0.055) / 1.055, vec4(2.4)), v / 12.92, lessThanEqual(v, vec4(0.04045)));
}

vec3 encode_srgb(vec3 v)
{
    return mix(1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, v * 12.92, lessThan(v, vec3(0.0031308)));
}

// SMPTE ST 2084.
vec3 encode_pq(vec3 nits)
{
    vec3 y = pow(max(nits / 10000.0, 1e-10), vec3(0.1593017578125));
    return pow((0.8359375 + 18.8515625 * y) / (1.0 + 18.6875 * y), vec3(78.84375));
}

vec3 from_bt709(vec3 v, uint primaries)
{
    if (primaries == P3)
        return v * mat3(0.8225, 0.1775, 0.0, 0.0332, 0.9668, 0.0, 0.0171, 0.0724, 0.9105);
    if (primaries == BT2020)
        return v * mat3(0.6274, 0.3293, 0.0433, 0.0691, 0.9195, 0.0114, 0.0164, 0.0880, 0.8956);
    return v;
}

vec4 panel_colour(uvec2 position)
{
    uint transfer = fixed_transfer == PUSHED ? pushed_transfer : fixed_transfer;
    uint primaries = fixed_primaries == PUSHED ? pushed_primaries : fixed_primaries;
    vec4 texel = unpackUnorm4x8(texels[position.y * panel_width + position.x]);
    if (transfer == SRGB && primaries == BT709)
        return texel;
    if (transfer == LINEAR || transfer == SCRGB) {
        // Decoding 1 - alpha too keeps the panel as dark as when blended in sRGB encoding.
        vec4 light = decode_srgb(vec4(texel.rgb, 1.0 - texel.a));
        float white = transfer == SCRGB ? white_nits / 80.0 : 1.0;
        return vec4(from_bt709(light.rgb, primaries) * white, 1.0 - light.a);
    }
    vec3 light = from_bt709(decode_srgb(min(texel / max(texel.a, 1e-3), 1.0)).rgb, primaries);
    vec3 encoded = transfer == PQ ? encode_pq(light * white_nits) : encode_srgb(light);
    return vec4(encoded, 1.0) * texel.a;
}
