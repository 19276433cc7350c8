plugins = [shared_module('example', '../../../data/plugin/example.c', name_prefix: '', dependencies: passlens_public, build_by_default: false)]
plugins += shared_module('supported', 'supported-plugin.c', name_prefix: '', dependencies: passlens_public, build_by_default: false)
foreach name, flags : {'no-entry': [], 'old-version': '-DOLD_VERSION'}
  plugins += shared_module(name, 'bad-plugin.c', name_prefix: '', c_args: flags, build_by_default: false)
endforeach

tests += {
  'edits': {'sources': files('edits.c')},
  'explain': {'sources': files('explain.c')},
  'groups': {'sources': files('groups.c')},
  'growth': {'sources': files('growth.c')},
  'notation-rules': {'sources': files('notation-rules.c')},
  'pins': {'sources': files('pins.c')},
  'plugins': {'sources': files('plugins.c'), 'depends': plugins},
  'rules': {'sources': files('rules.c')},
  'session': {'sources': files('session.c')},
}
