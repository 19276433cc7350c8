foreach name : ['compare', 'diff', 'extract', 'verification', 'watch']
  tests += {name: {'sources': files(name + '.c', 'models.c')}}
endforeach
tests += {'layers': {'sources': files('layers.c')}}
