tests += {'fuzz-cases': {'sources': files('replay.c', 'targets.c')}}

tools += executable('seeds', 'seeds.c', dependencies: passlens, build_by_default: false)
if cc.get_id() == 'clang'
  executable('fuzzer', 'fuzzer.c', 'targets.c', dependencies: passlens, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif
