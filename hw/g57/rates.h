/* SPDX-License-Identifier: MIT */

/* How fast the Mali-G57 works. Its units run side by side, so work takes as long as the busiest
 * one does.
 */

#pragma once

/* What one shader core does in a cycle, summed over threads: a warp's instruction counts 16 times.
 * From pan_model.c and va_gather_stats in Mesa 26. A 64-bit result counts twice.
 */
#define G57_FMA_RATE 32
#define G57_CVT_RATE 32
#define G57_SFU_RATE 8

/* Interpolated channels of 16 bits. One of 32 bits counts twice. */
#define G57_VARYING_RATE 16

/* Bilinear samples. Trilinear and 3D filters take two, and anisotropic ones take more. */
#define G57_TEXTURE_RATE 4

#define G57_PIXEL_RATE 2

/* A core shades the picture in squares of this side, unless their colours take too much room. */
#define G57_TILE_SIDE_PX 16

/* The load/store unit takes a cycle for each cache line that a warp's message touches, and one for
 * each thread of an atomic (Arm's "Mali-G57 Performance Counter Reference"). Mesa's estimate, which
 * knows no addresses, is the worst case of a line for each thread.
 */
#define G57_LOAD_STORE_RATE 1
#define G57_CACHE_LINE_B    64

/* All cores share one tiler. Arm publishes no rate for it, so this is an assumption: a corner of a
 * triangle in each cycle.
 */
#define G57_TILER_CYCLES_PER_PRIMITIVE 3

/* The slowest G57 that Valk knows is the Allwinner A523's one core. The kernel logs its clock, and
 * an L2_FEATURES of 0x07110206: a cache of 128 KiB, behind a bus of 16 bytes.
 */
#define G57_SLOWEST_CLOCK_MHZ   432
#define G57_SMALLEST_L2_B       (128u << 10)
#define G57_SLOWEST_MEMORY_MB_S (16 * G57_SLOWEST_CLOCK_MHZ)

/* The kernel resets the GPU when one chain has run for this long (JOB_TIMEOUT_MS in
 * panfrost_job.c).
 */
#define G57_CHAIN_TIMEOUT_MS 500
