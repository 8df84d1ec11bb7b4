<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Fault tests make the embedded brokers and their clients complain at length. -->
  <logger name="kafka" level="OFF"/>
  <logger name="org.apache.kafka" level="OFF"/>
  <logger name="state.change.logger" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
