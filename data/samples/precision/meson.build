foreach sample : ['cnn.onnx', 'cnn_qdq.onnx', 'mlp.onnx', 'mlp_f16.onnx']
  data_files += fs.copyfile(sample, install: true, install_dir: data_dir / 'samples/precision')
endforeach
