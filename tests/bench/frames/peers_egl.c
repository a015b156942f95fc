/* SPDX-License-Identifier: MIT */
/* An empty library to link against, with the name under which the peer's EGL is found later. */
