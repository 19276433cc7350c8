foreach name, needs : {'chain': [], 'diagram': pangocairo, 'layers': [], 'subgraph': [], 'verify': []}
  tools += executable('bench-' + name, name + '.c', dependencies: [passlens, needs], build_by_default: false)
endforeach
