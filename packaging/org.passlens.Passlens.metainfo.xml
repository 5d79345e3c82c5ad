<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.passlens.Passlens</id>
  <name>Passlens</name>
  <summary>Step through the optimisation of TFLite and TOSA models</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Passlens opens a .tflite or TOSA model and draws it. Each optimisation pass is a step with a diff of the graph,
      and with estimates of cycles and memory on Arm Ethos-U and TFLite Micro. Any step can be exported.
    </p>
  </description>
  <launchable type="desktop-id">passlens.desktop</launchable>
  <provides>
    <binary>passlens</binary>
    <mediatype>application/x-tflite</mediatype>
    <mediatype>application/x-tosa</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
