// SPDX-License-Identifier: MIT

// A rose window: each pixel takes the colour of the nearest pane, with lead where two panes meet.
// It uses all five memory modes, and only integers, so window.c can repeat it bit for bit.

#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 16, local_size_y = 8) in;

// window.h mirrors the structures and blocks below.
const int MAX_PANES = 192;
const int GLASS_COUNT = 8;

struct Pane {
   int x, y, glass;
};

// Global: rings of panes, in a list linked by pointers.
layout(buffer_reference) buffer Ring;
layout(buffer_reference, buffer_reference_align = 8, std430) readonly buffer Ring {
   Ring next;
   int count;
   Pane panes[];
};

// Push constants.
layout(push_constant) uniform View {
   Ring first_ring;
   int ring_count;
   int size;
   ivec2 sun;
} view;

// Uniform buffer.
layout(binding = 0, std140) uniform Palette {
   ivec4 glass[GLASS_COUNT];
} palette;

// Storage buffer.
layout(binding = 1, std430) writeonly buffer Picture {
   uint pixels[];
} picture;

// Shared: the workgroup walks the list once, for all of its pixels.
shared Pane panes[MAX_PANES];

int gather_panes()
{
   int total = 0;
   Ring ring = view.first_ring;
   for (int i = 0; i < view.ring_count; i++, ring = ring.next) {
      if (gl_LocalInvocationIndex < ring.count)
         panes[total + gl_LocalInvocationIndex] = ring.panes[gl_LocalInvocationIndex];
      total += ring.count;
   }
   barrier();
   return total;
}

int squared_distance(ivec2 a, ivec2 b)
{
   return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

ivec2 centre(int pane)
{
   return ivec2(panes[pane].x, panes[pane].y);
}

void main()
{
   int pane_count = gather_panes();
   ivec2 at = ivec2(gl_GlobalInvocationID.xy);

   // A key holds a distance above a pane's index, so that min() orders both.
   int nearest = 0x7fffffff, second = 0x7fffffff;
   for (int i = 0; i < pane_count; i++) {
      int key = squared_distance(at, centre(i)) << 8 | i;
      second = min(second, max(nearest, key));
      nearest = min(nearest, key);
   }

   // The squared distance to the line halfway between the two panes, in sixteenths.
   int gap = min((second >> 8) - (nearest >> 8), 8192);
   int from_lead = 4 * gap * gap / squared_distance(centre(nearest & 255), centre(second & 255));
   int clear = clamp(4 * (from_lead - 16), 0, 256) * (192 + min(from_lead / 24, 64)) >> 8;
   int light = max(340 - 400 * squared_distance(at, view.sun) / (view.size * view.size), 96);

   ivec3 colour = min(palette.glass[panes[nearest & 255].glass].rgb * clear * light >> 16, 255);
   picture.pixels[at.y * view.size + at.x] = colour.r | colour.g << 8 | colour.b << 16 | 0xff000000u;
}
