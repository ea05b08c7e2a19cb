// Writes protocol/settings/catalogue/*.inc from the ConfigDefs in Kafka's jars. From the project's root:
//
//   java tests/protocol/settings/catalogue/WriteCatalogue.java 0.10=FOLDER 0.11=FOLDER ... 4.4=FOLDER
//
// Each folder holds the jars of a broker of that line's last release. Name every line, oldest first.
import java.io.File;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class WriteCatalogue {
  static final String KAFKA = "org.apache.kafka.";
  static final Pattern RANGE = Pattern.compile("\\[(-?\\d+)?,?\\.\\.\\.,?(-?\\d+)?\\](?: or (-?\\d+))?");
  static final Pattern CHOICES = Pattern.compile("\\[([\\w, ]+)\\]");

  // What holds of one setting, from one line up to another.
  static class Row {
    String facts, added, removed = "99, 0";
  }

  static ClassLoader jars;

  // The first static member, or member of a Scala object, that has one of these names.
  static Object member(List<String> classes, String... names) throws Exception {
    for (String className : classes) {
      Class<?> owner;
      try {
        owner = Class.forName(className, true, jars);
      } catch (ClassNotFoundException absent) {
        continue;
      }
      for (Field field : owner.getDeclaredFields()) {
        if (Arrays.stream(names).noneMatch(
                name -> field.getName().equals(name) || field.getName().endsWith("$" + name)))
          continue;
        field.setAccessible(true);
        return field.get(className.endsWith("$") ? owner.getField("MODULE$").get(null) : null);
      }
    }
    return null;
  }

  static Object field(Object owner, String name) throws Exception {
    try {
      return owner.getClass().getField(name).get(owner);
    } catch (NoSuchFieldException absent) {
      return null;
    }
  }

  @SuppressWarnings("unchecked")
  static Map<String, Object> keysOf(Object configDef) throws Exception {
    return configDef == null ? Map.of()
                             : (Map<String, Object>) configDef.getClass().getMethod("configKeys").invoke(configDef);
  }

  static Set<String> words(Object collection) {
    return new HashSet<>(Arrays.asList(String.valueOf(collection).split("[^\\w.]+")));
  }

  static String allowed(Object validator) {
    String text = String.valueOf(validator);
    Matcher range = RANGE.matcher(text), choices = CHOICES.matcher(text);
    if (choices.matches()) return choices.group(1).replace(", ", "|");
    if (!range.matches()) return "";
    return Objects.toString(range.group(1), "") + ".." + Objects.toString(range.group(2), "")
        + (range.group(3) == null ? "" : "|" + range.group(3));
  }

  static String facts(Object key, boolean isDynamic, String counterpart) throws Exception {
    Object value = field(key, "defaultValue");
    boolean hasDefault = value != null && (Boolean) key.getClass().getMethod("hasDefault").invoke(key);
    String type = switch (field(key, "type").toString()) {
      case "BOOLEAN" -> "flag";
      case "STRING" -> "text";
      case "INT" -> "int32";
      case "SHORT" -> "int16";
      case "LONG" -> "int64";
      case "DOUBLE" -> "fraction";
      case "CLASS" -> "class_name";
      default -> field(key, "type").toString().toLowerCase(Locale.ROOT);
    };
    String text = !hasDefault             ? null
        : value instanceof List<?> items  ? String.join(",", items.stream().map(Object::toString).toList())
        : value instanceof Class<?> named ? named.getName()
                                          : value.toString();
    List<String> traits = new ArrayList<>();
    if (isDynamic) traits.add("dynamic");
    if (Boolean.TRUE.equals(field(key, "internalConfig"))) traits.add("unlisted");
    // Only a value that can be set while a cluster runs is ever checked.
    String allowed = isDynamic ? allowed(field(key, "validator")) : "";
    List<String> parts = new ArrayList<>(List.of(type, traits.isEmpty() ? "0" : String.join(" | ", traits),
        text == null ? "{}" : '"' + text + '"', '"' + allowed + '"', '"' + counterpart + '"'));
    while (parts.size() > 3 && parts.get(parts.size() - 1).equals("\"\"")) parts.remove(parts.size() - 1);
    return String.join(", ", parts);
  }

  static Object quotaDefinitions() throws Exception {
    for (String owner : List.of("QuotaConfig", "QuotaConfigs")) {
      try {
        return Class.forName(KAFKA + "server.config." + owner, true, jars).getMethod("brokerQuotaConfigs").invoke(null);
      } catch (ClassNotFoundException | NoSuchMethodException absent) {
        continue;
      }
    }
    return member(List.of("kafka.server.DynamicConfig$Broker$"), "brokerConfigDef");
  }

  static Map<String, String> brokerFacts() throws Exception {
    Set<String> dynamic =
        words(member(List.of(KAFKA + "server.config.DynamicBrokerConfig", "kafka.server.DynamicBrokerConfig$"),
            "ALL_DYNAMIC_CONFIGS", "AllDynamicConfigs"));
    Map<String, String> facts = new TreeMap<>();
    for (var key : keysOf(member(List.of("kafka.server.KafkaConfig$", KAFKA + "server.config.AbstractKafkaConfig"),
                              "configDef", "CONFIG_DEF"))
             .entrySet())
      facts.put(key.getKey(), facts(key.getValue(), dynamic.contains(key.getKey()), ""));
    // No broker's file can state these.
    for (String name : keysOf(quotaDefinitions()).keySet())
      facts.putIfAbsent(name, "int64, unlisted | quota, {}, \"0..\"");
    return facts;
  }

  static Map<String, String> topicFacts() throws Exception {
    List<String> owners = List.of("kafka.log.LogConfig$", KAFKA + "storage.internals.log.LogConfig");
    Object synonyms = member(List.of(KAFKA + "server.config.ServerTopicConfigSynonyms", owners.get(0)),
        "TOPIC_CONFIG_SYNONYMS", "TopicConfigSynonyms");
    Map<String, String> counterparts = new HashMap<>();
    for (Matcher pair = Pattern.compile("([\\w.]+)(?:=| -> )([\\w.]+)").matcher(String.valueOf(synonyms)); pair.find();)
      counterparts.put(pair.group(1), pair.group(2));
    Map<String, String> facts = new TreeMap<>();
    for (var key : keysOf(member(owners, "configDef", "CONFIG")).entrySet())
      facts.put(key.getKey(), facts(key.getValue(), true, counterparts.getOrDefault(key.getKey(), "")));
    return facts;
  }

  static Map<String, String> groupFacts(Set<String> ofBroker) throws Exception {
    Map<String, String> facts = new TreeMap<>();
    for (var key :
        keysOf(member(List.of(KAFKA + "coordinator.group.GroupConfig"), "CONFIG", "CONFIG_DEF")).entrySet()) {
      String counterpart = "group." + key.getKey();
      facts.put(key.getKey(), facts(key.getValue(), true, ofBroker.contains(counterpart) ? counterpart : ""));
    }
    return facts;
  }

  static void extend(Map<String, List<Row>> table, Map<String, String> facts, String line) {
    facts.keySet().forEach(name -> table.putIfAbsent(name, new ArrayList<>()));
    table.forEach((name, rows) -> {
      Row last =
          rows.isEmpty() || !rows.get(rows.size() - 1).removed.equals("99, 0") ? null : rows.get(rows.size() - 1);
      if (last != null && last.facts.equals(facts.get(name))) return;
      if (last != null) last.removed = line;
      if (!facts.containsKey(name)) return;
      Row row = new Row();
      row.facts = facts.get(name);
      row.added = line;
      rows.add(row);
    });
  }

  static void write(String scope, Map<String, List<Row>> table) throws Exception {
    StringBuilder out = new StringBuilder("// Written by tests/protocol/settings/catalogue/WriteCatalogue.java.\n");
    table.forEach((name, rows)
                      -> rows.forEach(row
                          -> out.append("{\"%s\", {%s, 0}, {%s, 0}, %s},\n".formatted(
                              name, row.added, row.removed, row.facts))));
    Files.writeString(Path.of("protocol/settings/catalogue", scope + ".inc"), out);
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, List<Row>> broker = new TreeMap<>(), topic = new TreeMap<>(), group = new TreeMap<>();
    for (String argument : arguments) {
      String line = argument.split("=")[0].replace(".", ", ");
      List<URL> urls = new ArrayList<>();
      for (File jar : new File(argument.split("=")[1]).listFiles()) urls.add(jar.toURI().toURL());
      jars = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
      Thread.currentThread().setContextClassLoader(jars);
      Map<String, String> ofBroker = brokerFacts(), ofTopic = topicFacts(), ofGroup = groupFacts(ofBroker.keySet());
      System.out.printf("%s: %d of brokers (%d dynamic), %d of topics, %d of groups%n", argument.split("=")[0],
          ofBroker.size(), ofBroker.values().stream().filter(facts -> facts.contains("dynamic")).count(),
          ofTopic.size(), ofGroup.size());
      extend(broker, ofBroker, line);
      extend(topic, ofTopic, line);
      extend(group, ofGroup, line);
    }
    write("broker", broker);
    write("topic", topic);
    write("group", group);
  }
}
