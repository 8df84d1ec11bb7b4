<?xml version="1.0" encoding="UTF-8"?>
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <mirrors>
    <!-- The peers' POMs declare repositories of their own. This keeps Maven from asking them. -->
    <mirror>
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:no-repository</url>
    </mirror>
  </mirrors>
</settings>
