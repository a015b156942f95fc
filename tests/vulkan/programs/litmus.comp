// SPDX-License-Identifier: MIT

// Message passing. Every thread writes a message, and reads that of a partner within SCOPE.
// test_litmus.py defines SCOPE, one medium, and one way of ordering the read after the write.

#pragma use_vulkan_memory_model
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

const uint GROUP_SIZE = 64;
const uint TOO_EARLY = 1, FRESH = 2, STALE = 3;

layout(local_size_x = GROUP_SIZE) in;

layout(binding = 0) writeonly buffer Verdicts { uint verdicts[]; };
layout(binding = 1) nonprivate buffer Words { uint buffer_words[]; };
layout(binding = 2, r32ui) nonprivate uniform uimage2D image_words;
layout(buffer_reference, buffer_reference_align = 4) nonprivate buffer Pointer { uint words[]; };
layout(push_constant) uniform Parameters { Pointer pointer; };
shared uint shared_words[2 * GROUP_SIZE];

// Each thread has two words side by side, which tempts a compiler to merge their accesses.
#define MESSAGE(thread) (2 * (thread))
#define FLAG(thread)    (2 * (thread) + 1)

#if defined(THROUGH_BUFFER)
#define STORAGE  gl_StorageSemanticsBuffer
#define WORD(at) buffer_words[at]
#elif defined(THROUGH_POINTER)
#define STORAGE  gl_StorageSemanticsBuffer
#define WORD(at) pointer.words[at]
#elif defined(THROUGH_SHARED)
#define STORAGE  gl_StorageSemanticsShared
#define WORD(at) shared_words[(at) % (2 * GROUP_SIZE)]
#endif

#define RELEASE (gl_SemanticsRelease | gl_SemanticsMakeAvailable)
#define ACQUIRE (gl_SemanticsAcquire | gl_SemanticsMakeVisible)
#define BOTH    (gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible)

#ifdef THROUGH_IMAGE
#define STORAGE          gl_StorageSemanticsImage
#define TEXEL(at)        image_words, ivec2((at) % 64, (at) / 64)
#define STORE(at, value) imageStore(TEXEL(at), uvec4(value))
#define LOAD(at)         imageLoad(TEXEL(at)).x
#define RAISE(at, order) imageAtomicStore(TEXEL(at), 1u, SCOPE, order)
#define POLL(at, order)  imageAtomicLoad(TEXEL(at), SCOPE, order)
#else
#define STORE(at, value) WORD(at) = (value)
#define LOAD(at)         WORD(at)
#define RAISE(at, order) atomicStore(WORD(at), 1u, SCOPE, order)
#define POLL(at, order)  atomicLoad(WORD(at), SCOPE, order)
#endif

#define RELEASING STORAGE, RELEASE
#define ACQUIRING STORAGE, ACQUIRE
#define RELAXED   gl_StorageSemanticsNone, gl_SemanticsRelaxed

uint message_of(uint thread)
{
   return thread * 2654435761u + 1;
}

// As far away as the scope reaches: in the subgroup, the workgroup or the dispatch.
uint partner_of(uint thread)
{
   uint reach = SCOPE == gl_ScopeSubgroup    ? gl_SubgroupSize
                : SCOPE == gl_ScopeWorkgroup ? GROUP_SIZE
                                             : GROUP_SIZE * gl_NumWorkGroups.x;
   return thread ^ (reach - 1);
}

void main()
{
   uint thread = gl_GlobalInvocationID.x, partner = partner_of(thread);
   bool ready = true;

#ifdef THROUGH_SHARED
   STORE(MESSAGE(thread), 0);
   STORE(FLAG(thread), 0);
   controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, STORAGE, BOTH);
#endif

#ifndef BY_READING_DISPATCH
   STORE(MESSAGE(thread), message_of(thread));
#endif

#if defined(BY_ATOMICS)
   RAISE(FLAG(thread), RELEASING);
   ready = POLL(FLAG(partner), ACQUIRING) == 1;
#elif defined(BY_FENCES)
   memoryBarrier(SCOPE, STORAGE, RELEASE);
   RAISE(FLAG(thread), RELAXED);
   ready = POLL(FLAG(partner), RELAXED) == 1;
   memoryBarrier(SCOPE, STORAGE, ACQUIRE);
#elif defined(BY_BARRIER)
   controlBarrier(SCOPE, SCOPE, STORAGE, BOTH);
#endif

#ifndef BY_WRITING_DISPATCH
   verdicts[thread] = !ready                                           ? TOO_EARLY
                      : LOAD(MESSAGE(partner)) == message_of(partner) ? FRESH
                                                                      : STALE;
#endif
}
