# SPDX-License-Identifier: MIT

entrypoints = custom_target(
  'valk_entrypoints',
  output : ['valk_entrypoints.h', 'valk_entrypoints.c'],
  command : [
    python, mesa.get_variable('vk_entrypoints_gen'),
    '--xml', mesa.get_variable('vk_api_xml'),
    '--proto', '--weak', '--prefix', 'valk', '--beta', 'false',
    '--out-h', '@OUTPUT0@', '--out-c', '@OUTPUT1@',
  ],
)

driver_files = files(
  'device.c',
  'instance.c',
  'physical_device.c',
  'wsi.c',
)

compile_glsl = [
  find_program('glslangValidator'),
  '-I' + meson.project_build_root(),
  '--quiet', '--target-env', 'vulkan1.2', '-g0',
]

subdir('cmd')
subdir('draw')
subdir('geometry')
subdir('meta')
subdir('offer')
subdir('pass')
subdir('queue')
subdir('rays')
subdir('resource')
subdir('shader')

version = meson.project_version().split('.')

driver = shared_library(
  'vulkan_valk',
  driver_files,
  entrypoints,
  c_args : [
    '-DVALK_MAJOR=' + version[0],
    '-DVALK_MINOR=' + version[1],
    '-DVALK_PATCH=' + version[2],
  ],
  dependencies : [
    dep_compiler,
    dep_jobs,
    dep_file_lock,
    dep_serialized_nir,
    mesa.get_variable('idep_vulkan_runtime'),
    mesa.get_variable('idep_vulkan_util'),
    mesa.get_variable('idep_vulkan_wsi'),
  ],
  link_args : [
    '-Wl,--wrap=vk_spirv_to_nir,--wrap=vk_spirv_version',
    '-Wl,--wrap=radix_sort_vk_get_memory_requirements',
    '-Wl,--build-id=sha1,--gc-sections,-Bsymbolic',

    # Mesa never frees what it learns of the CPU, which would leak each time the driver is unloaded.
    '-Wl,-z,nodelete',
    mesa.get_variable('vulkan_icd_link_args'),
  ],

  # The runtime's only C++ is never called, and loading libstdc++ takes longer than the driver.
  link_language : get_option('b_sanitize') == 'none' ? 'c' : 'cpp',
  install : true,
)
products += driver

configure_file(
  input : 'valk_icd.json.in',
  output : 'valk_icd.json',
  configuration : {'FOLDER' : '.'},
)
configure_file(
  input : 'valk_icd.json.in',
  output : manifest_name,
  configuration : {'FOLDER' : prefix_from['manifest'] / get_option('libdir')},
  install_dir : manifest_dir,
)
