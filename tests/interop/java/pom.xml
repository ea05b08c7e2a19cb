<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names jars. Each profile is one class path, which harness/components.py copies to a folder of its own. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>klamm</groupId>
  <artifactId>interop</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>2.0.17</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>2.0.17</version></dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>kafka</id>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>4.2.1</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId><version>4.2.1</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-streams</artifactId><version>4.2.1</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-runtime</artifactId><version>4.2.1</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-file</artifactId><version>4.2.0</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-mirror-client</artifactId><version>4.2.0</version></dependency>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-mirror</artifactId><version>4.2.1</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>clients-1.1.1</id>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>1.1.1</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>clients-2.8.2</id>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>2.8.2</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>clients-4.2.1</id>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>4.2.1</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>spring</id>
      <dependencies>
        <dependency><groupId>org.springframework.kafka</groupId><artifactId>spring-kafka</artifactId><version>4.0.9</version></dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
    </plugins>
  </build>
</project>
