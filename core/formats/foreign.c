#include "core/formats/foreign-private.h"

#include <string.h>

enum { ANYWHERE = -1, HEAD = 1024 };

/* The first that fits wins. */
static const struct {
  int offset;
  const char *mark, *kind;
} signs[] = {
  { 0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`" },
  { 4, "TFL3", "a TensorFlow Lite model; convert it to ONNX, for example with tf2onnx" },
  { 4, "ORTM", "an ONNX Runtime .ort model; open the .onnx file that it was made from" },
  { 4, "ET12", "an ExecuTorch program; export the model with torch.onnx.export" },
  { 0, "GGUF", "a GGUF file, which has weights but no graph; export the model to ONNX" },
  { 0, "\x89HDF", "an HDF5 file, such as Keras saves; convert the model to ONNX, for example with tf2onnx" },
  { 0, "\x93NUMPY", "a NumPy array" },
  { 0, "\x1f\x8b", "compressed with gzip; unpack it first" },
  { ANYWHERE, "data.pkl", "a PyTorch checkpoint; export the model with torch.onnx.export" },
  { 0, "\x80\x02\x8a\x0a\x6c\xfc", "a PyTorch checkpoint; export the model with torch.onnx.export" },
  { 0, "PK\x03\x04", "a ZIP archive, as PyTorch checkpoints, Keras models and .npz files are; unpack or convert it" },
  { 0, "\x80\x02", "a Python pickle; export the model to ONNX" },
  { 0, "\x80\x03", "a Python pickle; export the model to ONNX" },
  { 0, "\x80\x04", "a Python pickle; export the model to ONNX" },
  { 0, "\x80\x05", "a Python pickle; export the model to ONNX" },
  { 8, "{\"", "a safetensors file, which has weights but no graph; export the model to ONNX" },
  { ANYWHERE, "<net ", "an OpenVINO IR model; open the ONNX model that it was converted from" },
  { ANYWHERE, "<html", "a web page; download the file itself rather than the page about it" },
  { 0, "\x08\x01\x12", "a TensorFlow SavedModel; convert it to ONNX, for example with tf2onnx" },
  { ANYWHERE, "Placeholder", "a TensorFlow graph; convert it to ONNX, for example with tf2onnx" },
  { ANYWHERE, "\"producer_name\":", "ONNX in JSON form; save it in binary with onnx.save" },
  { ANYWHERE, "ir_version:", "ONNX in text form; save it in binary with onnx.save" },
};

const char *
pl_foreign_kind (PlSlice file)
{
  for (guint i = 0; i < G_N_ELEMENTS (signs) && file.len > 0; i++) {
    gsize length = strlen (signs[i].mark);
    if (signs[i].offset == ANYWHERE
            ? memmem (file.data, MIN (file.len, HEAD), signs[i].mark, length) != NULL
            : signs[i].offset + length <= file.len && memcmp (file.data + signs[i].offset, signs[i].mark, length) == 0)
      return signs[i].kind;
  }
  return NULL;
}
