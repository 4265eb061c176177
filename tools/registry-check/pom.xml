<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>headrace</groupId>
  <artifactId>registry-check</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.nifi.registry</groupId>
      <artifactId>nifi-registry-client</artifactId>
      <version>2.3.0</version>
    </dependency>
  </dependencies>
</project>
