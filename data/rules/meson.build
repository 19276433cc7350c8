foreach rules : ['examples.rules', 'sub-neg.json', 'unsound.json']
  data_files += fs.copyfile(rules, install: true, install_dir: data_dir / 'rules')
endforeach
