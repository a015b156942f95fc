# SPDX-License-Identifier: MIT

model_files += files('access_log.c')
