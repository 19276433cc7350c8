foreach name : run_command('sh', '-c', 'cd "$0" && ls | sed -n "s/[.]c$//p"', meson.current_source_dir(), check: true).stdout().split()
  executable('bench-' + name, name + '.c', dependencies: [passlens, name == 'diagram' ? pangocairo : []], build_by_default: false)
endforeach
