tests += {
  'onnxruntime-operators': {'sources': files('operators.c', '../nn/mutations.c', '../harness.c')},
}
