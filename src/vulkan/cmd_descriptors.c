/* SPDX-License-Identifier: MIT */
/* What a dispatch reads: bound sets, pushed descriptors and push constants. */

#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/sampler.h"
#include "valk_entrypoints.h"
#include "vk_descriptor_update_template.h"
#include "vk_pipeline_layout.h"

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindDescriptorSets2KHR(VkCommandBuffer handle, const VkBindDescriptorSetsInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const uint32_t *offsets_B = info->pDynamicOffsets;

   for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
      VK_FROM_HANDLE(valk_descriptor_set, set, info->pDescriptorSets[i]);
      struct valk_bound_set *bound = &cmd->state.sets[info->firstSet + i];
      if (set == NULL)
         continue;

      bound->table = set->block;
      for (uint32_t d = 0; d < set->table.layout->dynamic_buffer_count; d++, offsets_B++) {
         bound->dynamic_buffers[d] = set->dynamic_buffers[d];
         if (bound->dynamic_buffers[d].address != 0)
            bound->dynamic_buffers[d].address += *offsets_B;
      }
   }
   cmd->state.resources = 0;
}

static struct valk_descriptor_table
begin_push(struct valk_cmd_buffer *cmd, VkPipelineLayout layout, uint32_t set)
{
   const struct valk_descriptor_table table = {
      valk_descriptor_layout_from_vk(vk_pipeline_layout_from_handle(layout)->set_layouts[set]),
      cmd->state.pushed_slots,
   };
   valk_write_immutable_samplers(&table, table.layout->slot_count);
   return table;
}

static void
end_push(struct valk_cmd_buffer *cmd, const struct valk_descriptor_table *table, uint32_t set)
{
   cmd->state.sets[set].table =
      valk_cmd_upload(cmd, table->slots, table->layout->slot_count * G57_DESCRIPTOR_SIZE_B);
   cmd->state.resources = 0;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushDescriptorSet2KHR(VkCommandBuffer handle, const VkPushDescriptorSetInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_descriptor_table table = begin_push(cmd, info->layout, info->set);
   for (uint32_t i = 0; i < info->descriptorWriteCount; i++)
      valk_write_descriptors(&table, &info->pDescriptorWrites[i]);
   end_push(cmd, &table, info->set);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushDescriptorSetWithTemplate2KHR(VkCommandBuffer handle,
                                          const VkPushDescriptorSetWithTemplateInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_descriptor_table table = begin_push(cmd, info->layout, info->set);
   valk_write_template(&table,
                       vk_descriptor_update_template_from_handle(info->descriptorUpdateTemplate),
                       info->pData);
   end_push(cmd, &table, info->set);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPushConstants2KHR(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) {
      memcpy(cmd->state.push_constants + info->offset, info->pValues, info->size);
      cmd->state.push_constants_address = 0;
   }
}

static void
upload_driver_table(struct valk_cmd_buffer *cmd)
{
   struct mali_sampler_packed slots[VALK_FIRST_DYNAMIC_SLOT + VALK_MAX_DYNAMIC_BUFFERS];
   valk_pack_fetch_sampler(&slots[VALK_FETCH_SAMPLER_SLOT]);

   uint32_t count = VALK_FIRST_DYNAMIC_SLOT;
   for (uint32_t set = 0; set < VALK_MAX_SETS; set++) {
      for (uint32_t d = 0;
           d < cmd->state.shader->dynamic_buffer_counts[set] && count < ARRAY_SIZE(slots); d++)
         valk_pack_buffer(&slots[count++], cmd->state.sets[set].dynamic_buffers[d]);
   }
   cmd->state.driver_table = valk_cmd_upload(cmd, slots, count * sizeof(slots[0]));
}

static const struct valk_block *
table_at(const struct valk_cmd_state *state, unsigned table)
{
   return table == VALK_DRIVER_TABLE ? &state->driver_table
                                     : &state->sets[table - VALK_SET_TABLE(0)].table;
}

/* Mesa 26 pads the array to a multiple of this on v9 (MALI_RESOURCE_TABLE_SIZE_ALIGNMENT). */
#define TABLE_GROUP 4

static void
upload_resources(struct valk_cmd_buffer *cmd, uint32_t table_mask)
{
   if (table_mask & BITFIELD_BIT(VALK_DRIVER_TABLE))
      upload_driver_table(cmd);

   struct mali_resource_packed resources[ALIGN_POT(VALK_TABLE_COUNT, TABLE_GROUP)] = {0};
   u_foreach_bit(table, table_mask) {
      pan_pack(&resources[table], RESOURCE, cfg)
      {
         cfg.address = table_at(&cmd->state, table)->address;
         cfg.size = table_at(&cmd->state, table)->size_B;
      }
   }

   /* The count goes in the low bits of the address. */
   const uint32_t count = align(util_last_bit(table_mask), TABLE_GROUP);
   cmd->state.resources =
      valk_cmd_upload(cmd, resources, count * sizeof(resources[0])).address | count;
}

void
valk_cmd_flush_descriptors(struct valk_cmd_buffer *cmd, struct valk_uniform_values *values,
                           struct valk_system_values *system)
{
   struct valk_cmd_state *state = &cmd->state;
   const struct valk_binary_info *info = &state->shader->program.binary->info;
   if (state->resources == 0)
      upload_resources(cmd, info->table_mask);
   if ((info->flags & VALK_BINARY_INDEXES_PUSH_CONSTANTS) && state->push_constants_address == 0)
      state->push_constants_address =
         valk_cmd_upload(cmd, state->push_constants, sizeof(state->push_constants)).address;

   values->push_constants = state->push_constants;
   system->push_constants_address = state->push_constants_address;
   u_foreach_bit(table, info->table_mask) {
      values->tables[table].data = table_at(state, table)->map;
      values->tables[table].size_B = table_at(state, table)->size_B;
      system->table_address[table] = table_at(state, table)->address;
   }
}
