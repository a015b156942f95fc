# SPDX-License-Identifier: MIT

commands += executable('valkc', ['main.c', 'request.c'], dependencies : dep_valk, install : true)
