<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.passlens.Passlens</id>
  <name>Passlens</name>
  <summary>Debug neural-network graph optimisers</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Passlens draws an ONNX model and steps through optimisation passes one rewrite at a time. It says why a pass did
      or did not fire, checks that the numbers held, and exports the optimised model and its diagrams.
    </p>
  </description>
  <launchable type="desktop-id">org.passlens.Passlens.desktop</launchable>
  <provides>
    <binary>passlens</binary>
    <binary>passlens-gui</binary>
    <mediatype>application/x-onnx</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2026-12-31"/>
    <release version="0.1.0" date="2026-12-31"/>
  </releases>
</component>
