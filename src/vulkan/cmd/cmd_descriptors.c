/* SPDX-License-Identifier: MIT */
/* What shaders read: bound sets, descriptor buffers, pushed descriptors and push constants. */

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/resource/sampler.h"
#include "valk_entrypoints.h"
#include "vk_descriptor_update_template.h"
#include "vk_pipeline_layout.h"

#define RAY_STAGES                                                       \
   (VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |   \
    VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR | \
    VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR)

/* Takes a bind point's stages out of `stages`, and returns its bindings, or NULL if none is left.
 */
static struct valk_bindings *
take_bind_point(struct valk_cmd_buffer *cmd, VkShaderStageFlags *stages)
{
   if (*stages & VK_SHADER_STAGE_ALL_GRAPHICS) {
      *stages &= ~VK_SHADER_STAGE_ALL_GRAPHICS;
      return &cmd->state->graphics.bindings;
   }

   if (*stages & VK_SHADER_STAGE_COMPUTE_BIT) {
      *stages &= ~VK_SHADER_STAGE_COMPUTE_BIT;
      return &cmd->state->compute_bindings;
   }

   const bool has_rays = (*stages & RAY_STAGES) && cmd->state->rays != NULL;
   *stages = 0;
   return has_rays ? &cmd->state->rays->bindings : NULL;
}

static struct valk_table_view
view_of(const struct valk_block *table)
{
   return (struct valk_table_view){table->map, table->map != NULL ? table->size_B : 0};
}

static void
bind_sets(struct valk_bindings *bindings, const VkBindDescriptorSetsInfoKHR *info)
{
   struct valk_stage_tables *tables = &bindings->tables;
   const uint32_t *offsets_B = info->pDynamicOffsets;
   uint32_t changed = 0;

   for (uint32_t i = 0, number = info->firstSet; i < info->descriptorSetCount; i++, number++) {
      VK_FROM_HANDLE(valk_descriptor_set, set, info->pDescriptorSets[i]);
      struct valk_bound_set *bound = &bindings->sets[number];
      if (set == NULL)
         continue;

      bound->table =
         (struct valk_block){set->cell.block.address, set->table.slots, set->cell.block.size_B};
      tables->views[VALK_SET_TABLE(number)] = view_of(&bound->table);
      changed |= BITFIELD_BIT(VALK_SET_TABLE(number));
      for (uint32_t d = 0; d < set->table.layout->dynamic_buffer_count; d++, offsets_B++) {
         bound->dynamic_buffers[d] = set->dynamic_buffers[d];
         if (bound->dynamic_buffers[d].address != 0)
            bound->dynamic_buffers[d].address += *offsets_B;
         tables->driver.address = 0;
         tables->has_new_dynamic_buffers = true;
         changed |= BITFIELD_BIT(VALK_DRIVER_TABLE);
      }
   }
   if (changed & ~tables->host_table_mask)
      tables->resources = 0;
   bindings->uniforms_are_current = false;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindDescriptorSets2KHR(VkCommandBuffer handle, const VkBindDescriptorSetsInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VkShaderStageFlags stages = info->stageFlags;
   for (struct valk_bindings *bindings; (bindings = take_bind_point(cmd, &stages)) != NULL;)
      bind_sets(bindings, info);
}

static const struct valk_descriptor_layout *
layout_of_set(VkPipelineLayout layout, uint32_t set)
{
   return valk_descriptor_layout_from_vk(vk_pipeline_layout_from_handle(layout)->set_layouts[set]);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                 const VkDescriptorBufferBindingInfoEXT *buffers)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   assert(count <= ARRAY_SIZE(cmd->state->descriptor_buffers));
   for (uint32_t i = 0; i < count; i++)
      cmd->state->descriptor_buffers[i] = buffers[i].address;
}

/* The host has no copy of such a set, and needs none, since all its bindings are read late. */
static void
bind_set_at(struct valk_bindings *bindings, uint32_t set,
            const struct valk_descriptor_layout *layout, uint64_t address)
{
   struct valk_bound_set *bound = &bindings->sets[set];
   bound->table = (struct valk_block){address, NULL, layout->slot_count * G57_DESCRIPTOR_SIZE_B};
   for (uint32_t i = 0; i < layout->dynamic_buffer_count; i++) {
      bound->dynamic_buffers[i] = layout->inline_blocks[i];
      bound->dynamic_buffers[i].address += address;
      bindings->tables.driver.address = 0;
   }
   bindings->tables.resources = 0;
   bindings->uniforms_are_current = false;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdSetDescriptorBufferOffsets2EXT(VkCommandBuffer handle,
                                       const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VkShaderStageFlags stages = info->stageFlags;
   for (struct valk_bindings *bindings; (bindings = take_bind_point(cmd, &stages)) != NULL;) {
      for (uint32_t i = 0, set = info->firstSet; i < info->setCount; i++, set++)
         bind_set_at(bindings, set, layout_of_set(info->layout, set),
                     cmd->state->descriptor_buffers[info->pBufferIndices[i]] + info->pOffsets[i]);
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindDescriptorBufferEmbeddedSamplers2EXT(
   VkCommandBuffer handle, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_descriptor_layout *layout = layout_of_set(info->layout, info->set);
   const struct valk_block block = valk_cmd_alloc(cmd, layout->slot_count * G57_DESCRIPTOR_SIZE_B);
   if (block.map == NULL)
      return;

   valk_write_immutable_samplers(&(struct valk_descriptor_table){layout, block.map},
                                 layout->slot_count);
   VkShaderStageFlags stages = info->stageFlags;
   for (struct valk_bindings *bindings; (bindings = take_bind_point(cmd, &stages)) != NULL;)
      bind_set_at(bindings, info->set, layout, block.address);
}

static struct valk_descriptor_table
begin_push(struct valk_bindings *bindings, VkPipelineLayout layout, uint32_t set)
{
   const struct valk_descriptor_table table = {layout_of_set(layout, set), bindings->pushed_slots};
   valk_write_immutable_samplers(&table, table.layout->slot_count);
   return table;
}

static struct valk_block
upload_table(struct valk_cmd_buffer *cmd, void *slots, uint32_t count)
{
   struct valk_block table = valk_cmd_upload(cmd, slots, count * G57_DESCRIPTOR_SIZE_B);
   table.map = slots;
   return table;
}

static void
end_push(struct valk_cmd_buffer *cmd, struct valk_bindings *bindings,
         const struct valk_descriptor_table *table, uint32_t set)
{
   bindings->sets[set].table = upload_table(cmd, table->slots, table->layout->slot_count);
   bindings->tables.resources = 0;
   bindings->uniforms_are_current = false;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushDescriptorSet2KHR(VkCommandBuffer handle, const VkPushDescriptorSetInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VkShaderStageFlags stages = info->stageFlags;
   for (struct valk_bindings *bindings; (bindings = take_bind_point(cmd, &stages)) != NULL;) {
      const struct valk_descriptor_table table = begin_push(bindings, info->layout, info->set);
      for (uint32_t i = 0; i < info->descriptorWriteCount; i++)
         valk_write_descriptors(&table, &info->pDescriptorWrites[i]);
      end_push(cmd, bindings, &table, info->set);
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushDescriptorSetWithTemplate2KHR(VkCommandBuffer handle,
                                          const VkPushDescriptorSetWithTemplateInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VK_FROM_HANDLE(vk_descriptor_update_template, template, info->descriptorUpdateTemplate);
   struct valk_bindings *bindings = template->bind_point == VK_PIPELINE_BIND_POINT_COMPUTE
                                       ? &cmd->state->compute_bindings
                                    : template->bind_point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                       ? &cmd->state->rays->bindings
                                       : &cmd->state->graphics.bindings;

   const struct valk_descriptor_table table = begin_push(bindings, info->layout, info->set);
   valk_write_template(&table, template, info->pData);
   end_push(cmd, bindings, &table, info->set);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushConstants2KHR(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VkShaderStageFlags stages = info->stageFlags;
   for (struct valk_bindings *bindings; (bindings = take_bind_point(cmd, &stages)) != NULL;) {
      memcpy(bindings->push_constants + info->offset, info->pValues, info->size);
      bindings->push_constants_address = 0;
      bindings->has_new_push_constants = true;
   }
}

void
valk_pack_driver_table(const struct valk_bindings *bindings, struct valk_stage_tables *tables,
                       const struct valk_shader *shader)
{
   struct mali_sampler_packed *slots = tables->driver_slots;
   valk_pack_fetch_sampler(&slots[VALK_FETCH_SAMPLER_SLOT]);

   uint32_t count = VALK_FIRST_DYNAMIC_SLOT;
   for (uint32_t set = 0; set < VALK_MAX_SETS; set++) {
      for (uint32_t d = 0;
           d < shader->dynamic_buffer_counts[set] && count < ARRAY_SIZE(tables->driver_slots); d++)
         valk_pack_buffer(&slots[count++], bindings->sets[set].dynamic_buffers[d]);
   }
   tables->views[VALK_DRIVER_TABLE] = (struct valk_table_view){slots, count * sizeof(*slots)};
   tables->has_new_dynamic_buffers = false;
}

static const struct valk_block *
table_at(const struct valk_bindings *bindings, const struct valk_stage_tables *tables,
         unsigned table)
{
   switch (table) {
   case VALK_ATTRIBUTE_TABLE:
      return &bindings->attributes;
   case VALK_VERTEX_BUFFER_TABLE:
      return &bindings->vertex_buffers;
   case VALK_VARYING_TABLE:
      return &bindings->varyings;
   case VALK_DRIVER_TABLE:
      return &tables->driver;
   default:
      return &bindings->sets[table - VALK_SET_TABLE(0)].table;
   }
}

void
valk_cmd_upload_resources(struct valk_cmd_buffer *cmd, const struct valk_bindings *bindings,
                          struct valk_stage_tables *tables, const struct valk_shader *shader,
                          uint32_t table_mask)
{
   if ((table_mask & BITFIELD_BIT(VALK_DRIVER_TABLE)) && tables->driver.address == 0) {
      valk_pack_driver_table(bindings, tables, shader);
      tables->driver =
         upload_table(cmd, tables->driver_slots,
                      tables->views[VALK_DRIVER_TABLE].size_B / G57_DESCRIPTOR_SIZE_B);
   }

   const uint32_t count = align(util_last_bit(table_mask | 1), VALK_TABLE_GROUP);
   const struct valk_block block = valk_cmd_alloc(cmd, count * pan_size(RESOURCE));
   struct mali_resource_packed *resources = block.map;
   if (resources == NULL)
      return;

   for (uint32_t table = 0; table < count; table++) {
      const struct valk_block *from =
         table_mask & BITFIELD_BIT(table) ? table_at(bindings, tables, table) : NULL;
      if (from == NULL) {
         resources[table] = (struct mali_resource_packed){0};
         continue;
      }

      pan_pack(&resources[table], RESOURCE, cfg)
      {
         cfg.address = from->address;
         cfg.size = from->size_B;
      }
      if (table < VALK_TABLE_COUNT) {
         tables->views[table] = view_of(from);
         tables->addresses[table] = from->address;
      }
   }

   /* The count goes in the low bits of the address. */
   tables->resources = block.address | count;
}
