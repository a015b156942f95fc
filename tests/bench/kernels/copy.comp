// SPDX-License-Identifier: MIT

// Copies records, one a thread, with a stride loop for whatever the grid does not cover.

layout(local_size_x = 64) in;

struct Record {
   uint key, owner, flags, value;
};

PARAMETERS { uint count; } p;
layout(std430, binding = 0) readonly restrict buffer Source { Record source[]; };
layout(std430, binding = 1) writeonly restrict buffer Result { Record result[]; };

void main()
{
   for (uint i = gl_GlobalInvocationID.x; i < p.count; i += gl_NumWorkGroups.x * 64u)
      result[i] = source[i];
}
