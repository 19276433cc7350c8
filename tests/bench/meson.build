foreach name, needs : {'diagram': pangocairo, 'layers': [], 'subgraph': [], 'verify': []}
  executable('bench-' + name, name + '.c', dependencies: [passlens, needs], build_by_default: false)
endforeach
