foreach name, needs : {'chain': [], 'diagram': pangocairo, 'faults': [], 'layers': [], 'subgraph': [], 'verify': []}
  tools += executable('bench-' + name, name + '.c', dependencies: [passlens, needs], build_by_default: false)
endforeach
tools += executable('bench-wide', 'wide.c', '../support/wide.c', dependencies: passlens, build_by_default: false)
