# OpenBLAS is loaded on first use, so it is not linked: a program that is linked to it tells the name to load.
openblas = dependency('openblas', include_type: 'system')
openblas_soname = cc.run(
  '''#define _GNU_SOURCE
     #include <cblas.h>
     #include <dlfcn.h>
     #include <stdio.h>
     #include <string.h>
     int main (void) {
       Dl_info found;
       return !dladdr (openblas_get_config (), &found) || fputs (basename (found.dli_fname), stdout) < 0;
     }''',
  dependencies: openblas,
  name: 'the name of OpenBLAS',
).stdout()
assert(openblas_soname.contains('.so'), 'OpenBLAS must be a shared library')
configure_file(output: 'config.h', configuration: {'PL_OPENBLAS_SONAME': '"@0@"'.format(openblas_soname)})

library_deps += openblas.partial_dependency(compile_args: true, includes: true)
library_sources += files(
  'attention.c',
  'blas.c',
  'convolution.c',
  'deformable.c',
  'detection.c',
  'einsum.c',
  'filters.c',
  'fourier.c',
  'grid.c',
  'loss.c',
  'matrix.c',
  'normalization.c',
  'pooling.c',
  'product.c',
  'quantization.c',
  'quantized-products.c',
  'recurrent.c',
  'register.c',
  'resize.c',
  'rows.c',
  'rules.c',
  'sample.c',
  'softmax.c',
  'transposed.c',
  'window.c',
  'work.c',
)
