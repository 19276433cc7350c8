foreach sample : ['bert.onnx', 'lstm.onnx', 'resnet50.onnx', 'shufflenet_v2.onnx']
  data_files += fs.copyfile(sample, install: true, install_dir: data_dir / 'samples')
endforeach
subdir('precision')
