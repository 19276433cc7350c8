foreach name : ['declarations', 'export', 'files', 'info', 'json', 'onnx', 'tensors']
  tests += {'formats-' + name: {'sources': files(name + '.c', 'proto.c')}}
endforeach
