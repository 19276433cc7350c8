foreach name : ['declarations', 'deferred', 'export', 'files', 'info', 'json', 'notation', 'onnx', 'tensors']
  tests += {'formats-' + name: {'sources': files(name + '.c', 'proto.c')}}
endforeach
