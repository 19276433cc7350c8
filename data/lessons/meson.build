foreach file : [
  '01-dead-code.lesson.json',
  '02-constant-folding.lesson.json',
  '03-control-edges.lesson.json',
  '04-shapes.lesson.json',
  '05-batch-norm.lesson.json',
  '06-order.lesson.json',
  '07-subgraphs.lesson.json',
  '08-floating-point.lesson.json',
  '09-attention.lesson.json',
  'algebra.rules.json',
]
  data_files += fs.copyfile(file, install: true, install_dir: data_dir / 'lessons')
endforeach
