/* SPDX-License-Identifier: MIT */
/* Ending a job early, as hardware would (a fault) or where hardware might get lucky (a trap).
 *
 * Neither returns: the worker unwinds to the frame, the job's header gets the status, the rest of
 * the chain is dropped and one line goes to stderr, naming the rule, the job and the instruction.
 * So hold no lock across a call that may fault, and take temporary memory from model_job_alloc().
 *
 * A rule is a string literal in lower case with hyphens, such as "missing-wait". Tests expect it by
 * name, and docs/model-traps.md has a row for each.
 */

#pragma once

#include "hw/model/context.h"

/* Exception codes, from enum drm_panfrost_exception_type in Linux's panfrost_device.h. */
enum model_status {
   MODEL_STATUS_NOT_STARTED = 0x00,
   MODEL_STATUS_DONE = 0x01,
   MODEL_STATUS_TERMINATED = 0x04,
   MODEL_STATUS_JOB_CONFIG_FAULT = 0x40,
   MODEL_STATUS_JOB_READ_FAULT = 0x42,
   MODEL_STATUS_JOB_WRITE_FAULT = 0x43,
   MODEL_STATUS_JOB_BUS_FAULT = 0x48,
   MODEL_STATUS_INSTR_INVALID_PC = 0x50,
   MODEL_STATUS_INSTR_INVALID_ENC = 0x51,
   MODEL_STATUS_INSTR_TYPE_MISMATCH = 0x52,
   MODEL_STATUS_INSTR_OPERAND_FAULT = 0x53,
   MODEL_STATUS_INSTR_TLS_FAULT = 0x54,
   MODEL_STATUS_INSTR_BARRIER_FAULT = 0x55,
   MODEL_STATUS_INSTR_ALIGN_FAULT = 0x56,
   MODEL_STATUS_DATA_INVALID_FAULT = 0x58,
   MODEL_STATUS_TILE_RANGE_FAULT = 0x59,
   MODEL_STATUS_ADDR_RANGE_FAULT = 0x5a,
   MODEL_STATUS_OUT_OF_MEMORY = 0x60,

   /* Hardware's UNKNOWN, which the model gives to a job that it ended out of strictness. */
   MODEL_STATUS_TRAP = 0x7f,
};

/* `address` goes to the header's Fault Pointer. The message is a clause with no full stop. */
_Noreturn void model_fault_at(struct model_context *ctx, enum model_status status, uint64_t address,
                              const char *rule, const char *format, ...) PRINTFLIKE(5, 6);

#define model_fault(ctx, status, rule, ...) model_fault_at(ctx, status, 0, rule, __VA_ARGS__)
#define model_trap(ctx, rule, ...)          model_fault(ctx, MODEL_STATUS_TRAP, rule, __VA_ARGS__)
