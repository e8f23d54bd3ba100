/* Finds what a shader does, and changes the level of detail at which it samples. */
#include "hud/vulkan/overrides/spirv.h"

#include "hud/vulkan/overrides/spirv-module.h"

/* Past the last level of any image, even with a sampler's largest negative bias. The sampler's
 * maxLod and the view's level count clamp it, so images of one level, as behind unnormalized and
 * Y'CbCr samplers, are read as before. Both of those samplers allow an explicit level. */
#define SMALLEST_LOD 64.0f

static const struct sampling {
    uint16_t implicit, explicit;
    uint8_t mask_word; /* where its image operands start */
} samplings[] = {
    {SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, 5},
    {SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod, 6},
    {SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod, 5},
    {SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, 6},
    {SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseSampleExplicitLod, 5},
    {SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSparseSampleDrefExplicitLod, 6},
};

/* NULL unless the instruction samples a kind of image that has mip levels. */
static const struct sampling *sampling_of(const struct gg_spirv_module *module,
                                          struct gg_spirv_instruction in)
{
    for (size_t i = 0; i < sizeof samplings / sizeof samplings[0]; i++) {
        if (in.opcode != samplings[i].implicit && in.opcode != samplings[i].explicit)
            continue;
        struct gg_spirv_instruction sampled = gg_spirv_type_of(module, gg_spirv_word(in, 3));
        struct gg_spirv_instruction image = gg_spirv_definition(module, gg_spirv_word(sampled, 2));
        bool has_levels = image.opcode == SpvOpTypeImage && gg_spirv_word(image, 3) <= SpvDimCube &&
                          !gg_spirv_word(image, 6);
        return has_levels && in.length >= samplings[i].mask_word ? &samplings[i] : NULL;
    }
    return NULL;
}

/* Image operands follow their mask in the order of its bits. These are the lowest eight. */
static const struct {
    uint8_t words;
    bool chooses_level;
} image_operands[] = {
    {1, true},  /* Bias */
    {1, true},  /* Lod */
    {2, true},  /* Grad */
    {1, false}, /* ConstOffset */
    {1, false}, /* Offset */
    {1, false}, /* ConstOffsets */
    {1, false}, /* Sample */
    {1, true},  /* MinLod */
};

static void sample_at(struct gg_spirv_words *out, struct gg_spirv_instruction in,
                      const struct sampling *sampling, uint32_t lod)
{
    uint32_t mask = gg_spirv_word(in, sampling->mask_word);
    uint32_t at = sampling->mask_word + 1u;
    uint32_t kept[sizeof image_operands / sizeof image_operands[0]];
    size_t kept_count = 0;
    for (uint32_t bit = 0; bit < sizeof kept / sizeof kept[0]; bit++) {
        if (!(mask & 1u << bit))
            continue;
        if (image_operands[bit].chooses_level)
            mask &= ~(1u << bit);
        else
            kept[kept_count++] = gg_spirv_word(in, at);
        at += image_operands[bit].words;
    }

    size_t start = gg_spirv_begin(out, sampling->explicit);
    gg_spirv_append(out, in.words + 1, sampling->mask_word - 1u);
    gg_spirv_append(out, GG_SPIRV_LIST(mask | SpvImageOperandsLodMask, lod));
    gg_spirv_append(out, kept, kept_count);
    if (at < in.length)
        gg_spirv_append(out, in.words + at, in.length - at);
    gg_spirv_end(out, start);
}

uint32_t *gg_spirv_use_smallest_mips(const uint32_t *code, size_t size, const char *entry,
                                     size_t *new_size)
{
    struct gg_spirv_edit edit;
    if (!gg_spirv_start_edit(&edit, code, size, entry))
        return NULL;
    uint32_t lod = gg_spirv_float(&edit, SMALLEST_LOD);
    struct gg_spirv_words *out = &edit.preamble;
    for (struct gg_spirv_instruction in = gg_spirv_first(&edit.module); in.length;
         in = gg_spirv_next(&edit.module, in)) {
        if (in.opcode == SpvOpFunction)
            out = &edit.functions;
        const struct sampling *sampling = sampling_of(&edit.module, in);
        if (sampling)
            sample_at(out, in, sampling, lod);
        else
            gg_spirv_append(out, in.words, in.length);
    }
    return gg_spirv_finish_edit(&edit, new_size);
}

static bool is_pointer(struct gg_spirv_instruction type)
{
    return type.opcode == SpvOpTypePointer || type.opcode == SpvOpTypeUntypedPointerKHR;
}

/* Whether what the pointer leads to outlasts the shader. What we do not know is taken to. */
static bool outlasts_shader(const struct gg_spirv_module *module, uint32_t pointer)
{
    struct gg_spirv_instruction type = gg_spirv_type_of(module, pointer);
    if (!is_pointer(type))
        return true;
    switch (gg_spirv_word(type, 2)) {
    case SpvStorageClassOutput:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction:
    case SpvStorageClassCallableDataKHR:
    case SpvStorageClassIncomingCallableDataKHR:
    case SpvStorageClassRayPayloadKHR:
    case SpvStorageClassHitAttributeKHR:
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassTaskPayloadWorkgroupEXT:
        return false;
    default:
        return true;
    }
}

/* The instructions that write through a pointer, and the word that holds it. */
static const struct {
    uint16_t first, last;
    uint8_t pointer_word;
} writers[] = {
    {SpvOpStore, SpvOpCopyMemorySized, 1},
    {SpvOpAtomicStore, SpvOpAtomicStore, 1},
    {SpvOpAtomicExchange, SpvOpAtomicXor, 3},
    {SpvOpAtomicFMinEXT, SpvOpAtomicFMaxEXT, 3},
    {SpvOpAtomicFAddEXT, SpvOpAtomicFAddEXT, 3},
    {SpvOpCooperativeMatrixStoreKHR, SpvOpCooperativeMatrixStoreKHR, 1},
    {SpvOpCooperativeMatrixStoreNV, SpvOpCooperativeMatrixStoreNV, 1},
    {SpvOpCooperativeMatrixStoreTensorNV, SpvOpCooperativeMatrixStoreTensorNV, 1},
    {SpvOpCooperativeVectorStoreNV, SpvOpCooperativeVectorStoreNV, 1},
    {SpvOpCooperativeVectorOuterProductAccumulateNV, SpvOpCooperativeVectorReduceSumAccumulateNV,
     1},
};

static bool writes_memory(const struct gg_spirv_module *module, struct gg_spirv_instruction in)
{
    /* modf() and frexp() return a second result through a pointer. */
    if (in.opcode == SpvOpExtInst &&
        (gg_spirv_word(in, 4) == GLSLstd450Modf || gg_spirv_word(in, 4) == GLSLstd450Frexp))
        return is_pointer(gg_spirv_type_of(module, gg_spirv_word(in, 6))) &&
               outlasts_shader(module, gg_spirv_word(in, 6));
    for (size_t i = 0; i < sizeof writers / sizeof writers[0]; i++)
        if (in.opcode >= writers[i].first && in.opcode <= writers[i].last)
            return outlasts_shader(module, gg_spirv_word(in, writers[i].pointer_word));
    return in.opcode == SpvOpImageWrite || in.opcode == SpvOpTensorWriteARM;
}

uint32_t gg_spirv_inspect(const uint32_t *code, size_t size)
{
    struct gg_spirv_module module;
    if (!gg_spirv_open(&module, code, size))
        return GG_SPIRV_INVALID;
    uint32_t found = 0;
    for (struct gg_spirv_instruction in = gg_spirv_first(&module); in.length;
         in = gg_spirv_next(&module, in)) {
        if (sampling_of(&module, in))
            found |= GG_SPIRV_SAMPLES;
        if (writes_memory(&module, in))
            found |= GG_SPIRV_WRITES_MEMORY;
        if (in.opcode == SpvOpExecutionMode && gg_spirv_word(in, 2) == SpvExecutionModeXfb)
            found |= GG_SPIRV_TRANSFORM_FEEDBACK;
    }
    gg_spirv_close(&module);
    return found;
}
