<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <icon name="org.passlens.Passlens"/>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="text/x-passlens-graph">
    <comment>Graph in the short notation</comment>
    <sub-class-of type="text/plain"/>
    <icon name="org.passlens.Passlens"/>
    <glob pattern="*.graph"/>
  </mime-type>
</mime-info>
