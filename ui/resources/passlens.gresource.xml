<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/passlens/Passlens">
    <file>near-miss-panel.ui</file>
    <file>cost-panel.ui</file>
    <file>tint-card.ui</file>
    <file>edit-bar.ui</file>
    <file>inspector.ui</file>
    <file>keys.ui</file>
    <file>lesson-panel.ui</file>
    <file>list-cell.ui</file>
    <file>pass-help.ui</file>
    <file>pass-row.ui</file>
    <file>passes-panel.ui</file>
    <file>search-bar.ui</file>
    <file>stage.ui</file>
    <file>tensor-view.ui</file>
    <file>tensor-window.ui</file>
    <file>editor.ui</file>
    <file>text-pane.ui</file>
    <file>languages/passlens-graph.lang</file>
    <file>languages/passlens-rules.lang</file>
    <file>timeline-panel.ui</file>
    <file>transport.ui</file>
    <file>verdict-row.ui</file>
    <file>welcome.ui</file>
    <file>window.ui</file>
    <file>style.css</file>
    <file alias="icons/scalable/apps/org.passlens.Passlens.svg">org.passlens.Passlens.svg</file>
  </gresource>
</gresources>
