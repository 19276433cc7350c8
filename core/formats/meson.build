library_deps += dependency('libprotobuf-c', include_type: 'system')
library_deps += dependency('minizip', include_type: 'system')

library_sources += custom_target(
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

library_sources += files(
  'declarations.c',
  'encoder.c',
  'export-plan.c',
  'file.c',
  'foreign.c',
  'given-files.c',
  'json-attr.c',
  'json-parse.c',
  'json-printer.c',
  'json-read.c',
  'json-tensor.c',
  'json-type.c',
  'json-write.c',
  'json.c',
  'limits.c',
  'notation.c',
  'npy.c',
  'npz.c',
  'onnx-carry.c',
  'onnx-mentions.c',
  'onnx-read.c',
  'onnx-save.c',
  'onnx-tensor.c',
  'onnx-type.c',
  'onnx-write.c',
  'output.c',
  'properties.c',
  'runtime-profile.c',
  'source.c',
  'weights.c',
  'wire.c',
)
