foreach name : ['disputes', 'elementwise', 'indexing', 'movement', 'narrow', 'reduce', 'soundness', 'subgraph']
  tests += {'tensor-' + name: {'sources': files(name + '.c', '../harness.c')}}
endforeach
