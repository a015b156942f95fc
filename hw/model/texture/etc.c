/* SPDX-License-Identifier: MIT */
/* Mesa's ETC2 decoder. Meson lets no project name a subproject's file as a source of its own. */

#include "main/texcompress_etc.c" /* NOLINT(bugprone-suspicious-include) */
