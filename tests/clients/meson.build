# SPDX-License-Identifier: MIT

foreach name : ['conformance_version', 'hold_frame']
  test_programs += shared_module(
    name,
    [name + '.c', 'layer.c'],
    dependencies : dependency('vulkan').partial_dependency(includes : true, compile_args : true),
  )
  configure_file(input : 'layer.json.in', output : name + '.json', configuration : {'name' : name})
endforeach
