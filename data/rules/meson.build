foreach rules : ['composites.json', 'sub-neg.json', 'unsound.json']
  fs.copyfile(rules, install: true, install_dir: data_dir / 'rules')
endforeach
