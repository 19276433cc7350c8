# pip reads this without building anything. A test holds it to the version in meson.build.
VERSION = "0.2.0"
