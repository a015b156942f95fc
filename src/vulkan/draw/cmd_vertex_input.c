/* SPDX-License-Identifier: MIT */

#include "pan_format.h"
#include "src/vulkan/draw/cmd_draw.h"
#include "src/vulkan/resource/buffer.h"
#include "src/vulkan/shader/attributes.h"
#include "valk_entrypoints.h"
#include "vk_format.h"

static struct valk_buffer_range
range_of(VkBuffer buffer, VkDeviceSize offset_B, VkDeviceSize size_B)
{
   if (buffer == VK_NULL_HANDLE)
      return (struct valk_buffer_range){0};
   return (struct valk_buffer_range){
      valk_buffer_address(buffer, offset_B),
      vk_buffer_range(vk_buffer_from_handle(buffer), offset_B, size_B)};
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                           const VkBuffer *buffers, const VkDeviceSize *offsets_B,
                           const VkDeviceSize *sizes_B, const VkDeviceSize *strides_B)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   if (strides_B != NULL)
      vk_cmd_set_vertex_binding_strides(&cmd->vk, first, count, strides_B);

   for (uint32_t i = 0; i < count; i++) {
      graphics->vertex_buffers[first + i] =
         range_of(buffers[i], offsets_B[i], sizes_B != NULL ? sizes_B[i] : VK_WHOLE_SIZE);
   }
   graphics->bindings.vertex_buffers.address = 0;
   graphics->bindings.tables.resources = 0;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBindIndexBuffer2KHR(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset_B,
                            VkDeviceSize size_B, VkIndexType type)
{
   const struct valk_buffer_range range = range_of(buffer, offset_B, size_B);
   const uint32_t index_B = vk_index_type_to_bytes(type);

   valk_cmd_buffer_from_handle(handle)->state->graphics.index_buffer = (struct valk_index_buffer){
      .address = range.address,
      .capacity = range.size_B / index_B,
      .index_B = index_B,
   };
}

/* A location that the pipeline does not supply reads from a buffer that the table lacks. */
static void
pack_attribute(struct mali_attribute_packed *out, const struct vk_dynamic_graphics_state *dynamic,
               uint32_t location)
{
   const struct vk_vertex_attribute_state attribute = valk_attribute_at(dynamic->vi, location);
   const bool is_supplied = attribute.format != VK_FORMAT_UNDEFINED;
   const enum pipe_format format =
      is_supplied ? vk_format_to_pipe_format(attribute.format) : PIPE_FORMAT_R32_UINT;

   pan_pack(out, ATTRIBUTE, cfg)
   {
      cfg.attribute_type = MALI_ATTRIBUTE_TYPE_1D;
      cfg.format = GENX(panfrost_format_from_pipe_format)(format)->hw;
      cfg.table = VALK_VERTEX_BUFFER_TABLE;
      cfg.buffer_index = is_supplied ? attribute.binding : VALK_MAX_VERTEX_BUFFERS;
      if (is_supplied) {
         cfg.offset = (int32_t)attribute.offset;
         cfg.stride = dynamic->vi_binding_strides[attribute.binding];
         if (dynamic->vi->bindings[attribute.binding].input_rate == VK_VERTEX_INPUT_RATE_INSTANCE) {
            cfg.attribute_type = MALI_ATTRIBUTE_TYPE_1D_POT_DIVISOR;
            cfg.frequency = MALI_ATTRIBUTE_FREQUENCY_INSTANCE;
         }
      }
   }
}

static void
upload_attributes(struct valk_cmd_buffer *cmd, struct valk_graphics_state *graphics, uint32_t mask)
{
   graphics->bindings.attributes = valk_cmd_alloc(cmd, util_last_bit(mask) * pan_size(ATTRIBUTE));

   struct mali_attribute_packed *descriptors = graphics->bindings.attributes.map;
   for (uint32_t location = 0; descriptors != NULL && location < util_last_bit(mask); location++)
      pack_attribute(&descriptors[location], &cmd->vk.dynamic_graphics_state, location);
}

static uint32_t
count_elements(const struct valk_cmd_buffer *cmd, uint32_t location)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct vk_vertex_attribute_state attribute = valk_attribute_at(dynamic->vi, location);
   if (attribute.format == VK_FORMAT_UNDEFINED)
      return 0;

   const uint32_t size_B = cmd->state->graphics.vertex_buffers[attribute.binding].size_B;
   const uint32_t stride_B = dynamic->vi_binding_strides[attribute.binding];
   const uint32_t first_end_B = attribute.offset + vk_format_get_blocksize(attribute.format);

   if (first_end_B > size_B)
      return 0;
   return stride_B == 0 ? UINT32_MAX : (size_B - first_end_B) / stride_B + 1;
}

static void
update_attribute_counts(struct valk_cmd_buffer *cmd, struct valk_graphics_state *graphics,
                        uint32_t mask)
{
   u_foreach_bit(location, mask) {
      graphics->system.attribute_counts[location] = count_elements(cmd, location);
   }
   graphics->bindings.uniforms_are_current = false;
}

void
valk_cmd_update_vertex_input(struct valk_cmd_buffer *cmd, const struct valk_vertex_info *reader)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   struct valk_bindings *bindings = &graphics->bindings;
   if (bindings->attributes.address == 0 ||
       bindings->attributes.size_B < util_last_bit(reader->attribute_mask) * pan_size(ATTRIBUTE))
      upload_attributes(cmd, graphics, reader->attribute_mask);
   if (reader->flags & VALK_VERTEX_CHECKS_ATTRIBUTES)
      update_attribute_counts(cmd, graphics, reader->attribute_mask);

   const uint32_t count = util_last_bit(graphics->vertex_input.bindings_valid);
   if (bindings->vertex_buffers.address != 0 &&
       bindings->vertex_buffers.size_B >= count * pan_size(BUFFER))
      return;

   bindings->vertex_buffers = valk_cmd_alloc(cmd, count * pan_size(BUFFER));
   struct mali_buffer_packed *descriptors = bindings->vertex_buffers.map;
   for (uint32_t i = 0; descriptors != NULL && i < count; i++)
      valk_pack_buffer(&descriptors[i], graphics->vertex_buffers[i]);
}
