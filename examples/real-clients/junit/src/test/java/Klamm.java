import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A fresh cluster for each test, judged when the test ends. `klamm` must be on the PATH. */
class Klamm implements BeforeEachCallback, AfterEachCallback {
  private static final Pattern UNMET = Pattern.compile("\"name\": *\"([^\"]+)\"[^}]*\"holds\": *false");
  private static final Pattern NO_PROBLEMS = Pattern.compile("\"problems\": *\\[\\s*]");

  private final Set<String> allowed = new HashSet<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final String scenario;
  private Process process;
  private String url;
  String bootstrap;

  Klamm(String scenario) {
    this.scenario = scenario;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    process = new ProcessBuilder("klamm", "serve", scenario, "--port", "0", "--http-port", "0")
                  .redirectError(ProcessBuilder.Redirect.INHERIT)
                  .start();
    String[] ready = process.inputReader().readLine().split("[ =]"); // ready bootstrap=... http=...
    bootstrap = ready[2];
    url = ready[4];
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    try {
      String result = post("/finish", "");
      var unmet =
          UNMET.matcher(result).results().map(found -> found.group(1)).filter(name -> !allowed.contains(name)).toList();
      assertTrue(
          unmet.isEmpty() && NO_PROBLEMS.matcher(result).find(), () -> "The run failed: " + unmet + "\n" + result);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Harm that this test means to cause, such as `dropped`. Any other fails it. */
  void allow(String count) {
    allowed.add(count);
  }

  void step(String verb, String target) throws Exception {
    post("/steps", "{\"%s\": \"%s\"}".formatted(verb, target));
  }

  /** Tells what the wire cannot show: that a record was `sent`, `failed` or `processed`. */
  void report(String client, String event, String id) throws Exception {
    post("/history", "[{\"client\": \"%s\", \"event\": \"%s\", \"id\": \"%s\"}]".formatted(client, event, id));
  }

  /** Ends the run, since a loss may show only once all faults have healed. */
  int count(String name) throws Exception {
    String result = post("/finish", "");
    return Integer.parseInt(
        Pattern.compile("\"" + name + "\": *(\\w+)").matcher(result).results().findFirst().get().group(1));
  }

  private String post(String path, String json) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(url + path))
                      .header("Content-Type", "application/json")
                      .POST(HttpRequest.BodyPublishers.ofString(json));
    var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) throw new IOException(response.body());
    return response.body();
  }
}
