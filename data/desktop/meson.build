share = get_option('datadir')

install_data('org.passlens.Passlens.desktop', install_dir: share / 'applications')
install_data('org.passlens.Passlens.metainfo.xml', install_dir: share / 'metainfo')
install_data('org.passlens.Passlens.xml', install_dir: share / 'mime/packages')
install_data('../icons/org.passlens.Passlens.svg', install_dir: share / 'icons/hicolor/scalable/apps')
install_data('completion.bash', rename: 'passlens', install_dir: share / 'bash-completion/completions')
install_man(configure_file(input: 'passlens.1', output: 'passlens.1', configuration: {'VERSION': meson.project_version()}))
