// Spring Boot: starts once for each folder that is named, and writes the settings of its Kafka clients to boot.json
// there. A folder has variables.json, system.json, and in `files` what the application finds where it is started.
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.kafka.KafkaConnectionDetails;
import org.springframework.boot.autoconfigure.kafka.KafkaProperties;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.binder.kafka.config.ExtendedBindingHandlerMappingsProviderConfiguration;
import org.springframework.cloud.stream.binder.kafka.properties.KafkaBinderConfigurationProperties;
import org.springframework.cloud.stream.binder.kafka.properties.KafkaExtendedBindingProperties;
import org.springframework.cloud.stream.binder.kafka.utils.BindingUtils;
import org.springframework.cloud.stream.config.BindingHandlerAdvise;
import org.springframework.cloud.stream.config.BindingServiceConfiguration;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.DefaultResourceLoader;

public class BootSettings {
  static final ObjectMapper JSON = new ObjectMapper();

  // Stands in for what a JVM of its own would be started with.
  record Launch(Map<String, Object> variables, Map<String, Object> system)
      implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
      var sources = event.getEnvironment().getPropertySources();
      sources.replace("systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", variables));
      sources.replace("systemProperties", new MapPropertySource("systemProperties", system));
    }

    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }

  public static void main(String[] folders) throws Exception {
    // A JVM cannot change its working folder, so the files come to it.
    File here = new File("").getAbsoluteFile();
    for (String folder : folders) {
      moveAll(new File(folder, "files"), here);
      Object result;
      try {
        result = start(folder, here);
      } catch (RuntimeException refusal) {
        result = Map.of("refused", refusal.toString());
      }
      moveAll(here, new File(folder, "files"));
      JSON.writeValue(new File(folder, "boot.json"), result);
    }
  }

  static void moveAll(File from, File to) throws Exception {
    for (File file : from.listFiles()) Files.move(file.toPath(), Path.of(to.getPath(), file.getName()));
  }

  static Map<String, Object> start(String folder, File here) throws Exception {
    File resources = new File(here, "src/main/resources");
    var loader = new URLClassLoader(new URL[] {(resources.exists() ? resources : here).toURI().toURL()});
    var application = new SpringApplication(new DefaultResourceLoader(loader), Object.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    application.setBannerMode(Banner.Mode.OFF);
    application.setRegisterShutdownHook(false);
    application.addListeners(new Launch(read(folder, "variables.json"), read(folder, "system.json")));
    try (ConfigurableApplicationContext context = application.run()) {
      return clientsOf(context);
    }
  }

  static Map<String, Object> read(String folder, String name) throws Exception {
    return JSON.readValue(new File(folder, name), new TypeReference<Map<String, Object>>() {});
  }

  static Map<String, Object> clientsOf(ConfigurableApplicationContext context) {
    Binder binder = Binder.get(context.getEnvironment());
    KafkaProperties kafka = binder.bindOrCreate("spring.kafka", KafkaProperties.class);
    BindHandler defaults = withDefaultBindings();
    var stream = new BindingServiceProperties();
    binder.bind("spring.cloud.stream", Bindable.ofInstance(stream), defaults);
    if (stream.getBindings().isEmpty()) {
      return Map.of(
          "producer", texts(kafka.buildProducerProperties()), "consumer", texts(kafka.buildConsumerProperties()));
    }

    var shared = new KafkaBinderConfigurationProperties(
        kafka, new StaticListableBeanFactory().getBeanProvider(KafkaConnectionDetails.class));
    binder.bind("spring.cloud.stream.kafka.binder", Bindable.ofInstance(shared));
    var own = new KafkaExtendedBindingProperties();
    own.setApplicationContext(context);
    binder.bind("spring.cloud.stream.kafka", Bindable.ofInstance(own), defaults);
    Map<String, Object> clients = new TreeMap<>();
    stream.getBindings().forEach((name, binding) -> {
      if (name.contains("-in-")) {
        var consumer = new ExtendedConsumerProperties<>(own.getExtendedConsumerProperties(name));
        clients.put(name, texts(BindingUtils.createConsumerConfigs(binding.getGroup() == null, "g", consumer, shared)));
      } else {
        var producer = new ExtendedProducerProperties<>(own.getExtendedProducerProperties(name));
        clients.put(name, texts(BindingUtils.createProducerConfigs(producer, shared)));
      }
    });
    return clients;
  }

  static BindHandler withDefaultBindings() {
    var kafkas =
        new ExtendedBindingHandlerMappingsProviderConfiguration().kafkaExtendedPropertiesDefaultMappingsProvider();
    BindingHandlerAdvise advice =
        new BindingServiceConfiguration().BindingHandlerAdvise(new BindingHandlerAdvise.MappingsProvider[] {kafkas});
    return advice.apply(BindHandler.DEFAULT);
  }

  static Map<String, String> texts(Map<String, Object> settings) {
    Map<String, String> texts = new TreeMap<>();
    settings.forEach((name, value) -> texts.put(name, String.valueOf(value)));
    return texts;
  }
}
