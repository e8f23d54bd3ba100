#include "hud/vulkan/overrides/shaders.h"

#include "hud/vulkan/overrides/spirv.h"
#include "hud/vulkan/overrides/traits.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINKED_LIMIT = 8 /* linked shaders are all of different stages */
};

struct module {
    struct gg_map_entry entry;
    size_t size;
    uint32_t words[];
};

static uint32_t *(*const patches[GG_OVERRIDES])(const uint32_t *, size_t, const char *,
                                                size_t *) = {
    [GG_OVERRIDE_FLAT_SHADER] = gg_spirv_flatten,
    [GG_OVERRIDE_SMALL_TEXTURES] = gg_spirv_use_smallest_mips,
};

uint32_t *gg_shader_code_patch(struct gg_shader_code code, const char *entry,
                               enum gg_override override, size_t *new_size)
{
    return patches[override] ? patches[override](code.words, code.size, entry, new_size) : NULL;
}

struct gg_shader_code gg_shader_code_of(struct gg_overrides *overrides,
                                        const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module) {
        const struct module *module = gg_map_find(&overrides->modules, (uint64_t)stage->module);
        return module ? (struct gg_shader_code){module->words, module->size}
                      : (struct gg_shader_code){0};
    }
    const VkShaderModuleCreateInfo *chained =
        gg_find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return chained ? (struct gg_shader_code){chained->pCode, chained->codeSize}
                   : (struct gg_shader_code){0};
}

uint32_t gg_shader_code_traits(struct gg_shader_code code, VkShaderStageFlagBits stage)
{
    return code.words ? gg_traits_of_shader(stage, gg_spirv_inspect(code.words, code.size))
                      : GG_TRAIT_UNREADABLE;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *made)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    const VkResult result = overrides->next.CreateShaderModule(handle, info, allocator, made);
    struct module *module = result == VK_SUCCESS ? malloc(sizeof *module + info->codeSize) : NULL;
    if (module) {
        module->size = info->codeSize;
        memcpy(module->words, info->pCode, info->codeSize);
        gg_map_add(&overrides->modules, &module->entry, (uint64_t)*made);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice handle, VkShaderModule module,
                                                 const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    free(gg_map_remove(&overrides->modules, (uint64_t)module));
    overrides->next.DestroyShaderModule(handle, module, allocator);
}

/* One shader object, or those that were linked. Linked shaders can only be bound together, so each
 * of them gets a variant when the fragment shader does. */
struct shader_group {
    uint32_t count, traits;
    VkShaderCreateInfoEXT infos[LINKED_LIMIT];
    struct gg_shader_object *objects[LINKED_LIMIT];
};

static struct gg_shader_code code_of_object(const VkShaderCreateInfoEXT *info)
{
    const bool readable = info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
    return (struct gg_shader_code){readable ? info->pCode : NULL, info->codeSize};
}

static void create_variants(const struct gg_overrides *overrides, struct shader_group group,
                            enum gg_override override)
{
    const struct gg_device_state *device = overrides->device;
    uint32_t *patched = NULL;
    for (VkShaderCreateInfoEXT *info = group.infos; !patched && info < group.infos + group.count;
         info++) {
        if (info->stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            info->pCode = patched =
                gg_shader_code_patch(code_of_object(info), info->pName, override, &info->codeSize);
    }
    VkShaderEXT made[LINKED_LIMIT] = {0};
    const bool created =
        patched && device->vk.CreateShadersEXT(device->handle, group.count, group.infos, NULL,
                                               made) == VK_SUCCESS;
    for (uint32_t i = 0; i < group.count; i++) {
        if (created)
            group.objects[i]->variants[override] = made[i];
        else if (made[i])
            overrides->destroy_own_shader(device->handle, made[i], NULL);
    }
    free(patched);
}

static void finish_group(const struct gg_overrides *overrides, const struct shader_group *group)
{
    for (enum gg_override override = 0; override < GG_OVERRIDES; override++) {
        if (gg_traits_need_variant(group->traits, override))
            create_variants(overrides, *group, override);
    }
}

static void add_to_group(struct gg_overrides *overrides, struct shader_group *group,
                         const VkShaderCreateInfoEXT *info, VkShaderEXT shader)
{
    struct gg_shader_object *object =
        shader && group->count < LINKED_LIMIT ? calloc(1, sizeof *object) : NULL;
    if (!object) {
        group->traits |= GG_TRAIT_UNREADABLE;
        return;
    }
    object->traits = gg_shader_code_traits(code_of_object(info), info->stage);
    gg_map_add(&overrides->shaders, &object->entry, (uint64_t)shader);
    group->traits |= object->traits;
    group->infos[group->count] = *info;
    group->objects[group->count++] = object;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *made)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    const VkResult result = overrides->next.CreateShadersEXT(handle, count, infos, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    struct shader_group linked = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) {
            add_to_group(overrides, &linked, &infos[i], made[i]);
        } else {
            struct shader_group alone = {0};
            add_to_group(overrides, &alone, &infos[i], made[i]);
            finish_group(overrides, &alone);
        }
    }
    finish_group(overrides, &linked);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_shader(VkDevice handle, VkShaderEXT shader,
                                                 const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(handle);
    struct gg_shader_object *object = gg_map_remove(&overrides->shaders, (uint64_t)shader);
    for (size_t i = 0; object && i < GG_OVERRIDES; i++) {
        if (object->variants[i])
            overrides->destroy_own_shader(handle, object->variants[i], NULL);
    }
    free(object);
    overrides->next.DestroyShaderEXT(handle, shader, allocator);
}

const struct gg_vulkan_hook gg_override_shader_hooks[] = {
    GG_HOOK(CreateShaderModule, create_module),
    GG_HOOK(DestroyShaderModule, destroy_module),
    GG_HOOK(CreateShadersEXT, create_shaders),
    GG_HOOK(DestroyShaderEXT, destroy_shader),
    {0},
};
