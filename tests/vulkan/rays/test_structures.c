/* SPDX-License-Identifier: MIT */
/* Builds, updates and copies of acceleration structures, which the host reads back. */

#include <ftw.h>
#include <string.h>

#include "tests/vulkan/rays/check_tree.h"
#include "tests/vulkan/rays/shapes.h"
#include "util/half_float.h"

typedef VkAccelerationStructureGeometryKHR geometry;
typedef VkAccelerationStructureBuildRangeInfoKHR range;
typedef VkAccelerationStructureInstanceKHR instance;

#define CMD(name, ...) GPU_PROC(gpu, vkCmd##name##KHR)(cmd, __VA_ARGS__)

static struct tree_quality
check_triangles(const struct scene_structure *structure, const triangle *triangles, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      const struct valk_bvh_triangle *leaf = tree_leaf(structure, i);
      CHECK_EQ(leaf->primitive, i);
      CHECK_BYTES(leaf->vertices, triangles[i], sizeof(triangle));
   }
   return check_tree(structure, count, NULL, 0);
}

/* The counts lie around the sizes of a workgroup, of the short sort and of the sort's blocks. */
TEST(trees_of_any_size_hold_their_triangles)
{
   struct gpu *gpu = scene_open(NULL);
   const uint32_t counts[] = {0, 1, 2, 3, 63, 64, 65, 128, 129, 512, 513, 5000};
   for (size_t i = 0; i < COUNT_OF(counts); i++) {
      const triangle *triangles = make_shape(gpu, &shapes[SHAPE_DUST], counts[i]);
      const struct tree_quality quality =
         check_triangles(scene_triangles(gpu, triangles, counts[i], 0), triangles, counts[i]);

      /* An unsorted tree would have nearly every branch visited. */
      CHECK_MSG(quality.visits <= 1 + 5 * cbrt(counts[i]), "%u triangles take %g visits", counts[i],
                quality.visits);
   }
   gpu_close(gpu);
}

TEST_EACH(a_tree_stays_shallow_over, shapes)
{
   struct gpu *gpu = scene_open(NULL);
   const uint32_t count = 20000;
   const triangle *triangles = make_shape(gpu, row, count);
   const struct tree_quality quality =
      check_triangles(scene_triangles(gpu, triangles, count, 0), triangles, count);
   CHECK_MSG(quality.depth <= 32, "it is %u deep", quality.depth);
   gpu_close(gpu);
}

TEST(inactive_primitives_have_empty_boxes_and_spoil_no_others)
{
   struct gpu *gpu = scene_open(NULL);
   const uint32_t count = 1000;
   triangle *triangles = make_shape(gpu, &shapes[SHAPE_DUST], count);
   for (uint32_t i = 0; i < count; i += 4)
      triangles[i][i % 3][0] = NAN;
   CHECK(check_triangles(scene_triangles(gpu, triangles, count, 0), triangles, count).visits < 50);
   check_triangles(scene_triangles(gpu, triangles, 1, 0), triangles, 1);

   const VkAabbPositionsKHR boxes[] = {{NAN, 0, 0, 9, 9, 9},
                                       {1, 2, 3, 1, 2, 3},
                                       {-INFINITY, 0, 0, INFINITY, 1, 1},
                                       {0, 0, 0, 1, 1, 1}};
   const struct scene_structure *structure = scene_aabbs(gpu, boxes, 4, VK_GEOMETRY_OPAQUE_BIT_KHR);
   check_tree(structure, 4, NULL, 0);
   for (uint32_t i = 0; i < 4; i++) {
      const struct valk_bvh_aabb *leaf = tree_leaf(structure, i);
      CHECK(leaf->primitive == i && leaf->geometry == VALK_BVH_OPAQUE);
      CHECK_BYTES((const uint8_t *)leaf + offsetof(struct valk_bvh_aabb, low), &boxes[i],
                  sizeof(boxes[i]));
   }
   gpu_close(gpu);
}

#define VERTEX_STRIDE_B 16

static const struct format {
   VkFormat format;
   uint8_t components, bits;
   int32_t one; /* 0 for floats */
} formats[] = {
   {VK_FORMAT_R32G32_SFLOAT, 2, 32},       {VK_FORMAT_R32G32B32_SFLOAT, 3, 32},
   {VK_FORMAT_R16G16_SFLOAT, 2, 16},       {VK_FORMAT_R16G16B16A16_SFLOAT, 3, 16},
   {VK_FORMAT_R16G16_SNORM, 2, 16, 32767}, {VK_FORMAT_R16G16B16A16_SNORM, 3, 16, 32767},
   {VK_FORMAT_R8G8B8A8_SNORM, 3, 8, 127},
};

/* A number from -1 to 1 that every format nearly has. */
static float
coordinate(uint32_t vertex, unsigned axis)
{
   return (float)((vertex * 3 + axis) * 7 % 33) / 16 - 1;
}

static VkDeviceAddress
encode_vertices(struct gpu *gpu, const struct format *format, uint32_t count)
{
   struct gpu_buffer *buffer = scene_buffer(gpu, NULL, (size_t)count * VERTEX_STRIDE_B);
   for (size_t i = 0; i < (size_t)count * 3; i++) {
      const float value = coordinate(i / 3, i % 3);
      const uint32_t bits = format->one != 0     ? (uint32_t)lroundf(value * (float)format->one)
                            : format->bits == 16 ? _mesa_float_to_half(value)
                                                 : fui(value);
      memcpy(buffer->bytes + i / 3 * VERTEX_STRIDE_B + i % 3 * format->bits / 8, &bits,
             format->bits / 8);
   }
   return buffer->address;
}

/* Each geometry has two triangles of the vertices in `order`, which the transform moves. */
static void
check_geometry(const struct scene_structure *structure, uint32_t index, const struct format *format,
               const uint32_t order[6], const VkTransformMatrixKHR *transform)
{
   for (unsigned i = 0; i < 6 * 3; i++) {
      const struct valk_bvh_triangle *leaf = tree_leaf(structure, 2 * index + i / 9);
      CHECK(leaf->primitive == i / 9 && leaf->geometry == index);

      const float *row = transform->matrix[i % 3];
      float expected = row[3];
      for (unsigned axis = 0; axis < format->components; axis++)
         expected += row[axis] * coordinate(order[i / 3], axis);
      CHECK_NEAR(leaf->vertices[i / 3 % 3][i % 3], expected, format->one ? 2.0 / format->one : 0);
   }
}

TEST(geometries_take_any_format_offset_and_transform)
{
   struct gpu *gpu = scene_open(NULL);
   const VkTransformMatrixKHR transforms[] = {{{{1}, {0, 1}, {0, 0, 1}}},
                                              {{{0, 2, 0, 5}, {0, 0, -1, 6}, {1, 0, 0, 7}}}};
   const uint16_t shorts[] = {9, 9, 4, 0, 2, 2, 1, 5};
   const uint32_t words[] = {9, 4, 0, 2, 2, 1, 5};
   const VkIndexType types[] = {VK_INDEX_TYPE_UINT16, VK_INDEX_TYPE_UINT32, VK_INDEX_TYPE_NONE_KHR};
   const VkDeviceAddress indices[] = {scene_buffer(gpu, shorts, sizeof(shorts))->address,
                                      scene_buffer(gpu, words, sizeof(words))->address, 0};
   const VkDeviceAddress matrices = scene_buffer(gpu, transforms, sizeof(transforms))->address;
   const uint32_t orders[2][6] = {{5, 1, 3, 3, 2, 6}, {2, 3, 4, 5, 6, 7}};

   enum {
      COUNT = 3 * COUNT_OF(formats)
   };
   geometry geometries[COUNT];
   const geometry *pointers[COUNT];
   range ranges[COUNT];
   for (uint32_t i = 0; i < COUNT; i++) {
      geometries[i] = scene_triangle_geometry(gpu, NULL, 3, 0);
      VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometries[i].geometry.triangles;
      data->vertexFormat = formats[i / 3].format;
      data->vertexData.deviceAddress = encode_vertices(gpu, &formats[i / 3], 9);
      data->vertexStride = VERTEX_STRIDE_B;
      data->indexType = types[i % 3];
      data->indexData.deviceAddress = indices[i % 3];
      data->transformData.deviceAddress = i % 2 ? matrices : 0;
      ranges[i] = (range){2, i % 3 < 2 ? 4 : VERTEX_STRIDE_B, 1, sizeof(transforms[0])};
      pointers[i] = &geometries[i];
   }

   struct scene_build build = scene_prepare(gpu, COUNT, geometries, ranges);
   build.info.pGeometries = NULL;
   build.info.ppGeometries = pointers;
   check_tree(scene_run(gpu, 1, &build), 2 * COUNT, NULL, 0);
   for (uint32_t i = 0; i < COUNT; i++)
      check_geometry(build.structure, i, &formats[i / 3], orders[i % 3 == 2], &transforms[i % 2]);
   gpu_close(gpu);
}

static void
check_instances(const struct scene_structure *top, const instance *instances, uint32_t count,
                const struct scene_structure *bottom)
{
   check_tree(top, count, &bottom, 1);
   for (uint32_t i = 0; i < count; i++) {
      const struct valk_bvh_instance *leaf = tree_leaf(top, i);
      const instance *given = &instances[i];
      CHECK_EQ(leaf->index, i);
      CHECK_EQ(leaf->structure, given->accelerationStructureReference != 0 ? bottom->address : 0);
      CHECK_EQ(leaf->custom_index_and_mask,
               (uint32_t)given->mask << 24 | given->instanceCustomIndex);
      CHECK_EQ(leaf->record_offset_and_flags, given->instanceShaderBindingTableRecordOffset);
      CHECK_BYTES(leaf->object_to_world, &given->transform, sizeof(given->transform));
   }
}

static struct scene_structure *
build_dust(struct gpu *gpu, uint32_t count)
{
   return scene_triangles(gpu, make_shape(gpu, &shapes[SHAPE_DUST], count), count, 0);
}

TEST(instances_come_in_arrays_or_by_pointers)
{
   struct gpu *gpu = scene_open(NULL);
   enum {
      COUNT = 300
   };
   const struct scene_structure *bottom = build_dust(gpu, 10);
   instance *instances = make_instances(gpu, bottom, COUNT);
   instances[7].accelerationStructureReference = 0;
   instances[8].mask = 0;
   check_instances(scene_instances(gpu, instances, COUNT), instances, COUNT, bottom);
   check_instances(scene_instances(gpu, instances, 0), instances, 0, bottom);

   geometry list = scene_instance_geometry(gpu, instances, COUNT);
   VkDeviceAddress pointers[COUNT];
   for (size_t i = 0; i < COUNT; i++)
      pointers[i] = list.geometry.instances.data.deviceAddress + i * sizeof(instance);
   list.geometry.instances.data.deviceAddress =
      scene_buffer(gpu, pointers, sizeof(pointers))->address;
   list.geometry.instances.arrayOfPointers = true;

   const range all_but_two = {COUNT - 2, 2 * sizeof(pointers[0])};
   const struct scene_build build = scene_prepare(gpu, 1, &list, &all_but_two);
   check_instances(scene_run(gpu, 1, &build), instances + 2, COUNT - 2, bottom);
   gpu_close(gpu);
}

/* Into a new structure, unless it is `in_place`. */
static struct scene_build
prepare_update(struct gpu *gpu, const struct scene_structure *source, const geometry *changed,
               const range *all, bool in_place)
{
   struct scene_build build = scene_prepare(gpu, 1, changed, all);
   build.info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
   build.info.srcAccelerationStructure = source->handle;
   if (in_place) {
      build.info.dstAccelerationStructure = source->handle;
      build.structure = (struct scene_structure *)source;
   }
   return build;
}

TEST(updates_refit_every_box)
{
   struct gpu *gpu = scene_open(NULL);
   const range counts[] = {{0}, {1}, {2}, {3000}};
   for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
      const uint32_t count = counts[i / 2].primitiveCount;
      const struct scene_structure *before = build_dust(gpu, count);
      const triangle *moved = make_shape(gpu, &shapes[SHAPE_TERRAIN], count);
      const geometry changed = scene_triangle_geometry(gpu, moved, count, 0);
      const struct scene_build update =
         prepare_update(gpu, before, &changed, &counts[i / 2], i % 2);
      check_triangles(scene_run(gpu, 1, &update), moved, count);
      if (update.structure != before)
         check_triangles(before, make_shape(gpu, &shapes[SHAPE_DUST], count), count);
   }
   gpu_close(gpu);
}

TEST(an_update_moves_instances_and_changes_their_masks)
{
   struct gpu *gpu = scene_open(NULL);
   const range all = {200};
   instance *first = make_instances(gpu, build_dust(gpu, 1), 200);
   first[3].mask = 0;
   const struct scene_structure *top = scene_instances(gpu, first, 200),
                                *other = build_dust(gpu, 9);

   instance *second = make_instances(gpu, other, 201);
   second[4].mask = 0;
   const geometry changed = scene_instance_geometry(gpu, second, 200);
   const struct scene_build update = prepare_update(gpu, top, &changed, &all, true);
   check_instances(scene_run(gpu, 1, &update), second, 200, other);
   gpu_close(gpu);
}

TEST(one_command_builds_and_updates_many)
{
   struct gpu *gpu = scene_open(NULL);
   enum {
      COUNT = 100
   };
   geometry geometries[COUNT];
   range ranges[COUNT];
   struct scene_build builds[COUNT];
   for (uint32_t i = 0; i < COUNT; i++) {
      ranges[i] = (range){i % 20 == 1 ? 200 + i : i % 17};
      const uint32_t count = ranges[i].primitiveCount;
      geometries[i] =
         scene_triangle_geometry(gpu, make_shape(gpu, &shapes[SHAPE_TERRAIN], count), count, 0);
      builds[i] =
         i % 9 == 0 ? prepare_update(gpu, build_dust(gpu, count), &geometries[i], &ranges[i], i % 2)
                    : scene_prepare(gpu, 1, &geometries[i], &ranges[i]);
   }

   scene_run(gpu, COUNT, builds);
   for (uint32_t i = 0; i < COUNT; i++) {
      const uint32_t count = ranges[i].primitiveCount;
      check_triangles(builds[i].structure, make_shape(gpu, &shapes[SHAPE_TERRAIN], count), count);
   }
   gpu_close(gpu);
}

static uint64_t
ask(struct gpu *gpu, const struct scene_structure *structure, VkQueryType type)
{
   const VkQueryPool pool = GPU_CREATE(
      gpu, QueryPool,
      &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0, type, 3});
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdResetQueryPool(cmd, pool, 0, 3);
   CMD(WriteAccelerationStructuresProperties, 2,
       (VkAccelerationStructureKHR[]){structure->handle, structure->handle}, type, pool, 1);
   gpu_finish(gpu, cmd);

   uint64_t answers[3] = {0};
   CHECK_EQ(vkGetQueryPoolResults(gpu->device, pool, 0, 3, sizeof(answers), answers,
                                  sizeof(answers[0]), VK_QUERY_RESULT_64_BIT),
            VK_NOT_READY);
   CHECK(answers[0] == 0 && answers[1] == answers[2]);
   return answers[1];
}

/* Vulkan, vkGetAccelerationStructureDeviceAddressKHR: wherever its buffer may be bound. */
TEST(a_structures_address_is_a_multiple_of_256)
{
   struct gpu *gpu = scene_open(NULL);
   const struct scene_structure *structure =
      scene_allocate(gpu, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, 112);
   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(gpu->device, structure->buffer->buffer, &needs);
   CHECK_EQ(needs.alignment % 256, 0);
   CHECK_EQ(structure->address % 256, 0);
   gpu_close(gpu);
}

TEST(a_copy_takes_only_what_was_built)
{
   struct gpu *gpu = scene_open(NULL);
   const triangle *triangles = make_shape(gpu, &shapes[SHAPE_DUST], 500);
   const geometry all = scene_triangle_geometry(gpu, triangles, 500, 0);
   struct scene_build build = scene_prepare(gpu, 1, &all, &(range){500});
   build.ranges = &(range){100};
   const struct scene_structure *roomy = scene_run(gpu, 1, &build);

   const uint64_t size_B = ask(gpu, roomy, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
   CHECK(size_B < roomy->buffer->size_B / 4);
   const struct scene_structure *compact = scene_allocate(gpu, build.info.type, size_B);
   const struct scene_structure *clone =
      scene_allocate(gpu, build.info.type, roomy->buffer->size_B);
   clone->buffer->bytes[size_B] = 0x5a;

   VkCommandBuffer cmd = gpu_begin(gpu);
   for (unsigned i = 0; i < 2; i++) {
      CMD(CopyAccelerationStructure, &(VkCopyAccelerationStructureInfoKHR){
                                        VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
                                        NULL, roomy->handle, (i ? clone : compact)->handle,
                                        i ? VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR
                                          : VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR});
   }
   gpu_finish(gpu, cmd);
   check_triangles(compact, triangles, 100);
   check_triangles(clone, triangles, 100);
   CHECK_EQ(clone->buffer->bytes[size_B], 0x5a);
   gpu_close(gpu);
}

struct serial {
   uint8_t version[2 * VK_UUID_SIZE];
   uint64_t serialized_size_B, size_B, address_count, addresses[];
};

static bool
is_compatible(struct gpu *gpu, const struct serial *serial)
{
   VkAccelerationStructureCompatibilityKHR answer;
   const VkAccelerationStructureVersionInfoKHR info = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_VERSION_INFO_KHR, NULL, serial->version};
   GPU_PROC(gpu, vkGetDeviceAccelerationStructureCompatibilityKHR)(gpu->device, &info, &answer);
   return answer == VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
}

static struct gpu_buffer *
serialize(struct gpu *gpu, const struct scene_structure *structure)
{
   struct gpu_buffer *buffer = scene_buffer(
      gpu, NULL, ask(gpu, structure, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR));
   VkCommandBuffer cmd = gpu_begin(gpu);
   CMD(CopyAccelerationStructureToMemory,
       &(VkCopyAccelerationStructureToMemoryInfoKHR){
          VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
          NULL,
          structure->handle,
          {buffer->address},
          VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR});
   gpu_finish(gpu, cmd);

   const struct serial *serial = buffer->map;
   CHECK(is_compatible(gpu, serial));
   CHECK_EQ(serial->serialized_size_B, buffer->size_B);
   CHECK_EQ(serial->size_B, ask(gpu, structure, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR));
   CHECK_EQ(serial->address_count,
            ask(gpu, structure,
                VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR));
   return buffer;
}

static struct scene_structure *
deserialize(struct gpu *gpu, const struct gpu_buffer *buffer)
{
   struct scene_structure *structure = scene_allocate(
      gpu, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR, ((struct serial *)buffer->map)->size_B);
   VkCommandBuffer cmd = gpu_begin(gpu);
   CMD(CopyMemoryToAccelerationStructure,
       &(VkCopyMemoryToAccelerationStructureInfoKHR){
          VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
          NULL,
          {buffer->address},
          structure->handle,
          VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR});
   gpu_finish(gpu, cmd);
   return structure;
}

TEST(a_deserialised_top_level_takes_the_listed_addresses)
{
   struct gpu *gpu = scene_open(NULL);
   enum {
      COUNT = 77
   };
   const struct scene_structure *bottom = build_dust(gpu, 50);
   const struct scene_structure *new_bottom = deserialize(gpu, serialize(gpu, bottom));
   check_triangles(new_bottom, make_shape(gpu, &shapes[SHAPE_DUST], 50), 50);

   instance *instances = make_instances(gpu, bottom, COUNT);
   instances[5].accelerationStructureReference = 0;
   struct gpu_buffer *saved = serialize(gpu, scene_instances(gpu, instances, COUNT));
   struct serial *serial = saved->map;
   CHECK_EQ(serial->address_count, COUNT);
   for (uint32_t i = 0; i < COUNT; i++) {
      CHECK_EQ(serial->addresses[i], instances[i].accelerationStructureReference);
      serial->addresses[i] = i == 5 ? 0 : new_bottom->address;
   }
   check_instances(deserialize(gpu, saved), instances, COUNT, new_bottom);

   serial->version[VK_UUID_SIZE]++;
   CHECK(!is_compatible(gpu, serial));
   gpu_close(gpu);
}

TEST(a_build_neither_changes_nor_counts_in_the_programs_state)
{
   struct gpu *gpu = scene_open(NULL);
   const triangle *triangles = make_shape(gpu, &shapes[SHAPE_DUST], 200);
   const geometry all = scene_triangle_geometry(gpu, triangles, 200, 0);
   const struct scene_build build = scene_prepare(gpu, 1, &all, &(range){200});
   const struct gpu_buffer *out = gpu_buffer(gpu, 4);
   const VkQueryPool pool = GPU_CREATE(
      gpu, QueryPool,
      &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0,
                               VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                               VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT});

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd,
            gpu_glsl(gpu,
                     "THREADS(1) WORDS(0, out_) layout(push_constant) uniform P { uint word; };"
                     "void main() { out_[0] = word; }"),
            &(struct gpu_bindings){{out}, .push = &(uint32_t){42}, .push_size_B = 4});
   vkCmdResetQueryPool(cmd, pool, 0, 1);
   vkCmdBeginQuery(cmd, pool, 0, 0);
   CMD(BuildAccelerationStructures, 1, &build.info, &build.ranges);
   vkCmdDispatch(cmd, 1, 1, 1);
   vkCmdEndQuery(cmd, pool, 0);
   gpu_finish(gpu, cmd);

   uint32_t invocations;
   CHECK_VK(vkGetQueryPoolResults(gpu->device, pool, 0, 1, 4, &invocations, 4, 0));
   CHECK_EQ(invocations, 1);
   CHECK_WORDS(out, 42);
   check_triangles(build.structure, triangles, 200);
   gpu_close(gpu);
}

static unsigned cache_entries;

static int
count_entry(const char *path, const struct stat *status, int type)
{
   cache_entries +=
      type == FTW_F && strstr(path, "/index") == NULL && strstr(path, "/marker") == NULL;
   return 0;
}

static unsigned
count_entries_after_building(const char *folder, uint32_t count)
{
   struct gpu *gpu = scene_open(NULL);
   if (count > 0)
      check_triangles(build_dust(gpu, count), make_shape(gpu, &shapes[SHAPE_DUST], count), count);
   gpu_close(gpu);

   cache_entries = 0;
   CHECK_EQ(ftw(folder, count_entry, 8), 0);
   return cache_entries;
}

TEST(kernels_are_compiled_at_first_use_and_kept_on_disk)
{
   static struct gpu owner;
   const char *folder = gpu_use_disk_cache(&owner);
   CHECK_EQ(count_entries_after_building(folder, 0), 0);
   const unsigned kernels = count_entries_after_building(folder, 300);
   CHECK(kernels > 0);
   CHECK_EQ(count_entries_after_building(folder, 400), kernels);
   gpu_free_objects(&owner);
}
