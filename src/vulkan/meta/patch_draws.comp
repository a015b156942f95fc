// Gives each of a row of Malloc Vertex jobs its indirect command. The offsets are Mesa's v9.xml's.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"

const uint TYPE_OFFSET = 16, VERTEX_OFFSET_OFFSET = 36, COUNTS_OFFSET = 44, INDICES_OFFSET = 120;
const uint8_t NULL_JOB = uint8_t(1 << 1);

layout(local_size_x = 16) in;

layout(push_constant) uniform Arguments {
   uint jobs, job_stride;

   // The row is for `count` commands from number `first`. A word at count_address may end it early.
   uint commands, stride, first, count, count_address;

   // The size of an index is 0 if the draws have none.
   uint indices, index_capacity, index_size;

   // For a draw that starts beyond its buffer.
   uint zeros, zero_capacity;

   // Where a job's vertex shader reads these, from the job's start, or 0.
   uint base_vertex, base_instance;
};

// Returns whether there is anything to draw.
bool patch_job(uint job, uint command)
{
   uvec4 words = AT(Bytes16, command);
   uvec2 counts = words.xy;
   uint vertex_offset = words.z, first_instance = words.w;

   if (index_size != 0) {
      bool is_inside = words.z < index_capacity;
      counts.x = min(counts.x, is_inside ? index_capacity - words.z : zero_capacity);
      vertex_offset = words.w;
      first_instance = AT(Bytes4, command + 16);
      AT(Bytes4, job + INDICES_OFFSET) = is_inside ? indices + words.z * index_size : zeros;
   }

   AT(Bytes4, job + VERTEX_OFFSET_OFFSET) = vertex_offset;
   AT(Bytes8, job + COUNTS_OFFSET) = counts;
   if (base_vertex != 0)
      AT(Bytes4, job + base_vertex) = vertex_offset;
   if (base_instance != 0)
      AT(Bytes4, job + base_instance) = first_instance;
   return counts.x != 0 && counts.y != 0;
}

void main()
{
   if (gl_GlobalInvocationID.x >= count)
      return;

   uint job = jobs + gl_GlobalInvocationID.x * job_stride;
   uint number = first + gl_GlobalInvocationID.x;
   bool is_wanted = count_address == 0 || number < AT(Bytes4, count_address);
   if (!is_wanted || !patch_job(job, commands + number * stride))
      AT(Bytes1, job + TYPE_OFFSET) = NULL_JOB;
}
