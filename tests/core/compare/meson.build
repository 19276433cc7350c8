foreach name : ['compare', 'diff', 'extract', 'verification']
  tests += {name: {'sources': files(name + '.c', 'models.c')}}
endforeach
tests += {'layers': {'sources': files('layers.c')}}
