# SPDX-License-Identifier: MIT

test_programs += executable('check_sample', 'check_sample.c', dependencies : dep_check)
